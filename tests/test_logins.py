import json

import pytest

from graph_crawler import ConfigError, URLRule, crawl
from graph_crawler.application.use_cases.crawling.logouts import logs_out
from tests.support.site import html, links

NETSCAPE = """# Netscape HTTP Cookie File

127.0.0.1\tFALSE\t/\tFALSE\t0\tplain\t1
#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t99999999999\thidden\t2
127.0.0.1\tFALSE\t/in\tFALSE\t0\tscoped\t3
127.0.0.1\tFALSE\t/\tFALSE\t5\texpired\t4
.other.test\tTRUE\t/\tFALSE\t0\tforeign\t5
"""
STATE = [
    {"name": "plain", "value": "1", "domain": "127.0.0.1", "path": "/", "expires": -1},
    {"name": "hidden", "value": "2", "domain": "127.0.0.1", "path": "/", "expires": 99999999999.5, "httpOnly": True},
    {"name": "scoped", "value": "3", "domain": "127.0.0.1", "path": "/in"},
    {"name": "expired", "value": "4", "domain": "127.0.0.1", "expires": 5},
    {"name": "foreign", "value": "5", "domain": ".other.test"},
]


@pytest.mark.parametrize(
    "text",
    [
        NETSCAPE,
        "\ufeff" + NETSCAPE.replace("\n", "\r\n"),
        NETSCAPE.replace("\t", "    ").replace("FALSE", "false"),
        json.dumps({"cookies": STATE}),
        json.dumps(STATE),
    ],
    ids=["netscape", "from Windows", "retyped", "storage state", "list"],
)
def test_a_cookie_file(serve, tmp_path, text):
    (tmp_path / "cookies").write_bytes(text.encode())
    site = serve({"/": links("/in/x"), "/in/x": links("/inner"), "/inner": links()})
    crawl(site.url, cookies=tmp_path / "cookies")
    assert [asked.headers["cookie"].removeprefix("plain=1; hidden=2") for asked in site.log[1:]] == [
        "",
        "; scoped=3",
        "",
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("session=hunter2", "line 1"),
        ('{"session": "hunter2"}', "the key 'cookies' is missing"),
        ('{"cookies": ["hunter2",]}', "line 1, column"),
        ("127.0.0.1\tFALSE\t/\tFALSE\t0\ta\thunter2\0", "control character"),
        ("other.test\tFALSE\t/\tFALSE\t0\ta\thunter2", "no cookie for http://127.0.0.1"),
        ("127.0.0.1\tFALSE\t/\tFALSE\t5\ta\thunter2", "have expired"),
    ],
)
def test_a_cookie_file_that_would_not_log_in(serve, cli, tmp_path, text, complaint):
    (tmp_path / "c.txt").write_text(text)
    site = serve({})
    done = cli("crawl", site.url, "--cookies", "c.txt")
    assert done.returncode == 2 and complaint in done.err and "hunter2" not in done.err and site.log == []
    with pytest.raises(ConfigError, match="cannot read"):
        crawl(site.url, cookies=tmp_path / "none.txt")


@pytest.mark.parametrize(
    "path",
    [
        "/logout",
        "/users/sign_out",
        "/Account/LogOff",
        "/wp-login.php?action=logout&n=1",
        "/logout.php",
        "/?logout=1",
        "/doLogout",
    ],
)
def test_urls_that_log_out(path):
    assert logs_out("http://s.test" + path)


@pytest.mark.parametrize(
    "path", ["/login", "/blog/how-to-log-out-safely", "/catalog-outlet", "/blog-outline", "/design-office"]
)
def test_urls_that_do_not(path):
    assert not logs_out("http://logout.test" + path, "Read how to log out")


def test_with_credentials_links_that_log_out_are_not_followed(serve, tmp_path):
    site = serve({"/": html('<a href=/logout>Bye</a><a href="/s?x=9">Sign out</a><a href=/a>a</a>'), "*": links()})
    options = {"cookies": {"k": "1"}, "storage": "json", "storage_config": {"path": tmp_path / "s.json"}}
    crawl(site.url, max_pages=1, **options)
    assert "log you out" in crawl(site.url, resume=True, **options)[site / "/s?x=9"].reason and site.paths == [
        "/",
        "/a",
    ]
    assert crawl(site.url, auth=("u", "p"), url_rules=[URLRule("logout", should_scan=True)]).stats.pages == 3
    assert crawl(site.url).stats.pages == 4
