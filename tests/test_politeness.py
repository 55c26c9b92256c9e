import time
from email.utils import formatdate

import pytest

from graph_crawler import EventType, RateLimitMiddleware, StartFailed, crawl
from graph_crawler.extensions.middleware import rate_limit
from graph_crawler.extensions.middleware.robots_rules import RobotsRules
from tests.support.site import HANG_UP, html, links, redirect, robots

NO_P = "User-agent: *\nDisallow: /p"


@pytest.mark.parametrize(
    ("rules", "is_allowed"),
    [
        ("\ufeff" + NO_P, False),
        (NO_P.replace("\n", "\r"), False),
        (NO_P + "\nAllow: /p$", True),
        ("User-agent: graph\nDisallow: /", True),
        ("User-agent: graph-crawler-news\nDisallow: /", True),
        ("User-agent: *\nAllow: /\n\nUser-agent: Graph-Crawler/1.0 # us\nDisallow: /*p", False),
        ("User-agent: graph-crawler\nDisallow: /a\n" + NO_P, True),
        ("User-agent: graph-crawler\nDisallow: /a\nUser-agent: x\nUser-agent: graph-crawler\nDisallow: /p", False),
        ("User-agent: *\nDisallow: /\nAllow: /p/index.html", False),
        ("<html><body>Not found</body></html>", True),
        (NO_P + "\n#" + "x" * 600_000 + "\nAllow: /p", False),
    ],
    ids=range(11),
)
def test_robots_rules(rules, is_allowed):
    assert RobotsRules(rules.encode(), "graph-crawler/0.1").allows("http://s.test/p") == is_allowed


def test_a_custom_agent_is_known_by_its_own_token():
    rules = b"User-agent: mybot\nDisallow: /\nCrawl-delay: 9999"
    parsed = RobotsRules(rules, "Mozilla/5.0 (compatible; MyBot/2; +https://s.test)")
    assert not parsed.allows("http://s.test/") and parsed.crawl_delay == 60


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (robots(NO_P), "robots"),
        (html(NO_P, "application/octet-stream"), "robots"),
        (robots(NO_P + "\n#" + "x" * 2_000_000), "robots"),
        (redirect("/moved.txt"), "robots"),
        (redirect("/robots.txt"), "fetched"),
        (html(NO_P, status=403), "fetched"),
    ],
    ids=range(6),
)
def test_how_robots_txt_is_fetched(serve, bus, answer, outcome):
    site = serve({"/robots.txt": answer, "/moved.txt": robots(NO_P), "/": links("/p", "/a"), "*": links()})
    assert crawl(site.url, event_bus=bus, max_pages=3)[site / "/p"].outcome == outcome
    assert ("/p" in site.paths) == (outcome == "fetched") == (not bus.seen(EventType.ROBOTS_BLOCKED))
    assert len(bus.seen(EventType.ROBOTS_LOADED)) == 1


@pytest.mark.parametrize("answer", [html(status=500), HANG_UP])
def test_an_unreadable_robots_txt_forbids_all(serve, bus, answer):
    site = serve({"/robots.txt": answer, "/": links()})
    with pytest.raises(StartFailed, match=r"robots.txt cannot be read.*respect_robots") as failure:
        crawl(site.url, event_bus=bus)
    assert failure.value.graph[site.url].outcome == "robots" and site.paths == [] and site.counts["/robots.txt"] >= 3
    assert bus.seen(EventType.ROBOTS_UNAVAILABLE) and bus.seen(EventType.CRAWL_FAILED)
    assert crawl(site.url, respect_robots=False).stats.pages == 1


@pytest.mark.parametrize(
    ("crawl_delay", "options"),
    [(0.25, {"request_delay": 0.01}), (0.01, {"request_delay": 0.25}), (0, {"middleware": [RateLimitMiddleware(4)]})],
)
def test_the_gap_is_the_largest_asked_for(serve, bus, crawl_delay, options):
    site = serve({"/robots.txt": robots(f"User-agent: *\nCrawl-delay: {crawl_delay}"), "*": links("/1", "/2", "/3")})
    crawl(site.url, event_bus=bus, **options)
    assert len(site.gaps()) == 4 and min(site.gaps()) > 0.15 and sum(site.gaps()) > 0.9
    assert bus.seen(EventType.RATE_LIMIT_WAIT)


@pytest.mark.parametrize(("options", "most"), [({}, 6), ({"per_host": 2}, 2), ({"per_host": 9, "concurrency": 3}, 3)])
def test_requests_at_once(serve, options, most):
    site = serve({"/": links(*(f"/{number}" for number in range(14))), "*": links(delay=0.15)})
    crawl(site.url, **options)
    assert site.most_at_once == most


def test_a_slow_host_holds_up_no_other(serve):
    many = links(*(f"/{number}" for number in range(20)))
    slow, fast = serve({"/robots.txt": robots("User-agent: *\nCrawl-delay: 1"), "*": many}), serve({"*": many})
    graph = crawl([slow.url, fast.url], concurrency=2, timeout=2.6)
    assert len(fast.paths) == 21 and len(slow.paths) <= 2 and graph.stop_reason == "timeout"


@pytest.mark.parametrize("make_value", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_pauses_the_whole_host(serve, bus, make_value):
    site = serve({"/": links("/busy", "/next"), "/next": links()})
    site.routes["/busy"] = lambda asked: html(status=503, Retry_After=make_value()) if asked.count == 1 else links()
    graph = crawl(site.url, per_host=1, event_bus=bus)
    assert graph.stats.pages == 3 and site.log[3].at - site.log[2].at > 0.95
    assert bus.seen(EventType.HOST_THROTTLED)[0]["pause"] > 0.9


@pytest.mark.parametrize(("value", "tries"), [("soon", 3), ("-5", 3), ("86400", 1)])
def test_an_absurd_retry_after_does_not_hang_the_crawl(serve, value, tries):
    site = serve({"/": links("/busy"), "/busy": html(status=429, Retry_After=value)})
    assert crawl(site.url)[site / "/busy"].status_code == 429 and site.counts["/busy"] == tries


def test_a_rate_limited_host_is_slowed_down_until_every_page_comes(serve):
    answered = [0.0]

    def limited(asked):
        if asked.at - answered[0] < 0.03:
            return html(status=429)
        answered[0] = asked.at
        return links(*(f"/{number}" for number in range(25)))

    assert crawl(serve({"*": limited}).url).stats.pages == 26


def test_a_host_that_only_throttles_is_given_up(serve, bus, monkeypatch):
    monkeypatch.setattr(rate_limit, "MAX_THROTTLED_SECONDS", 0.5)
    site = serve({"/": links(*(f"/{number}" for number in range(200))), "*": html(status=429)})
    graph = crawl(site.url, event_bus=bus)
    assert len(site.paths) < 40 and "slow down" in graph[site / "/199"].reason and bus.seen(EventType.HOST_ABANDONED)


def test_allowing_an_index_file_does_not_allow_its_folder():
    rules = RobotsRules(b"User-agent: *\nDisallow: /d/\nAllow: /d/index.html # only this", "graph-crawler")
    assert rules.allows("http://s.test/d/index.html") and not rules.allows("http://s.test/d/")
