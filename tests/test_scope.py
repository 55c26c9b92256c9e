"""Which URLs are crawled, and in what order."""

import re
from datetime import date

import pytest

from graph_crawler import ConfigError, CrawlerConfig, EventType, IFilter, Scheduler, URLRule, crawl
from graph_crawler.application.use_cases.crawling.scope import Scope
from graph_crawler.application.use_cases.crawling.traps import trap_reason
from tests.support.graphs import outcomes
from tests.support.site import links, redirect


@pytest.mark.parametrize(
    ("options", "url", "is_internal"),
    [
        ({}, "http://www.s.test/", True),
        ({}, "https://nots.test/", False),
        ({}, "https://s.test.evil.test/", False),
        ({}, "https://s.test:8443/", False),
        ({}, "https://blog.s.test/", False),
        ({"subdomains": True}, "https://a.blog.s.test/", True),
        ({"subdomains": True}, "https://nots.test/", False),
        ({"allowed_domains": ["Bücher.test"]}, "https://www.xn--bcher-kva.test:81/", True),
        ({"allowed_domains": "https://o.test:81/x"}, "https://o.test:82/", False),
        ({"allowed_domains": ["o.test"]}, "https://a.o.test/", False),
        ({"allowed_domains": ["*.o.test"]}, "https://a.o.test/", True),
    ],
)
def test_what_the_site_is(options, url, is_internal):
    assert Scope(CrawlerConfig(**options), ["https://s.test/"]).is_internal(url) == is_internal


def test_other_sites_are_nodes_but_are_not_fetched(serve, bus):
    other = serve({"/": links()})
    site = serve({"/": links(other.url)})
    assert crawl(site.url, allow_private=True, event_bus=bus)[other.url].outcome == "external" and other.log == []
    assert len(bus.seen(EventType.URL_EXTERNAL)) == 1
    roaming = crawl(site.url, allow_private=True, same_domain=False)
    assert roaming[other.url].outcome == "fetched" and roaming.edges[0].link_type == {"external"}


def test_stay_under_takes_the_folder_where_the_start_lands(serve):
    site = serve({"/docs": redirect("/docs/"), "*": links("/docs/a", "/docs-old/", "/")})
    found = outcomes(crawl(site / "/docs", stay_under=True), site)
    assert (found["/docs/a"], found["/docs-old/"], found["/"]) == ("fetched", "excluded", "excluded")


def test_without_follow_links_only_the_given_urls_and_their_redirects_are_fetched(serve):
    site = serve({"/a": links("/t", "/x"), "/b": redirect("/t", delay=0.2), "*": links("/y")})
    found = outcomes(crawl([site / "/a", site / "/b"], follow_links=False), site)
    assert found == {"/a": "fetched", "/b": "redirect", "/t": "fetched", "/x": "excluded", "/y": "excluded"}


def test_the_first_matching_rule_wins(serve, bus):
    site = serve({"/": links("/admin/help", "/ADMIN/x", "/leaf", "/quiet"), "/leaf": links("/hidden"), "*": links()})
    rules = [
        URLRule("help$", should_scan=True),
        URLRule(re.compile("/admin/", re.IGNORECASE), should_scan=False),
        {"pattern": "leaf", "should_follow_links": False},
        URLRule("quiet", create_edge=False),
    ]
    graph = crawl(site.url, url_rules=rules, event_bus=bus)
    assert sorted(site.paths) == ["/", "/admin/help", "/leaf", "/quiet"] and site / "/hidden" not in graph
    assert "/admin/" in bus.seen(EventType.URL_EXCLUDED)[0]["reason"] and not graph[site / "/ADMIN/x"].should_scan
    assert graph.links_to(site / "/quiet") == [] and graph[site / "/quiet"].depth == 1


def test_priority_comes_before_depth(serve):
    site = serve({"/": links("/low", "/plain", "/high"), "/high": links("/high2"), "*": links()})
    crawl(site.url, concurrency=1, url_rules=[URLRule("high", priority=5), URLRule("low", priority=-1)])
    assert site.paths == ["/", "/high", "/high2", "/plain", "/low"]


