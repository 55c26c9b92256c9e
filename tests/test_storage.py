"""One contract for every storage, against real files and servers."""

import asyncio
import json
import random
import resource
import signal
import sqlite3
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from graph_crawler import (
    ConfigError,
    Edge,
    EventType,
    Graph,
    Node,
    StartFailed,
    StorageError,
    crawl,
    create_storage,
    load,
)
from graph_crawler.application.services.saved_graphs import storage_at
from tests.conftest import ROOT
from tests.support import servers
from tests.support.extensions import Hook, SlowWelcome
from tests.support.graphs import RandomSite, shape
from tests.support.site import html, links

A, B, C = (f"https://s.test/{name}" for name in "abc")
DURABLE = ["json", "sqlite", "postgresql", "mongodb"]


class Place:
    """Somewhere to keep one crawl."""

    def __init__(self, location, name=None):
        self.location, self.name = location, name
        self.options = dict(zip(("storage", "storage_config"), storage_at(location, name), strict=True))
        self.words = [location, *(["--name", name] if name else [])]

    def open(self):
        return create_storage(*self.options.values())

    def load(self):
        return load(self.location, name=self.name)


def place_for(kind, request):
    if kind in ("json", "sqlite"):
        return Place(request.getfixturevalue("tmp_path") / f"a b'?#%.{kind}")
    return Place(request.getfixturevalue(kind).url, f"crawl '$.{uuid.uuid4()}")


@pytest.fixture(params=DURABLE)
def place(request):
    return place_for(request.param, request)


@pytest.fixture(params=["memory", *DURABLE])
def storage(request):
    return create_storage() if request.param == "memory" else place_for(request.param, request).open()


def test_the_contract(storage):
    async def use():
        async with storage:
            assert not await storage.exists() and await storage.load_graph() is None
            assert await storage.save_partial([Node(url=A), Node(url=B)], [Edge(source_url=A, target_url=B)])
            again = [Edge(source_url=A, target_url=B, anchor_text="new"), Edge(source_url=A, target_url=C)]
            assert await storage.save_partial([Node(url=A, status_code=200)], again)
            graph = await storage.load_graph()
            assert [(node.url, node.status_code) for node in graph] == [(A, 200), (B, None), (C, None)]
            assert [edge.anchor_text for edge in graph.edges] == ["new", ""] and await storage.exists()
            assert await storage.save_graph(Graph()) and len(await storage.load_graph()) == 0
            assert await storage.save_graph(graph) and await storage.load_graph() == graph
            assert await storage.clear() and not await storage.exists()

    asyncio.run(use())


def test_awkward_data_round_trips(place):
    odd = "nul \0 lone \ud800 mark \uffff0041 '\"$ 😀"
    data = {odd: odd, "$set": [(1, 2), {3}, {4: b"\xff"}], "a.b": [float("inf"), -(2**70), Decimal("1.10"), None, 1.0]}
    graph, long_url = Graph(), A + "?" + "".join(random.Random(1).choices("abcdef", k=100_000))
    graph.add_node(Node(url=A, text=odd, reason=odd, etag=odd, metadata={"title": odd}, user_data=data, depth=None))
    graph.add_node(Node(url=B, text="é" * 10_000_000, user_data={"when": datetime.now(UTC), "big": "x" * 17_000_000}))
    graph.add_node(Node(url=C, text="", user_data={"$regex": {"": 1}}, outcome="external"))
    graph.add_edge(Edge(source_url=A, target_url=long_url, anchor_text=odd))
    graph.save(place.location, name=place.name)
    loaded = place.load()
    assert loaded == graph and loaded[A].user_data == data and loaded[A].text == loaded.edges[0].anchor_text == odd


def test_a_crawl_loads_back_equal(place, serve, bus):
    site = serve(RandomSite(1, slowest=0.3).routes)
    graph = crawl(site.url, **place.options, event_bus=bus)
    loaded = place.load()
    assert loaded == graph and loaded.info == graph.info and loaded.stop_reason == "complete"
    assert len(bus.seen(EventType.BATCH_SAVED)) > 1


def test_a_stored_crawl_is_replaced_only_on_request_and_only_by_a_crawl(place, serve):
    site = serve({"/": links("/a"), "/a": links()})
    crawl(site.url, **place.options)
    with pytest.raises(StorageError, match="exists already"):
        crawl(site / "/a", **place.options)
    with pytest.raises(StorageError, match="exists already"):
        Graph().save(place.location, name=place.name)
    with pytest.raises(StartFailed):
        crawl(site / "/typo", **place.options, overwrite=True)
    with pytest.raises(ConfigError, match="same targets"):
        crawl(site / "/a", **place.options, resume=True)
    assert len(place.load()) == 2
    crawl(site / "/a", **place.options, overwrite=True)
    assert len(place.load()) == 1


