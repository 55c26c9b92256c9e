"""export and report."""

import argparse
from pathlib import Path
from typing import Any

import graph_crawler
from graph_crawler.api.cli.arguments import check_apart
from graph_crawler.api.cli.output import ExitCode, answer
from graph_crawler.api.cli.saved_crawl import add_command, open_crawl
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects.export_formats import SUFFIXES


def add_to(commands: Any) -> None:
    export = add_command(commands, "export", "write a crawl as a table, a graph file, a sitemap or Markdown", _export)
    export.add_argument("path", nargs="?", metavar="OUTPUT", help="a file, whose suffix picks the format, or a folder")
    export.add_argument("-o", "--output", metavar="OUTPUT", help="the same")
    export.add_argument("--format", choices=SUFFIXES, help="in place of the suffix's")
    export.add_argument("--table", choices=("nodes", "links"), default="nodes", help="what a table's rows are")
    export.add_argument("--chunk-size", type=int, metavar="N", help="cut Markdown into JSON Lines of N characters")
    export.add_argument("--overwrite", action="store_true", help="replace what is there")

    report = add_command(commands, "report", "write one HTML file with findings, charts and a map of the site", _report)
    report.add_argument("-o", "--output", metavar="FILE", help="(default: the crawl's name with .html)")
    report.add_argument("--overwrite", action="store_true", help="replace a file that is no earlier report")


def _export(arguments: argparse.Namespace) -> int:
    if "-" in (arguments.path, arguments.output) or (arguments.path is None) == (arguments.output is None):
        raise ConfigError("name one file to write, as in: graph-crawler export site.db -o pages.csv")
    path = arguments.path or arguments.output
    check_apart(path, arguments.file)
    given = {name: getattr(arguments, name) for name in ("format", "table", "within", "overwrite", "chunk_size")}
    graph_crawler.export(open_crawl(arguments), path, **given)
    answer(arguments, {"saved_to": path}, [f"Wrote {path}"])
    return ExitCode.DONE


def _report(arguments: argparse.Namespace) -> int:
    graph = open_crawl(arguments)
    usual = "report.html" if "://" in arguments.file else str(Path(arguments.file).with_suffix(".html"))
    path = arguments.output or usual
    check_apart(path, arguments.file)
    graph_crawler.report(graph, path, within=arguments.within, overwrite=arguments.overwrite)
    answer(arguments, {"saved_to": path}, [f"Wrote {path}: open it in a browser"])
    return ExitCode.DONE
