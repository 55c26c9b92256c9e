"""Several processes, and several workers."""

import time

from benchmarks.generated_site import GeneratedSite
from benchmarks.race import peer
from benchmarks.real_sites import served
from benchmarks.timing import compare, ours
from graph_crawler import crawl
from tests.support import servers


def processes(rounds):
    """With a plugin that reads a BeautifulSoup, and on a site of 20 pages."""
    with served("python") as url:
        soup = {"plugins": ["benchmarks.plugins:Soup"]}
        pools = {
            f"processes={n}": ours(url, **soup, mode="multiprocessing", mode_config={"processes": n}) for n in (2, 1)
        }
        compare(pools | {"sequential": ours(url, **soup)}, rounds)
    with GeneratedSite(20) as site:
        compare({mode: ours(site.urls[0], mode=mode) for mode in ("sequential", "multiprocessing")}, rounds)


def celery(rounds, site="java"):
    """[SITE]: two workers, the broker and the crawl on one machine, against the fastest Python peer."""
    with served(site) as url, servers.Redis() as redis, servers.workers(redis, 2):
        distributed = ours(url, mode="celery", mode_config={"broker": redis.url})
        compare({"two workers": distributed, "scrapling": peer("scrapling", url)}, rounds)


def workers(rounds):
    """50 hosts that take half a second to answer, and workers with 16 requests at once each."""
    with GeneratedSite(40, hosts=50, delay_seconds=0.5) as site, servers.Redis() as redis:
        command = ours(
            " ".join(site.urls), mode="celery", mode_config={"broker": redis.url}, concurrency=256, per_host=6
        )
        seconds = {}
        for count in (1, 4):
            with servers.workers(redis, count, "--concurrency=16"):
                (seconds[count],) = (run.seconds for run in compare({f"workers={count}": command}, rounds).values())
    print(f"four workers are {seconds[1] / seconds[4]:.2f} times as fast as one")


def coordinator(rounds, pages=30_000):
    """[PAGES]: the CPU time that the crawl's own process spends on each page, which caps any cluster."""
    with GeneratedSite(int(pages)) as site, servers.Redis() as redis, servers.workers(redis, 2):
        for _ in range(rounds):
            began = time.process_time()
            graph = crawl(site.urls[0], mode="celery", mode_config={"broker": redis.url}, concurrency=256, per_host=256)
            each = (time.process_time() - began) / len(graph)
            print(f"{each * 1e6:.0f} µs a page, so at most {1 / each:,.0f} pages a second")
