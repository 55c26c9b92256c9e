import threading
import time
from email.utils import formatdate

import pytest

from graph_crawler import (
    BaseMiddleware,
    CacheMiddleware,
    Crawler,
    ErrorRecoveryMiddleware,
    EventType,
    HTTPDriver,
    MiddlewareType,
    ProxyMiddleware,
    RetryMiddleware,
    RobotsMiddleware,
    StartFailed,
    UserAgentMiddleware,
    crawl,
)
from tests.support.graphs import shape
from tests.support.servers import free_port
from tests.support.site import HANG_UP, html, links, redirect, robots

SIX = [f"/{number}" for number in range(6)]


class Step(BaseMiddleware):
    def __init__(self, action, kind=MiddlewareType.PRE_REQUEST):
        self.action, self.kind = action, kind

    @property
    def middleware_type(self):
        return self.kind

    async def process(self, context):
        self.action(context)
        return context


def test_middleware_sees_and_changes_requests_and_answers(serve):
    site = serve({"/": links("/no", "/a"), "*": links()})

    def before(context):
        context.headers["X-Custom"] = "value"
        if context.url.endswith("/no"):
            context.refuse("not today")

    def after(context):
        context.response.html = context.response.html.replace("Page", "Changed")

    graph = crawl(site.url, middleware=[Step(after, MiddlewareType.POST_REQUEST), Step(before)])
    assert site.paths == ["/", "/a"] and all(asked.headers["x-custom"] == "value" for asked in site.log)
    assert (graph[site / "/no"].outcome, graph[site / "/no"].reason) == ("excluded", "not today")
    assert graph[site / "/a"].metadata["title"] == "Changed"


@pytest.mark.parametrize(
    "action",
    [lambda context: 1 / 0, lambda context: context.headers.update(X="a\r\nEvil: 1")],
    ids=["raises", "splits"],
)
def test_bad_middleware_costs_one_page(serve, action):
    site = serve({"*": links("/a", "/b")})
    graph = crawl(site.url, middleware=[Step(lambda context: context.url.endswith("/a") and action(context))])
    assert graph[site / "/a"].outcome == "failed" and site.paths == ["/", "/b"]


def test_an_instance_of_a_built_in_replaces_the_default(serve):
    site = serve(
        {"/robots.txt": robots("User-agent: mine\nDisallow: /p"), "/": links("/p", "/e"), "/e": html(status=500)}
    )
    crawl(site.url, middleware=[RetryMiddleware(retries=4, backoff=0), RobotsMiddleware("Mine/1")])
    assert site.counts == {"/robots.txt": 1, "/": 1, "/e": 5}


def test_user_agents_rotate_but_robots_txt_is_read_as_ourselves(serve):
    site = serve({"/robots.txt": robots("User-agent: graph-crawler\nDisallow: /0"), "*": links(*SIX)})
    crawl(site.url, middleware=[UserAgentMiddleware(["A/1", "B/1"])], concurrency=1)
    assert [asked.headers["user-agent"] for asked in site.log] == ["A/1", "B/1"] * 3 + ["A/1"]


def test_proxies_rotate_and_a_dead_one_is_rested(serve, new_proxy, bus):
    site, plain, socks = serve({"*": links(*SIX)}), new_proxy(), new_proxy()
    dead = f"127.0.0.1:{free_port()}"
    proxies = ProxyMiddleware([f"http://u:hunter2@{dead}", f"http://{plain.address}", f"socks5h://{socks.address}"])
    assert crawl(site.url, middleware=[proxies], retries=0, concurrency=1, event_bus=bus).stats.pages == 7
    assert len(plain.seen) == 4 and socks.seen == [f"SOCKS {site.port}"]
    assert bus.seen(EventType.PROXY_RESTED) == [{"proxy": f"http://{dead}", "seconds": 30}]


def test_with_every_proxy_dead_nothing_goes_direct(serve):
    site = serve({"/": links()})
    with pytest.raises(StartFailed, match="proxy"):
        crawl(site.url, middleware=[ProxyMiddleware([f"socks5://127.0.0.1:{free_port()}"])])
    assert site.log == []


