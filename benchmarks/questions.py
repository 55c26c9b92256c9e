"""The commands on a saved crawl."""

import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.generated_site import GeneratedSite
from benchmarks.real_sites import served, site_folder
from benchmarks.timing import cli, compare, time_once
from graph_crawler import load, pagerank
from tests.support.browsing import browser_tab

FORMATS = ("csv", "jsonl", "parquet", "graphml", "gexf", "dot", "xml")


def commands(saved, other, page, query):
    asked = {
        "info": cli("info", saved),
        "explain": cli("explain", saved, page),
        "rank": cli("rank", saved),
        "rank --buried": cli("rank", saved, "--buried"),
        "what-if": cli("what-if", saved, "--remove", page),
        "search": cli("search", saved, query),
        "audit": cli("audit", saved, "--fail-on", "none"),
        "diff": cli("diff", saved, other),
        "report": cli("report", saved, "-o", Path(saved).with_suffix(".html")),
        "export csv links": cli("export", saved, "out.csv", "--table", "links"),
    }
    return asked | {f"export {suffix}": cli("export", saved, f"out.{suffix}") for suffix in FORMATS}


def questions(rounds, site="java"):
    """[SITE]: each command from a SQLite file. The diff is with a crawl in which every page's footer has changed."""
    with tempfile.TemporaryDirectory() as folder:
        saved, later, copy = Path(folder, "site.db"), Path(folder, "later.db"), Path(folder, "copy")
        with served(site) as url:
            time_once(cli("crawl", url, "-o", saved, "--check-assets", "--check-fragments", "--no-progress"))
        shutil.copytree(site_folder(site), copy, symlinks=True)
        page = list(pagerank(load(saved), content_only=True))[10].split("/", 3)[3]
        (copy / page).unlink()
        for file in copy.rglob("*.html"):
            file.write_bytes(file.read_bytes().replace(b"</body>", b"<p>Built on 2 January 2027</body>"))
        time_once(cli("crawl", copy, "-o", later, "--check-assets", "--check-fragments", "--no-progress"))
        compare(commands(saved, later, page, "read a file line by line"), rounds, quiet=True)
        _time_opening(saved.with_suffix(".html"), rounds)


def _time_opening(report, rounds):
    """With no GPU, so WebGL is drawn in software."""
    with browser_tab(shutil.which("chromium")) as tab:
        for _ in range(rounds):
            tab.goto("about:blank")
            began = time.perf_counter()
            tab.goto(report.as_uri())
            tab.wait_for_selector("[data-drawn]")
            tab.screenshot(clip={"x": 0, "y": 0, "width": 9, "height": 9})  # it waits for the frame
            usable = time.perf_counter() - began
            tab.wait_for_selector("[data-drawn=all]")
            print(
                f"the report opens in {usable:.2f} s, and has its last link after {time.perf_counter() - began:.2f} s"
            )


def audit(rounds, site="python"):
    """[SITE]: auditing its folder, crawl included."""
    compare({"audit": cli("audit", site_folder(site), "--fail-on", "none", "--no-progress")}, rounds, quiet=True)


def questions_at_scale(rounds, pages=1_000_000, *names):
    """[PAGES [COMMAND ...]]: one round on a generated site. The diff is with the site one page larger."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("site.db", "later.db")]
        for more, file in enumerate(files):
            with GeneratedSite(int(pages), extra_page=bool(more)) as site:
                time_once(
                    cli("crawl", site.urls[0], "-o", file, "--max-pages", "none", "--per-host", "32", "--no-progress")
                )
        for name, command in commands(*files, "item-77.html", "item 4242").items():
            if not names or name in names:
                run = time_once(command)
                print(f"{name:24}{run.seconds:8.1f} s{run.megabytes:7.0f} MB", flush=True)