def test_a_second_writer_is_refused_while_a_reader_is_not(place, serve, cli):
    site = serve({"/": links("/slow"), "/slow": links(delay=30)})
    cli.start("crawl", site.url, "-o", *place.words)
    while (info := cli("info", *place.words, "--json")).returncode:
        time.sleep(0.1)
    assert (json.loads(info.out)["pages"], json.loads(info.out)["stop_reason"]) == (
        1,
        None,
    ) and "hunter2" not in info.out
    for wish in ("resume", "overwrite"):
        with pytest.raises(StorageError, match="another crawl is writing") as error:
            crawl(site.url, **place.options, **{wish: True})
        assert "hunter2" not in str(error.value)


def test_a_crawl_killed_five_times_equals_one_that_was_not(place, serve, cli):
    chance, model = random.Random(5), RandomSite(3, size=400, slowest=0.3)
    site = serve(model.routes)
    options = ["--concurrency", "4", "--plugin", "tests.support.extensions:SlowWelcome"]
    for _ in range(5):
        asked = len(site.paths)
        process = cli.start("crawl", site.url, "-o", *place.words, "--resume", *options, cwd=ROOT)
        wanted = asked + chance.randint(25, 45)
        while len(site.paths) < wanted:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.003)
        killed_at = time.monotonic()
        process.kill()
        process.wait()
        saved = {node.url for node in place.load() if node.outcome != "pending"}
        assert {
            site / each.path for each in site.log if each.at < killed_at - 3 and each.path != "/robots.txt"
        } <= saved
        stored = saved
    already = len(site.log)
    for answer in site.routes.values():
        answer.delay = 0
    assert cli("resume", *place.words, *options, cwd=ROOT).returncode == 0
    assert len(stored) > 30 and not stored & {site / asked.path for asked in site.log[already:]}
    assert shape(place.load()) == shape(crawl(site.url, plugins=[SlowWelcome()]))


@pytest.mark.parametrize("limit", [{"max_pages": 12}, {"max_depth": 1}])
def test_a_reached_limit_can_be_raised(place, serve, bus, limit):
    site = serve(RandomSite(2).routes)
    rules = {"url_rules": [{"pattern": "p1$", "should_scan": False}]}
    crawl(site.url, **place.options, **limit, **rules)
    asked = len(site.paths)
    crawl(site.url, **place.options, **limit, resume=True)
    assert len(site.paths) == asked
    resumed = crawl(site.url, **place.options, resume=True, event_bus=bus)
    assert max(map(site.paths.count, site.paths)) == 1 and bus.seen(EventType.CRAWL_RESUMED)[0]["pages"] > 0
    assert shape(resumed) == shape(place.load()) == shape(crawl(site.url, **rules))


def test_a_resume_asks_for_secrets_again(serve, cli):
    site = serve({"*": links("/a")})
    cli("crawl", site.url.replace("//", "//u:p@"), "-o", "s.db", "--cookie", "k=1", "--max-pages", "1")
    refused = cli("resume", "s.db", "--max-pages", "9")
    assert refused.returncode == 2 and "cookies and auth" in refused.err and site.paths == ["/"]
    assert cli("resume", "s.db", "--max-pages", "9", "--cookie", "k=2", "--auth", "u:p").returncode == 0
    assert site.log[-1].headers["cookie"] == "k=2"


def test_data_that_cannot_be_stored_is_an_error_at_the_first_page(place, serve):
    site = serve({"*": links("/a")})
    with pytest.raises(StorageError, match=r"user_data\['found'\]\[0\] is a object"):
        crawl(site.url, **place.options, plugins=[Hook(lambda context: context.user_data.update(found=[object()]))])
    assert site.paths == ["/"]


def bulky_site(serve):
    def page(asked):
        number = int(asked.path[1:] or 0)
        return html(f"<a href=/{min(number + 1, 60)}>next</a>" + "words " * 5000, delay=0.03)

    return serve({"*": page})


@pytest.mark.parametrize("name", ["s.json", "s.db"])
def test_a_full_disk_stops_the_crawl_and_leaves_it_resumable(serve, cli, tmp_path, name):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (800_000, 800_000))

    site = bulky_site(serve)
    done = cli("crawl", site.url, "-o", name, "--no-progress", preexec_fn=limit_file_size)
    assert (done.returncode, done.err.count("\n")) == (3, 1) and "can be resumed" in done.err
    assert 0 < load(tmp_path / name).stats.pages < 61
    assert cli("resume", name).returncode == 0 and load(tmp_path / name).stats.pages == 61