@pytest.mark.parametrize("symptom", ["refuses", "answers 502"])
def test_a_ten_second_outage_loses_no_page(serve, bus, symptom):
    routes = {"*": lambda asked: links(*(f"/{int(asked.path[1:] or 0) * 3 % 40 + step}" for step in (1, 2, 3)))}
    whole, site = crawl(serve(routes).url).stats.pages, serve(dict(routes))

    def go_down(event):
        if event.data["depth"] == 1 and timer.ident is None:
            site.close() if symptom == "refuses" else site.routes.update({"*": html(status=502)})
            timer.start()

    timer = threading.Timer(
        10, lambda: serve(routes, port=site.port) if symptom == "refuses" else site.routes.update(routes)
    )
    bus.subscribe(EventType.NODE_SCANNED, go_down)
    graph = crawl(site.url, middleware=[ErrorRecoveryMiddleware()], event_bus=bus)
    assert (graph.stats.pages, graph.stats.broken) == (whole, 0)
    assert bus.seen(EventType.HOST_RESTED) and bus.seen(EventType.HOST_RECOVERED)


@pytest.mark.parametrize("others", [[], SIX])
def test_recovery_lets_go_of_a_page_that_is_broken_alone(serve, others):
    site, began = serve({"/": links("/bad", *others), "/bad": HANG_UP, "*": links()}), time.monotonic()
    graph = crawl(site.url, middleware=[ErrorRecoveryMiddleware(rest=0.2)])
    assert graph[site / "/bad"].outcome == "failed" and time.monotonic() - began < 10


def validated(**headers):
    def answer(asked):
        is_same = asked.headers.get("if-none-match") == '"1"'
        return html(status=304) if is_same else links("/x", ETag='"1"', **headers)

    return answer


@pytest.mark.parametrize(
    ("route", "second_request"),
    [
        (validated(Cache_Control="max-age=60"), None),
        (validated(Expires=formatdate(time.time() + 6000, usegmt=True)), None),
        (redirect("/x", 301, Cache_Control="public, max-age=60"), None),
        (validated(), "conditional"),
        (validated(Cache_Control="max-age=60", Age="61"), "conditional"),
        (validated(Cache_Control="max-age=60, No-Cache"), "conditional"),
        (validated(Expires="0"), "conditional"),
        (validated(Cache_Control="max-age=60, no-store"), "whole"),
        (validated(Cache_Control="max-age=60", Vary="*"), "whole"),
        (validated(Cache_Control="max-age=60", Vary="User-Agent"), "whole"),
        (validated(Cache_Control="max-age=60", Set_Cookie="k=1"), "whole"),
    ],
    ids=range(11),
)
def test_the_cache_follows_http(serve, tmp_path, bus, route, second_request):
    site = serve({"/": route, "/x": links()})
    first, second = (
        crawl(site.url, middleware=[CacheMiddleware(tmp_path)], user_agent=agent, event_bus=bus) for agent in "AB"
    )
    asked = ["conditional" if "if-none-match" in asked.headers else "whole" for asked in site.log if asked.path == "/"]
    assert asked == ["whole", *filter(None, [second_request])] and shape(first) == shape(second)
    assert bool(bus.seen(EventType.CACHE_HIT)) == (second_request is None)
    assert bool(bus.seen(EventType.CACHE_REVALIDATED)) == (second_request == "conditional")


def test_the_cache_never_serves_one_logins_page_to_another(serve, tmp_path):
    def whoami(asked):
        identity = [asked.headers.get(name) for name in ("authorization", "cookie", "x-key")]
        return html(f"<p>{identity}", Cache_Control="max-age=60")

    site = serve({"/": whoami, "*": lambda asked: redirect("/", Set_Cookie=f"user={asked.path[1:]}")})
    cache = {"middleware": [CacheMiddleware(tmp_path)]}
    logins = [
        {},
        {"auth": ("a", "hunter2")},
        {"auth": ("b", "1")},
        {"cookies": {"s": "1"}},
        {"headers": {"X-Key": "1"}},
    ]
    texts = [crawl(site.url, **cache, **login)[site.url].text for login in logins * 2]
    texts += [crawl(site / path, **cache)[site.url].text for path in ("/ann", "/bob")]
    assert len(set(texts)) == site.counts["/"] == 7
    with Crawler(driver=HTTPDriver(), **cache) as crawler:
        crawler.crawl(site / "/cat")
        assert "cat" in crawler.crawl(site.url)[site.url].text
    assert (tmp_path / "answers.db").stat().st_mode & 0o077 == 0


def test_the_cache_is_bounded(serve, tmp_path):
    site = serve(
        {"/": links(*(f"/{number}" for number in range(60))), "*": html("x" * 50_000, Cache_Control="max-age=60")}
    )
    crawl(site.url, middleware=[CacheMiddleware(tmp_path, max_bytes=500_000)])
    assert 300_000 < sum(path.stat().st_size for path in tmp_path.iterdir()) < 600_000
