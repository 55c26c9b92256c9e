"""Real Celery workers on a real Redis, both of which come and go."""

import signal
import threading
import time
from contextlib import ExitStack

import pytest
from redis import Redis

from graph_crawler import ConfigError, EasyDistributedCrawler, EventType, HTTPDriver, WorkersUnavailable, crawl, load
from graph_crawler.infrastructure.messaging import broker_client
from tests.support import servers
from tests.support.extensions import Hook, Stamp, WeightedEdge
from tests.support.graphs import RandomSite, shape
from tests.support.site import links


@pytest.fixture
def redis():
    with servers.Redis() as server:
        yield server


def on(redis, **more):
    return {"mode": "celery", "mode_config": {"broker": redis.url, **more}}


def after_pages(bus, count, action):
    """Run `action` beside the crawl once so many pages are in."""
    thread, seen = threading.Thread(target=action), []
    bus.subscribe(EventType.NODE_SCANNED, lambda event: seen.append(event) or len(seen) != count or thread.start())
    return thread


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP])
def test_a_worker_may_die_leave_or_freeze_and_another_may_join(serve, redis, bus, ending):
    site = serve(RandomSite(4, size=200, slowest=0.3).routes)
    with servers.workers(redis, 1) as (first,), ExitStack() as later:

        def swap():
            first.send_signal(ending)
            later.enter_context(servers.workers(redis, 1))
            bus.subscribe(EventType.BATCH_LOST, lambda _: first.send_signal(signal.SIGCONT))

        swapping = after_pages(bus, 30, swap)
        graph = crawl(site.url, event_bus=bus, per_host=16, **on(redis))
        swapping.join()
    assert shape(graph) == shape(crawl(site.url, per_host=16)) and len(bus.seen(EventType.WORKER_STARTED)) == 2
    assert len(bus.seen(EventType.NODE_SCANNED)) == graph.stats.pages
    assert ending == signal.SIGTERM or bus.seen(EventType.BATCH_LOST)


def test_redis_may_restart(serve, redis, bus):
    def restart():
        redis.stop()
        time.sleep(1)
        redis.start()

    site = serve(RandomSite(4, size=200, slowest=0.2).routes)
    with servers.workers(redis, 2):
        restarting = after_pages(bus, 30, restart)
        graph = crawl(site.url, event_bus=bus, per_host=16, **on(redis))
        restarting.join()
    assert shape(graph) == shape(crawl(site.url, per_host=16))


def test_connections_stay_warm_and_a_slow_page_holds_up_no_other(serve, redis, bus):
    site = serve({"/": links("/slow", "/1", "/2"), "/slow": links(delay=4), "/1": links("/3"), "*": links()})
    with servers.workers(redis, 1):
        crawl(site.url, event_bus=bus, **on(redis))
    assert bus.seen(EventType.NODE_SCANNED)[-1]["url"] == site / "/slow" and site.counts["/slow"] == 1
    assert len(site.connections) <= 3 and len(bus.seen(EventType.BATCH_SENT)) >= 4


def test_a_worker_keeps_to_its_concurrency(serve, redis):
    site = serve({"*": links(*(f"/{number}" for number in range(30)), delay=0.1)})
    with servers.workers(redis, 1, "--concurrency=4"):
        assert crawl(site.url, per_host=32, **on(redis)).stats.pages == 31
    assert site.most_at_once == 4 and max(site.counts.values()) == 1


def test_no_broker(cli):
    broker = f"redis://:hunter2@127.0.0.1:{servers.free_port()}"
    for words in (["crawl", "http://127.0.0.1:1/"], ["worker"]):
        done = cli(*words, "--broker", broker)
        assert (done.returncode, done.err.count("\n")) == (3, 1) and "cannot reach the broker" in done.err
        assert "hunter2" not in done.err


def test_no_worker_and_no_credentials_left_behind(serve, redis):
    with pytest.raises(WorkersUnavailable, match=r"no worker.*graph-crawler worker --broker"):
        crawl(serve({}).url, headers={"X-Key": "hunter2"}, **on(redis, patience=1))
    with Redis.from_url(redis.url) as client:
        assert [key for key in client.scan_iter() if not key.startswith(b"_kombu.")] == [b"graph_crawler"]
        (task,) = client.lrange("graph_crawler", 0, -1)
    assert b"application/json" in task and len(task) < 1500


def test_a_broker_that_stays_away_ends_the_crawl_resumably(serve, redis, bus, tmp_path):
    site = serve(RandomSite(4, size=200, slowest=0.2).routes)
    with servers.workers(redis, 1), pytest.raises(WorkersUnavailable, match="out of reach"):
        after_pages(bus, 10, redis.stop)
        crawl(
            site.url,
            event_bus=bus,
            storage="json",
            storage_config={"path": tmp_path / "s.json"},
            **on(redis, patience=2),
        )
    assert load(tmp_path / "s.json").stats.pages >= 10


def test_a_worker_of_another_version(serve, cluster, monkeypatch):
    monkeypatch.setattr(broker_client, "__version__", "0.0.1")
    with pytest.raises(WorkersUnavailable, match=r"the crawl 0.0.1: install the same"):
        crawl(serve({}).url, **on(cluster))


def test_a_worker_runs_only_what_it_allows(serve, cluster):
    site = serve({"/": links()})
    with pytest.raises(WorkersUnavailable, match=r"--allow tests.support.extensions:Hook"):
        crawl(site.url, plugins=[Hook(None, "on_html_parsed")], **on(cluster))
    assert site.log == [] and crawl(site.url, edge_class=WeightedEdge, **on(cluster)).stats.pages == 1


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"plugins": [Stamp(threading.Lock())]}, r"Stamp.label holds a lock, which cannot be sent"),
        ({"node_factory": lambda url: None}, "workers cannot import"),
        ({"driver": HTTPDriver()}, "its name"),
        ({"mode_config": {"broker": "amqp://localhost"}}, "Redis URL"),
        ({"mode_config": {}}, "needs mode_config"),
    ],
)
def test_what_cannot_be_sent_is_an_error_before_the_crawl(cluster, options, complaint):
    with pytest.raises(ConfigError, match=complaint):
        crawl("http://127.0.0.1:1/", **on(cluster) | options)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.json", '{"urls": ["URL"], "broker": "BROKER", "max_pages": 2}'),
        ("c.toml", 'url = "URL"\n\nbroker = "BROKER"\nmax-pages = 2'),
        ("c.YML", "URLs:\n  - URL\nBroker: BROKER\nmax_pages: 2\n"),
    ],
)
def test_easy_distributed_crawler(serve, cluster, tmp_path, name, text):
    site = serve({"*": links("/a", "/b")})
    text = text.replace("- URL", f"- {site.url}").replace('"URL"', f'"{site.url}"').replace("BROKER", cluster.url)
    (tmp_path / name).write_text(text, "utf-8-sig", newline="\r\n")
    assert EasyDistributedCrawler(tmp_path / name).crawl().stats.pages == 2
    assert EasyDistributedCrawler({"broker": cluster.url}).crawl(site.url).stats.pages == 3
