"""--urls and --config, as people save such files."""

import json

import pytest

from graph_crawler import ConfigError, load
from graph_crawler.infrastructure.url_tables import read_url_list
from tests.support.site import links


@pytest.mark.parametrize(
    "text",
    [
        "https://a.test/1,2\nb.test",
        "\ufeffURL\r\n\r\n https://a.test/1,2 \r\n# later\r\nb.test\r\n",
        'Top pages\nClicks;Address;Referrer\n5;https://a.test/1,2;https://c.test/\n3;"b.test";',
    ],
)
def test_a_list_of_urls(tmp_path, text):
    (tmp_path / "urls.csv").write_bytes(text.encode())
    assert read_url_list(tmp_path / "urls.csv") == ["https://a.test/1,2", "b.test"]


def test_a_row_that_is_no_url_is_named(tmp_path):
    (tmp_path / "urls.txt").write_text("https://a.test/\n\n/etc\n")
    with pytest.raises(ConfigError, match=r"line 3 .* '/etc'"):
        read_url_list(tmp_path / "urls.txt")


def test_flags_go_over_a_config_file(cli, serve, tmp_path):
    site = serve({"*": links("/a", "/b", "/c")})
    (tmp_path / "urls.txt").write_text(site / "/x")
    (tmp_path / "c.toml").write_text(f'urls = ["{site.url}"]\nMax-Depth = 0\nexclude = "/a"\n[headers]\nX-One = "1"')
    done = cli(
        "crawl",
        "--config",
        "c.toml",
        "--urls",
        "urls.txt",
        "--max-depth",
        "1",
        "--exclude",
        "/b",
        "-H",
        "X-Two: 2",
        "--json",
    )
    assert (json.loads(done.out)["pages"], sorted(site.paths)) == (3, ["/", "/c", "/x"])
    assert {"x-one", "x-two"} <= site.log[-1].headers.keys()
    assert cli("audit", "--config", "c.toml").returncode == 3
    (tmp_path / "c.toml").write_text("max_page = 1")
    assert "c.toml: unknown option 'max_page'" in cli("crawl", site.url, "--config", "c.toml").err
    assert "nothing to crawl" in cli("crawl").err


def test_flags_add_to_the_plugins_of_a_config_file_and_of_a_stored_crawl(cli, serve, tmp_path):
    site = serve({"*": links("/a")})
    (tmp_path / "s.db").write_text("old")
    (tmp_path / "c.toml").write_text('overwrite = true\nplugins = [{name = "fields", fields = {t = "title"}}]')
    cli("crawl", site.url, "-o", "s.db", "--config", "c.toml", "--extract", "link=a", "--max-pages", "1")
    cli("resume", "s.db", "--max-pages", "none", "--emails")
    assert load(tmp_path / "s.db")[site / "/a"].user_data == {"fields": {"t": "Page", "link": "to /a"}, "emails": []}
    assert "is the crawl itself" in cli("audit", "s.db", "--junit", "./s.db").err
    assert cli("crawl", site.url, "--config", "~nobody-here/c.toml").returncode == 2
    assert "True or False" in cli("crawl", site.url, "--url-rules", '{"pattern": "a", "should_scan": "false"}').err
