"""One contract for the three modes: they only move work."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from graph_crawler import CacheMiddleware, EventType, crawl, load
from tests.conftest import ROOT
from tests.support.extensions import Article, SlowWelcome, SoupTitle, Stamp, weigh
from tests.support.graphs import RandomSite, shape
from tests.support.site import HANG_UP, html, links, redirect, robots


@pytest.fixture(params=["fork", "spawn", "celery"])
def mode(request):
    if request.param == "celery":
        return {"mode": "celery", "mode_config": {"broker": request.getfixturevalue("cluster").url}}
    return {"mode": "multiprocessing", "mode_config": {"processes": 2, "start_method": request.param}}


def test_the_graph_is_the_same(serve, mode, bus):
    site = serve(RandomSite(4, size=150).routes)
    site.routes |= {"/p1": HANG_UP, "/p2": html("%PDF", "application/pdf"), "/p4": html(b"<b>" * 1_000_001)}
    site.routes["/"] = links(*(f"/p{number}" for number in range(9)))
    assert shape(crawl(site.url, event_bus=bus, **mode)) == shape(graph := crawl(site.url))
    assert len(bus.seen(EventType.NODE_SCANNED)) == graph.stats.pages > 50 and bus.seen(EventType.WORKER_STARTED)


def test_the_users_code_works_unchanged(serve, mode):
    def options():
        return {"plugins": [SoupTitle(), Stamp("mine"), SlowWelcome()], "node_class": Article, "edge_factory": weigh}

    site = serve({"*": links(*(f"/p{number}" for number in range(9)))})
    graph = crawl(site.url, **options(), **mode)
    assert shape(graph) == shape(crawl(site.url, **options()))
    assert graph[site.url].user_data["stamp"][0] == "mine" and graph.stats.plugin_errors == {"Stamp": 1}


def test_a_folder_and_a_cache(serve, mode, tmp_path):
    assert shape(crawl(ROOT / "examples/site", **mode)) == shape(crawl(ROOT / "examples/site"))
    site = serve({"*": links("/a", Cache_Control="max-age=99")})
    first, second = (crawl(site.url, middleware=[CacheMiddleware(tmp_path)], **mode) for _ in range(2))
    assert shape(first) == shape(second) and site.paths == ["/", "/a"]


def test_limits_hold_for_the_crawl_as_a_whole(serve, mode):
    site = serve({"/robots.txt": robots("User-agent: *\nDisallow: /0")})
    site.routes["*"] = links(*(f"/{number}" for number in range(60)), delay=0.05)
    graph = crawl(site.url, max_pages=30, per_host=3, **mode)
    assert len(site.paths) == graph.stats.pages == 30 and site.most_at_once <= 3
    assert site.counts["/robots.txt"] == 1 and "/0" not in site.paths


def test_a_delay_holds_for_the_crawl_as_a_whole(serve, mode):
    site = serve({"*": links("/1", "/2", "/3", "/4")})
    crawl(site.url, request_delay=0.2, **mode)
    assert len(site.gaps()) == 5 and min(site.gaps()) > 0.12


def test_cookies_credentials_and_the_guard_hold_for_the_crawl_as_a_whole(serve, mode):
    other = serve({"*": links()})
    pages = [f"/{number}" for number in range(40)]

    def gate(asked):
        if "a=1" not in asked.headers.get("cookie", ""):
            return redirect("/", Set_Cookie=["a=1", "old=1"])
        return links(*pages, other.url, Set_Cookie=["b=2; HttpOnly", "old=; Max-Age=0"])

    site = serve({"/": gate, "*": links(delay=0.02)})
    graph = crawl(site.url, same_domain=False, auth=("u", "p"), per_host=16, **mode)
    sent = {frozenset(asked.headers["cookie"].split("; ")) for asked in site.log if asked.path in pages}
    assert sent == {frozenset({"a=1", "b=2"})} and all("authorization" in asked.headers for asked in site.log)
    assert graph[other.url].outcome == "excluded" and other.log == []


def test_storage_resume_and_since(serve, mode, tmp_path, bus):
    site = serve(RandomSite(2).routes)
    site.routes["/"] = lambda asked: (
        html(status=304) if "if-none-match" in asked.headers else links("/p1", "/p2", "/p3", ETag="1")
    )
    place = {"storage": "sqlite", "storage_config": {"path": tmp_path / "s.db"}}
    crawl(site.url, max_pages=5, **place, **mode)
    crawl(site.url, resume=True, **place, **mode)
    assert max(map(site.paths.count, site.paths)) == 1
    again = crawl(site.url, since=tmp_path / "s.db", event_bus=bus, **mode)
    assert shape(load(tmp_path / "s.db")) == shape(again) == shape(crawl(site.url)) and bus.seen(
        EventType.NODE_UNCHANGED
    )


def test_a_page_that_crashes_or_hangs_its_process_fails_alone(serve, mode):
    site = serve({"*": links("/crash", "/hang", *(f"/{number}" for number in range(80)))})
    graph = crawl(site.url, plugins=["tests.support.extensions:Poison"], request_timeout=2, **mode)
    assert (graph.stats.pages, graph.stats.broken) == (81, 2)
    assert "SIGKILL" in graph[site / "/crash"].reason and "more than 2 s" in graph[site / "/hang"].reason


def test_several_crawls_at_once(serve, mode):
    sites = [serve(RandomSite(seed).routes) for seed in range(3)]
    with ThreadPoolExecutor(3) as threads:
        graphs = list(threads.map(lambda site: crawl(site.url, **mode), sites))
    assert list(map(shape, graphs)) == [shape(crawl(site.url)) for site in sites]
