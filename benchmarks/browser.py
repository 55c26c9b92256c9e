"""Scripts and sitemaps."""

import gzip
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.race import peer
from benchmarks.real_sites import Nginx
from benchmarks.timing import compare

PAGES = 200
APP = """
for (const page of JSON.parse(app.dataset.pages))
    app.append(Object.assign(document.createElement("a"), { href: `${page}.html`, textContent: `Page ${page}` }), " ");
"""
CRAWL = """
import hashlib, sys, graph_crawler
graph = graph_crawler.crawl(sys.argv[1], driver=sys.argv[2])
edges = sorted((edge.source_url, edge.target_url, edge.anchor_text) for edge in graph.edges)
print(graph.stats.pages, "pages,", len(edges), "links, digest", hashlib.sha256(str(edges).encode()).hexdigest()[:8])
"""


@contextmanager
def served_files(files):
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).write_text(data)
        with Nginx(folder) as nginx:
            yield f"http://127.0.0.1:{nginx.port}/", Path(folder)


def site(one_in):
    files = {"app.js": APP, "style.css": "a { color: teal }"}
    for number in range(PAGES):
        targets = [(number * 5 + step) % PAGES for step in range(1, 6)]
        body = " ".join(f'<a href="{target}.html">Page {target}</a>' for target in targets)
        if number % one_in == 0:
            body = f'<div id="app" data-pages="{targets}"></div><script src="app.js"></script>'
        words = "Some words about it. " * 100
        files[f"{number}.html"] = (
            f'<!DOCTYPE html><title>{number}</title><link rel=stylesheet href="style.css"><p>{words}{body}'
        )
    return files


def browser(rounds):
    """200 pages whose links a script makes, against Crawlee; then `auto` where one page in ten is like that."""
    with served_files(site(one_in=1)) as (root, _):
        ours = [sys.executable, "-c", CRAWL, root + "0.html", "playwright"]
        compare({"playwright": ours, "Crawlee": peer("crawlee", root + "0.html")}, rounds)
    with served_files(site(one_in=10)) as (root, _):
        compare({name: [sys.executable, "-c", CRAWL, root + "0.html", name] for name in ("auto", "playwright")}, rounds)


def sitemaps(rounds, count=10):
    """[FILES]: gzipped sitemaps of 50,000 URLs each, with dates."""
    names = [f"{number}.xml.gz" for number in range(int(count))]
    index = "".join(f"<sitemap><loc>/{name}</loc></sitemap>" for name in names)
    with served_files({"sitemap.xml": f"<sitemapindex>{index}</sitemapindex>"}) as (root, folder):
        for name in names:
            entries = "".join(
                f"<url><loc>{root}shop/{Path(name).stem}/item-{item}</loc>"
                f"<lastmod>2024-05-{item % 28 + 1:02}</lastmod></url>\n"
                for item in range(50_000)
            )
            (folder / name).write_bytes(gzip.compress(f"<urlset>{entries}</urlset>".encode(), 1))
        script = "import sys, graph_crawler; print(graph_crawler.crawl_sitemap(sys.argv[1]))"
        compare({"crawl_sitemap": [sys.executable, "-c", script, root]}, rounds)
