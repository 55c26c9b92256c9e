import json
import os
import pty
import signal
import time
from dataclasses import fields

import pytest

from graph_crawler import CrawlerConfig, load
from tests.conftest import ROOT
from tests.support.site import html, links, redirect


def test_the_example_site(cli, tmp_path):
    done = cli("crawl", ROOT / "examples/site", "-o", "site.json")
    assert done.returncode == 0 and "7 pages" in done.out
    assert "kettles.html: it answered 404 Not Found\n      linked from http://localhost/brewing.html" in done.out
    assert load(tmp_path / "site.json").stats.pages == 7
    assert cli("info", "site.json").out == done.out
    assert [path.name for path in tmp_path.iterdir()] == ["site.json"]


def test_the_default_is_a_new_sqlite_file_named_for_the_host(cli, serve, tmp_path):
    site = serve({"/": links()})
    names = [json.loads(cli("crawl", site.url, "--json").out)["saved_to"] for _ in range(2)]
    assert names[0] != names[1] and names[0].startswith(f"127.0.0.1-{site.port}-")
    assert (tmp_path / names[0]).read_bytes().startswith(b"SQLite")


def test_options_reach_the_crawl(cli, serve, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from graph_crawler import BaseNodePlugin\n"
        "class Broken(BaseNodePlugin):\n    def execute(self, context): raise ValueError"
    )
    site = serve({"/": links("/a", "/skip"), "/a": links("/b")})
    words = ["-H", "X-Key: a:b", "--cookie", "k=v; j=w", "--auth", "u:p", "--exclude", "skip", "--max-depth", "1"]
    done = cli("crawl", site.url, *words, "--no-respect-robots", "--max-pages", "none", "--plugin", "mine:Broken")
    assert [asked.path for asked in site.log] == ["/", "/a"]
    assert [site.log[0].headers[name] for name in ("x-key", "cookie")] == ["a:b", "k=v; j=w"]
    assert "the plugin Broken failed on 2 pages" in done.out and "1 URL excluded" in done.out


def test_every_plain_option_has_a_flag(cli):
    objects = {"filters", "middleware", "tree_parser", "hash_strategy", "event_bus"}
    objects |= {f"{end}_{kind}" for end in ("node", "edge") for kind in ("class", "factory")}
    shown = cli("crawl", "--help").out
    assert {
        option.name for option in fields(CrawlerConfig) if f"--{option.name.replace('_', '-')}" not in shown
    } == objects


@pytest.mark.parametrize(
    ("words", "code", "complaint"),
    [
        (["crawl", "http://[x"], 2, "not a web address"),
        (["crawl", "URL", "--max-page", "3"], 2, "did you mean --max-pages"),
        (["crawl", "URL", "--max-pages", "many"], 2, "--max-pages must be a whole number"),
        (["crawl", "URL", "--exclude", "(a"], 2, "bad pattern"),
        (["crawl", "URL", "-H", "hunter2"], 2, "Name: value"),
        (["crawl", "URL", "-o", "site.csv"], 2, ".db or .json"),
        (["crawl", "URL", "-o", "/dev/null/site.db"], 3, "could not write"),
        (["crawl", "URL"], 3, "404 Not Found"),
        (["info", "none.db"], 3, "no saved crawl"),
        (["crwl"], 2, "invalid choice"),
        ([], 2, "--help"),
    ],
)
def test_an_expected_failure_is_one_line(cli, serve, tmp_path, words, code, complaint):
    url = serve({}).url
    done = cli(*(url if word == "URL" else word for word in words))
    assert (done.returncode, done.out, done.err.count("\n")) == (code, "", 1) and complaint in done.err
    assert "hunter2" not in done.err and list(tmp_path.iterdir()) == []


def test_crawled_text_cannot_steer_the_terminal(cli, serve):
    site = serve({"/": links("/a", "/b"), "/a": redirect("x:\x1b[2J"), "/b": html(content_type="\x1b]0;x\x07/y")})
    assert "\x1b" not in cli("crawl", site.url).out


def test_a_limited_crawl_says_how_to_go_on(cli, serve, tmp_path):
    site = serve({"*": links("/a", "/b", "/skip")})
    done = cli("crawl", site.url, "-o", "my site.db", "--max-pages", "1", "--exclude", "skip")
    assert "graph-crawler resume 'my site.db' --max-pages none" in done.out
    assert "stopped at max_pages" in cli("resume", "my site.db").out
    assert "complete" in cli("resume", "my site.db", "--max-pages", "none").out
    assert sorted(site.paths) == ["/", "/a", "/b"]
    refused = cli("crawl", site.url, "-o", "my site.db")
    assert refused.returncode == 3 and "exists already" in refused.err


def test_ctrl_c_saves_and_progress_is_live(cli, serve, tmp_path):
    site = serve({"/": links("/slow"), "/slow": lambda asked: links(delay=30 * (asked.count == 1))})
    screen, terminal = pty.openpty()
    process, shown = cli.start("crawl", site.url, "-o", "s.db", stderr=terminal), b""
    while b"1 fetched, 1 waiting" not in shown:
        shown += os.read(screen, 4096)
    time.sleep(0.6)
    assert "still running" in cli("info", "s.db").out
    process.send_signal(signal.SIGINT)
    assert process.wait(10) == 130 and "graph-crawler resume s.db" in process.stdout.read()
    os.close(screen)
    os.close(terminal)
    assert cli("resume", "s.db").returncode == 0 and load(tmp_path / "s.db").stats.pages == 2
