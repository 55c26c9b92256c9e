import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from benchmarks.real_sites import served
from benchmarks.timing import compare, ours
from graph_crawler import EventBus, EventType, crawl, load
from graph_crawler.application.services.saved_graphs import storage_at
from graph_crawler.infrastructure.persistence.sql_rows import from_row
from tests.support.servers import MongoDB, PostgreSQL

TIMED_LOAD = """
import sys, time, graph_crawler
graph_crawler.load
began = time.perf_counter()
graph = graph_crawler.load(sys.argv[1])
print(f"load() {time.perf_counter() - began:.2f} s", graph)
"""


def storage(rounds, site="java"):
    """[SITE]: crawling into each storage, loading from it, and crawling again with `since`."""
    with served(site) as url, tempfile.TemporaryDirectory() as folder, PostgreSQL() as postgresql, MongoDB() as mongodb:
        places = [str(Path(folder, "site.db")), str(Path(folder, "site.json")), postgresql.url, mongodb.url]
        crawls, loads = {"memory": ours(url)}, {}
        for place in places:
            kind, settings = storage_at(place)
            crawls[kind] = ours(url, storage=kind, storage_config=settings, overwrite=True)
            loads[f"load {kind}"] = [sys.executable, "-c", TIMED_LOAD, place]
        compare(crawls | {"since the SQLite file": ours(url, since=places[0])}, rounds)
        compare(loads, rounds)

        _compare_link_layouts(places[0])
        bus, unchanged, earlier = EventBus(), [], load(places[0])
        bus.subscribe(EventType.NODE_UNCHANGED, unchanged.append)
        began = time.perf_counter()
        pages = crawl(url, since=earlier, per_host=32, event_bus=bus).stats.pages
        print(
            f"since a loaded graph: {time.perf_counter() - began:.2f} s, {len(unchanged)} of {pages} pages answered 304"
        )


def _compare_link_layouts(path):
    """Reading every link from the JSON column that we use, and from a table with a row for each."""
    with closing(sqlite3.connect(path)) as database:
        database.execute(
            "CREATE TEMP TABLE each_link AS SELECT nodes.id, value ->> 0, value ->> 1, value ->> 2 "
            "FROM nodes, json_each(links)"
        )
        began = time.perf_counter()
        for row in database.execute("SELECT id, url, outcome, 0, '', 0, 1, NULL, links, NULL FROM nodes"):
            from_row(row)
        middle = time.perf_counter()
        for _, rows in groupby(database.execute("SELECT * FROM each_link"), itemgetter(0)):
            list(zip(*rows, strict=True))
        print(f"links as JSON {middle - began:.2f} s, as rows {time.perf_counter() - middle:.2f} s")
