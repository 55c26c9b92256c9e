import time

from benchmarks.real_sites import served
from benchmarks.timing import compare, ours
from graph_crawler import crawl


def extensions(rounds, site="java"):
    """[SITE]: what a plugin and a subscriber add, and uniting two graphs."""
    with served(site) as url:
        extended = ours(url, plugins=["benchmarks.plugins:Trivial"], subscriber=True)
        compare({"default": ours(url), "plugin and subscriber": extended}, rounds)
        first, second = (crawl(url, per_host=32) for _ in range(2))
    for strategy in ("last", "newest", "merge"):
        began = time.perf_counter()
        united = first.union(second, strategy)
        print(f"union by {strategy:15}{time.perf_counter() - began:8.2f} s   {united}")
