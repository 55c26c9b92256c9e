"""Against other crawlers. Each is installed once, in an environment of its own."""

import subprocess
import sys

from benchmarks.real_sites import DOWNLOADS, served
from benchmarks.timing import ROOT, compare, ours

PEERS = ROOT / "benchmarks/peers"
PYTHON_PEERS = {"scrapling": "scrapling[fetchers]~=0.5.0", "scrapy": "scrapy~=2.20.0"}
REQUIREMENTS = PYTHON_PEERS | {"crawlee": "crawlee[playwright]~=1.11.0", "crawl4ai": "crawl4ai~=0.9.0"}
SPIDER = [f"@spider-rs/spider-rs{platform}@0.0.157" for platform in ("", "-linux-x64-gnu")]


def peer(name, url):
    home = DOWNLOADS / name
    if name == "spider":
        install = [["npm", "install", "--silent", "--prefix", home, *SPIDER]]
        command = ["env", f"NODE_PATH={home / 'node_modules'}", "node", PEERS / "with_spider.js", url]
    else:
        install = [[sys.executable, "-m", "venv", home], [home / "bin/pip", "install", "-qq", REQUIREMENTS[name]]]
        command = [home / "bin/python", PEERS / f"with_{name}.py", url]
    if not (home / "installed").exists():
        for step in install:
            subprocess.run(step, check=True)
        (home / "installed").touch()
    return command


def race(rounds, site="java", *peers):
    """[SITE [PEER ...]]"""
    with served(site) as url:
        commands = {"graph_crawler": ours(url), "  multiprocessing": ours(url, mode="multiprocessing")}
        compare(commands | {name: peer(name, url) for name in peers or (*PYTHON_PEERS, "spider")}, rounds)


def latency(rounds, site="postgres"):
    """[SITE]: with 50 ms before each answer, how near the crawl comes to keeping 32 requests in flight."""
    with served(site, 0.05) as slow, served(site) as quick:
        whole, start = compare({"50 ms an answer": ours(slow), "start-up": ours(quick, max_pages=1)}, rounds).values()
    ideal = int(whole.output.split()[0]) * 0.05 / 32
    print(f"ideal {ideal:.2f} s; start-up aside, it took {(whole.seconds - start.seconds) / ideal:.2f} times that")


def start_up(rounds):
    """A whole process that crawls one page."""
    with served("postgres") as url:
        script = "import sys, graph_crawler; print(graph_crawler.crawl(sys.argv[1], max_pages=1))"
        commands = {
            "graph_crawler": [sys.executable, "-c", script, url],
            "  and reading a Node": ours(url, max_pages=1),
        }
        commands |= {name: [*peer(name, url), "one"] for name in PYTHON_PEERS}
        compare(commands, rounds)
