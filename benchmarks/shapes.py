"""Crawls of unusual shapes, through each interface."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import trustme

from benchmarks.generated_site import GeneratedSite
from benchmarks.real_sites import Nginx, served, site_folder
from benchmarks.timing import cli, compare, ours
from tests.support.service import Service


def interfaces(rounds, *sites):
    """[SITE ...]: 20 pages and then the whole site, into SQLite. REST is timed from the request to the graph."""
    compare({"--help": cli("--help"), "crawl --help": cli("crawl", "--help")}, rounds, quiet=True)
    for site in sites or ("flask", "pandas"):
        with served(site) as url, Service("--allow-private") as server:
            for pages in (20, 100_000):
                print(site, pages if pages == 20 else "whole")
                place = {"storage": "sqlite", "storage_config": {"path": "site.db"}}
                command = cli("crawl", url, "--max-pages", pages, "--per-host", 32, "--no-progress")
                compare({"Python": ours(url, max_pages=pages, **place), "command line": command}, rounds, quiet=True)
                seconds = []
                for _ in range(rounds):
                    began = time.perf_counter()
                    graph = server.client.crawl(url, max_pages=pages, per_host=32)
                    seconds.append(time.perf_counter() - began)
                print(f"{'REST':24}{statistics.median(seconds):8.2f} s   {graph.stats.pages} pages")


def tls(rounds, site="java"):
    """[SITE]: over TLS with HTTP/2, and with gzip too, which nginx computes on these same cores."""
    with tempfile.TemporaryDirectory() as folder:
        authority, ca, pem = trustme.CA(), Path(folder, "ca.pem"), Path(folder, "server.pem")
        authority.cert_pem.write_to_path(ca)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
        secure = {"listen": "ssl http2", "more": f"ssl_certificate {pem}; ssl_certificate_key {pem};"}
        packed = secure | {"more": secure["more"] + "gzip on;"}
        with served(site) as url, Nginx(site_folder(site), **secure) as h2, Nginx(site_folder(site), **packed) as gzip:
            crawls = {"plain": ours(url)}
            for name, server in {"TLS and HTTP/2": h2, "  and gzip": gzip}.items():
                crawls[name] = ours(f"https://127.0.0.1:{server.port}/index.html", driver_config={"verify": str(ca)})
            compare(crawls, rounds)


def many_hosts(rounds):
    """1,000 hosts of ten pages, with and without five more that take a second over each answer."""
    with GeneratedSite(10, hosts=1000) as quick, GeneratedSite(10, hosts=5, delay_seconds=1.0) as slow:
        crawls = {"1,000 hosts": quick.urls, "the slow ones alone": slow.urls, "both": slow.urls + quick.urls}
        compare({name: ours(" ".join(urls), per_host=6) for name, urls in crawls.items()}, rounds)


def wide_page(rounds):
    """One page with 10,000 links, and one with 100,000."""
    script = "import sys, graph_crawler; print(graph_crawler.crawl(sys.argv[1], max_pages=1))"
    with tempfile.TemporaryDirectory() as folder, Nginx(folder) as nginx:
        crawls = {}
        for links in (10_000, 100_000):
            Path(folder, f"{links}.html").write_text(
                "".join(f'<a href="/p/{at}">Page {at}</a>\n' for at in range(links))
            )
            crawls[f"{links:,} links"] = [sys.executable, "-c", script, f"http://127.0.0.1:{nginx.port}/{links}.html"]
        compare(crawls, rounds)
