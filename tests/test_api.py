"""The ways to start, steer and end a crawl."""

import asyncio
import inspect
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import graph_crawler
from graph_crawler import AsyncCrawler, Crawler, CrawlerConfig, EventType, HTTPDriver, async_crawl, crawl
from tests.support.site import html, links


@pytest.fixture
def small(serve):
    return serve({"/": links("/a"), "/a": html("<title>A</title><h1>Head</h1><p>Words", ETag='"1"')})


@pytest.fixture
def stalling(serve):
    return serve({"/": links("/a", "/slow"), "/a": links(), "/slow": links(delay=30)})


def test_a_node_has_what_was_learnt(small):
    node = crawl(small.url)[small / "/a#anywhere"]
    assert (node.status_code, node.depth, node.content_type, node.etag, node.size) == (200, 1, "text/html", '"1"', 37)
    assert node.metadata == {"title": "A", "h1": "Head"} and node.text == node.text_content == "Head\n\nWords"
    assert node.content_hash == graph_crawler.DefaultHashStrategy().compute_hash(node)
    assert node.lifecycle_stage == "html_stage" and node.response_time > 0 and node.fetched_at.tzinfo


def test_the_sync_api_works_anywhere(small):
    async def under_a_running_loop():
        with Crawler() as crawler:
            return [crawl(small.url), crawler.crawl(small.url), await async_crawl(small.url)]

    with ThreadPoolExecutor(3) as threads:
        graphs = [*threads.map(crawl, [small.url] * 3), *asyncio.run(under_a_running_loop())]
    assert [graph.stats.pages for graph in graphs] == [2] * 6


def test_a_crawler_shares_its_options_and_its_driver(serve):
    site = serve({"/": links("/a", Set_Cookie="k=1"), "/a": links()})
    with Crawler(CrawlerConfig(max_depth=0), driver=HTTPDriver()) as crawler:
        assert crawler.crawl(site.url).stats.pages == 1
        assert crawler.crawl(site.url, max_depth=1).stats.pages == 2
    assert site.log[-2].headers["cookie"] == "k=1"


def test_timeout_ends_the_crawl_and_keeps_it(stalling):
    graph = crawl(stalling.url, timeout=1)
    assert (graph.stop_reason, graph.stats.outcomes) == ("timeout", {"fetched": 2, "pending": 1})


def test_stop_from_another_thread(stalling, bus):
    crawler = Crawler(event_bus=bus)
    bus.subscribe(EventType.CRAWL_PROGRESS, lambda _: threading.Thread(target=crawler.stop).start())
    assert crawler.crawl(stalling.url).stop_reason == "stopped"
    assert bus.seen(EventType.CRAWL_STOPPED) == [{"stop_reason": "stopped"}]


def test_pause_and_unpause(small, bus):
    async def run():
        async with AsyncCrawler(event_bus=bus) as crawler:
            bus.subscribe(EventType.NODE_SCANNED, lambda event: event.data["depth"] or crawler.pause())
            task = asyncio.create_task(crawler.crawl(small.url))
            await asyncio.sleep(0.7)
            assert "/a" not in small.paths
            crawler.unpause()
            return await task

    assert asyncio.run(run()).stats.pages == 2
    assert len(bus.seen(EventType.CRAWL_PAUSED)) == len(bus.seen(EventType.CRAWL_UNPAUSED)) == 1


def test_cancelling_saves_and_then_propagates(stalling, tmp_path):
    crawling = async_crawl(stalling.url, storage="json", storage_config={"path": tmp_path / "s.json"})
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(crawling, 1))
    saved = graph_crawler.load(tmp_path / "s.json")
    assert (saved.stop_reason, saved.stats.pages) == ("interrupted", 2)


@pytest.mark.parametrize("call", ["run()", "asyncio.new_event_loop().run_until_complete(in_a_loop())"])
def test_ctrl_c_returns_what_was_crawled(stalling, call):
    script = (
        "import asyncio, sys, graph_crawler\n"
        "def run(): graph = graph_crawler.crawl(sys.argv[1]); print(graph.stop_reason, graph.stats.pages)\n"
        f"async def in_a_loop(): run()\n{call}"
    )
    with subprocess.Popen([sys.executable, "-c", script, stalling.url], stdout=subprocess.PIPE, text=True) as process:
        while len(stalling.paths) < 3:
            time.sleep(0.05)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=10)[0] == "interrupted 2\n"


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_crawl_leaves_no_thread_or_file_open(small, tmp_path):
    def ours():
        return [thread for thread in threading.enumerate() if thread.name.startswith("graph-crawler")]

    crawl(small.url)
    before = len(os.listdir("/proc/self/fd"))  # noqa: PTH208
    for _ in range(10):
        crawl(small.url, storage="sqlite", storage_config={"path": tmp_path / "s.db"}, overwrite=True)
    time.sleep(0.2)
    assert len(os.listdir("/proc/self/fd")) <= before + 2 and ours() == []  # noqa: PTH208


def test_every_public_name_imports():
    assert len(graph_crawler.__all__) > 80
    for name in graph_crawler.__all__:
        exported = getattr(graph_crawler, name)
        assert inspect.isclass(exported) or inspect.isfunction(exported)


def test_a_default_crawl_imports_nothing_that_it_does_not_use(small):
    script = "import sys, graph_crawler; graph_crawler.crawl(sys.argv[1]); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script, small.url], text=True).split())
    assert "turbohtml" in loaded and not loaded & {"pydantic", "bs4", "lxml", "numpy", "regex", "sqlite3", "celery"}


def test_every_name_imports_without_its_extra_and_says_so_when_used():
    script = "import sys; sys.modules['httpx'] = None\nfrom graph_crawler import *\nGraphCrawlerClient('x', 'y')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "line 3" in done.stderr and "pip install '.[client]'" in done.stderr