def test_filters_veto_and_a_raising_one_costs_one_url(serve):
    class NoPdf(IFilter):
        def should_scan(self, url):
            return 1 / ("zero" not in url) and not url.endswith(".pdf")

    site = serve({"*": links("/a.pdf", "/zero", "/b")})
    graph = crawl(site.url, filters=[NoPdf()])
    assert sorted(site.paths) == ["/", "/b"] and "ZeroDivisionError" in graph[site / "/zero"].reason
    assert NoPdf().apply(["a.pdf", "b"]) == ["b"]


def test_a_pattern_that_never_finishes_is_an_error(serve):
    site = serve({"/": links("/" + "a" * 60 + "!")})
    with pytest.raises(ConfigError, match="takes too long"):
        crawl(site.url, url_rules=[URLRule(r"/(a|aa)+(?:\1b)*$")])


def test_a_scheduler_on_its_own():
    scheduler = Scheduler(url_rules=[URLRule("b", priority=1), URLRule("no", should_scan=False)], max_depth=2)
    added = [
        scheduler.add_url(f"http://s.test/{path}", depth)
        for path, depth in [("a", 1), ("a#x", 1), ("b", 2), ("c", 3), ("no", 1)]
    ]
    assert added == [True, False, True, False, False]
    assert list(iter(scheduler.get_next_url, None)) == [("http://s.test/b", 2), ("http://s.test/a", 1)]
    assert scheduler.is_empty()


YEAR = date.today().year


@pytest.mark.parametrize(
    "path",
    [
        "/a/a/a/",
        "/a/b/a/b/a",
        "/p?x=1&x=1&x=1",
        "/login?next=/login%3Fnext%3D/login%253Fnext%253D/login%25253Fnext%25253D/",
        "/p?a=1&amp;amp;b=2",
        f"/calendar/{YEAR + 11}/01/",
        f"/calendar?month={YEAR - 31}-12",
        f"/events?year={YEAR + 11}&month=1",
        f"/view?date={YEAR + 90}0101",
        "/1" * 41,
    ],
)
def test_traps(path):
    assert trap_reason("http://s.test" + path)


@pytest.mark.parametrize(
    "path",
    [
        "/img/img/",
        "/2011/11/11/11/",
        "/tokio/tokio/tree/main/tokio/src",
        "/a//b//c//d//",
        "/product?id=50000",
        "/s?tag=a&tag=b&tag=c&tag=d",
        "/films?year=1931",
        "/archive/1969/07/20/",
        "/events?year=2570",
        "/parts/2090-11",
        "/s?q=what???",
        f"/calendar/{YEAR + 1}/01/",
    ],
)
def test_ordinary_urls(path):
    assert trap_reason("http://s.test" + path) is None


def calendar(asked):
    month = int(asked.path[-7:-3]) * 12 + int(asked.path[-2:]) - 1 if "=" in asked.path else YEAR * 12
    return links(*(f"/calendar?m={near // 12}-{near % 12 + 1:02}" for near in (month - 1, month + 1)))


@pytest.mark.parametrize(
    "route",
    [
        links("a/", "b/"),
        lambda asked: links(*(f"/s?{asked.path.partition('?')[2]}&{pair}" for pair in ("a=1", "b=1"))),
        calendar,
    ],
    ids=["relative links", "growing query", "calendar"],
)
def test_endless_sites_end(serve, bus, route):
    graph = crawl(serve({"*": route}).url, event_bus=bus)
    assert graph.stop_reason == "complete" and graph.stats.pages < 600
    assert graph.stats.outcomes["trap"] == len(bus.seen(EventType.TRAP_DETECTED)) > 0


def test_a_rule_overrules_the_trap_check(serve):
    site = serve({"*": links("/a/a/a")})
    assert crawl(site.url, url_rules=[URLRule("/a/a/a", should_scan=True)]).stats.pages == 2


def test_a_long_run_of_next_pages_is_crawled(serve):
    site = serve({"*": lambda asked: links(f"/?page={min(int(asked.path[7:] or 0) + 1, 150)}")})
    assert crawl(site.url).stats.max_depth == 150


@pytest.mark.parametrize(
    ("landing", "also"), [("/docs/en/intro/", set()), ("/login", set()), ("/manual/", {"/manual/a"})]
)
def test_a_start_redirect_neither_narrows_nor_widens_stay_under(serve, landing, also):
    site = serve({"/docs/": redirect(landing), "*": links("/docs/api/", "/shop", "/manual/a")})
    crawl(site / "/docs/", stay_under=True)
    assert set(site.paths) == {"/docs/", landing, "/docs/api/"} | also
