import sys
import tempfile
from pathlib import Path

from benchmarks.generated_site import GeneratedSite
from benchmarks.timing import time_once

CRAWL = """
import sys, graph_crawler
place = {"storage": "sqlite", "storage_config": {"path": sys.argv[2]}}
print(graph_crawler.crawl(sys.argv[1], max_pages=None, per_host=32, **place))
"""
QUESTION = "import sys, graph_crawler; print(len(graph_crawler.load(sys.argv[2]).links_to(sys.argv[1])), 'links')"


def scale(rounds, *sizes):
    """[PAGES ...]: one round of crawling a generated site into SQLite, then loading it and asking `links_to`."""
    for pages in map(int, sizes or (100_000, 1_000_000)):
        with GeneratedSite(pages) as site, tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "site.db")
            for name, script in {"crawl": CRAWL, "load and links_to": QUESTION}.items():
                run = time_once([sys.executable, "-c", script, site.urls[0], path])
                each = run.seconds / pages * 1e6
                print(
                    f"{pages:>9,} {name:18}{run.seconds:8.1f} s{each:6.0f} µs a page{run.megabytes:6.0f} MB", run.output
                )
            print(f"{pages:>9,} file {path.stat().st_size / 1e6:.0f} MB", flush=True)
