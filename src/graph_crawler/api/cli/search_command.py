"""`graph-crawler search`."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING, Any

from graph_crawler.api.cli.arguments import add_limit
from graph_crawler.api.cli.output import ExitCode, count, print_json, print_lines, printable
from graph_crawler.api.cli.saved_crawl import add_command, open_crawl

if TYPE_CHECKING:
    from graph_crawler.application.use_cases.search.results import SearchResults


def add_to(commands: Any) -> None:
    parser = add_command(commands, "search", "find pages by meaning or by full text", _run)
    parser.add_argument("query", nargs="+", metavar="QUERY", help="a question or some words")
    add_limit(parser, 10)
    parser.add_argument("--model", metavar="NAME|FOLDER", help="where the crawl's model is now, if it has moved")


def _run(arguments: argparse.Namespace) -> int:
    from dataclasses import asdict

    from graph_crawler.application.services.search import search

    query = " ".join(arguments.query)
    found = search(open_crawl(arguments), query, limit=arguments.limit, within=arguments.within, model=arguments.model)
    if arguments.json:
        about = {name: getattr(found, name) for name in ("method", "pages", "by_meaning", "note")}
        print_json({"query": query, **about, "results": list(map(asdict, found))})
    else:
        print_lines(_lines(found))
    if found.note:
        print(f"graph-crawler: vectors were left unused: {printable(found.note)}", file=sys.stderr)
    return ExitCode.DONE


def _lines(found: SearchResults) -> list[str]:
    way = {
        "meaning": "by meaning",
        "mixed": f"{found.by_meaning:,} by meaning and the rest by full text",
        "text": "by full text" + ("" if found.note else " (crawl with --vectors to search by meaning)"),
    }[found.method]
    lines = [f"Searched {count(found.pages, 'page')}, {way}." + ("" if found else " Nothing matches.")]
    for rank, result in enumerate(found, 1):
        details = [result.url if result.title else "", result.snippet]
        lines += ["", f"{rank:2}. {result.title or result.url}  ({result.score:.2f})"]
        lines += [f"    {detail}" for detail in details if detail]
    return lines
