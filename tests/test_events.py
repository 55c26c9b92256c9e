import asyncio
import re

import pytest

from graph_crawler import BaseMiddleware, CacheMiddleware, ConfigError, CrawlerEvent, EventBus, EventType, crawl
from graph_crawler.domain.events import publisher
from tests.conftest import ROOT
from tests.support.site import HANG_UP, html, links


def test_a_crawl_tells_its_story_in_order(serve, bus):
    site = serve({"/": links("/gone")})
    crawl(site.url, event_bus=bus, respect_robots=False)
    visit = [EventType.NODE_SCAN_STARTED, EventType.REQUEST_SENT, EventType.RESPONSE_RECEIVED]
    discovery = [EventType.NODE_CREATED, EventType.URL_QUEUED]
    assert [event.event_type for event in bus.history if event.event_type != EventType.CRAWL_PROGRESS] == [
        *[EventType.CRAWL_STARTED, *discovery, *visit, EventType.NODE_SCANNED, *discovery, EventType.EDGE_CREATED],
        *[*visit, EventType.NODE_FETCHED, EventType.GRAPH_SAVED, EventType.CRAWL_COMPLETED],
    ]
    assert bus.seen(EventType.NODE_SCANNED) == [
        {"url": site.url, "depth": 0, "status_code": 200, "title": "Page", "links": 1}
    ]


def test_events_of_failures_and_the_cache(serve, bus, tmp_path):
    class Broken(BaseMiddleware):
        def process(self, context):
            assert not context.url.endswith("/b")

    site = serve({"/": links("/a", "/b", Cache_Control="max-age=9"), "/a": HANG_UP})
    crawl(site.url, event_bus=bus, retries=0, middleware=[Broken(), CacheMiddleware(tmp_path)])
    assert {data["url"] for data in bus.seen(EventType.NODE_FAILED)} == {site / "/a", site / "/b"}
    assert bus.seen(EventType.MIDDLEWARE_FAILED)[0]["middleware"] == "Broken"
    assert bus.seen(EventType.CACHE_STORED) == [{"url": site.url}] and bus.seen(EventType.CACHE_MISS)


def test_subscribers_may_be_async_and_may_raise(serve, caplog):
    bus, seen = EventBus(), []

    async def slow(event):
        await asyncio.sleep(0.2)
        seen.append(event.data["url"])
        raise ValueError

    bus.subscribe(EventType.NODE_SCANNED, lambda event: 1 / 0)
    bus.subscribe("node_scanned", slow)
    assert crawl(serve({"*": links("/a")}).url, event_bus=bus).stats.pages == len(seen) == 2
    assert len(caplog.records) == 4 and not bus.history


def test_history_is_bounded_and_subscriptions_end():
    bus, seen = EventBus(history_size=2), []
    bus.subscribe(None, seen.append)
    for number in range(5):
        bus.publish(CrawlerEvent(EventType.CRAWL_PROGRESS, {"pages": number}))
        bus.unsubscribe(None, seen.append)
    assert [event.data["pages"] for event in bus.history] == [3, 4] and len(seen) == 1
    with pytest.raises(ConfigError, match="node_scanned"):
        bus.subscribe("scanned", print)


def test_a_bus_of_ones_own_gets_everything(serve):
    class Recorder(list):
        subscribe, publish = None, list.append

    crawl(serve({"/": html()}).url, event_bus=(bus := Recorder()))
    assert bus[-1].event_type is EventType.CRAWL_COMPLETED


def test_no_event_is_built_for_nobody(serve, monkeypatch):
    monkeypatch.setattr(publisher, "CrawlerEvent", None)
    assert crawl(serve({"*": links("/a")}).url).stats.pages == 2


@pytest.mark.parametrize(("folder", "pattern"), [("src", "*.py"), ("tests", "*.py"), ("docs", "events.md")])
def test_every_event_type_is_published_tested_and_documented(folder, pattern):
    text = "".join(path.read_text() for path in (ROOT / folder).rglob(pattern))
    assert {kind.name for kind in EventType} <= set(re.findall(r"(?:EventType\.|`)([A-Z_]+)", text))