@pytest.mark.parametrize("server_class", [servers.PostgreSQL, servers.MongoDB])
def test_a_lost_database_stops_the_crawl_and_leaves_it_resumable(serve, bus, server_class):
    site = bulky_site(serve)
    with server_class() as server:
        place = Place(server.url)
        bus.subscribe(EventType.BATCH_SAVED, lambda _: server.stop())
        with pytest.raises(StorageError, match="could not write the crawl 'default'"):
            crawl(site.url, **place.options, event_bus=bus)
        server.start()
        assert bus.seen(EventType.STORAGE_FAILED) and place.load().stats.pages > 0
        assert crawl(site.url, **place.options, resume=True).stats.pages == 61


@pytest.mark.parametrize("kind", ["postgresql", "mongodb"])
def test_a_server_holds_many_crawls_and_refuses_a_newer_one(request, serve, kind):
    site, one, two = serve({"*": links("/a")}), place_for(kind, request), place_for(kind, request)
    crawl(site.url, **one.options)
    crawl(site / "/a", **two.options)
    assert (len(one.load()), len(two.load())) == (2, 1)
    storage = one.open()
    if kind == "mongodb":
        storage._collection("crawls").update_one({"_id": one.name}, {"$set": {"version": 99}})
    else:
        storage._run(
            storage._database.execute("UPDATE graph_crawler_crawls SET version = 99 WHERE name = $1", one.name)
        )
    storage._release()
    with pytest.raises(StorageError, match="format 99"):
        one.load()


def test_files_that_are_not_ours_to_read(tmp_path):
    graph = crawl(ROOT / "examples/site")
    for name in ("newer.json", "newer.db", "cut.json", "cut.db", "dangling.json"):
        graph.save(tmp_path / name)
    for name, old, new in [("newer.json", '"version":1', '"version":2'), ("dangling.json", '"to":[1', '"to":[991')]:
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
    for name in ("cut.json", "cut.db"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[: (tmp_path / name).stat().st_size // 2])
    for name, script in [("newer.db", "UPDATE crawl SET version = 2"), ("other.db", "CREATE TABLE crawl (x)")]:
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.executescript(script)
    for name, text in [("other.json", '{"nodes": 1}'), ("list.json", "[]"), ("text.db", "plain text " * 50)]:
        (tmp_path / name).write_text(text)
    complaints = {"newer": "format 2.*upgrade", "cut": "cut short|malformed", "dangling": "damaged"}
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(StorageError, match=complaints.get(path.stem, "not a crawl saved by")):
            crawl(ROOT / "examples/site", **Place(path).options, resume=True)
        assert path.read_bytes() == before


def test_a_json_file_survives_an_editor(tmp_path):
    graph, path = crawl(ROOT / "examples/site"), tmp_path / "s.json"
    graph.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert load(path) == graph


def test_sqlite_is_pleasant_in_plain_sql(tmp_path):
    graph = crawl(ROOT / "examples/site", storage="sqlite", storage_config={"path": tmp_path / "s.db"})
    assert [path.name for path in tmp_path.iterdir()] == ["s.db"]
    with closing(sqlite3.connect(tmp_path / "s.db")) as database:
        assert database.execute("SELECT url FROM pages WHERE title = 'Brewing'").fetchall() == [
            ("http://localhost/brewing.html",)
        ]
        assert database.execute("SELECT anchor_text FROM links WHERE target_status = 404").fetchall() == [
            ("choose a kettle",)
        ]
        assert database.execute("SELECT count(*), sum(nofollow), sum(redirect) FROM links").fetchone() == (
            len(graph.edges),
            1,
            1,
        )


def test_a_resume_while_the_site_is_down_loses_nothing(serve, tmp_path):
    site, options = serve({"*": links("/a", "/b")}), Place(tmp_path / "s.db").options
    crawl(site.url, max_pages=1, retries=0, **options)
    site.close()
    assert crawl(site.url, resume=True, **options).stats.broken == 2
    serve(site.routes, port=site.port)
    assert crawl(site.url, resume=True, max_pages=3, **options).stats.pages == 3


def test_none_does_not_stand_in_for_a_secret(serve, tmp_path):
    site, options = serve({"*": links("/a")}), Place(tmp_path / "s.db").options
    crawl(site.url, max_pages=1, headers={"X-Key": "1"}, **options)
    with pytest.raises(ConfigError, match="headers"):
        crawl(site.url, resume=True, headers=None, **options)


def test_what_is_saved_can_be_read_and_what_could_not_be_is_refused(tmp_path):
    graph = crawl(ROOT / "examples/site")
    node = graph["http://localhost/"]
    node.user_data |= {404: 1, "flag": 1}
    graph.save(tmp_path / "s.db")
    node.user_data["flag"] = True
    graph.save(tmp_path / "s.db", overwrite=True)
    node.priority = 0.5
    with pytest.raises(ConfigError, match="priority"):
        graph.save(tmp_path / "s.db", overwrite=True)
    assert repr(load(tmp_path / "s.db")[node.url].user_data) == "{404: 1, 'flag': True}"
