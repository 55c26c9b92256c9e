"""What the commands on a saved crawl share."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

import graph_crawler
from graph_crawler.domain.errors import unknown_name

if TYPE_CHECKING:
    from graph_crawler.domain.entities.graph import Graph

SAVED = "a .db or .json file, or a postgresql:// or mongodb:// URL"
Run = Callable[[argparse.Namespace], int]


def new_command(commands: Any, name: str, about: str, run: Run) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=about, description=f"{about[0].upper()}{about[1:]}."
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--name", help="the crawl's name in a database")
    parser.set_defaults(run=run)
    return parser


def add_command(commands: Any, name: str, about: str, run: Run) -> argparse.ArgumentParser:
    parser = new_command(commands, name, about, run)
    parser.add_argument("file", metavar="FILE", help=SAVED)
    add_within(parser)
    return parser


def add_within(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--within", metavar="PATTERN", help="show only URLs in which this regular expression is found")


def add_limit(parser: argparse.ArgumentParser, default: int) -> None:
    def limit(text: str) -> int | None:
        if text.lower() not in ("all", "none") and not (text.isdecimal() and int(text)):
            raise argparse.ArgumentTypeError("give a whole number above 0, or 'all'")
        return int(text) if text.isdecimal() else None

    about = f"the longest list to show, or 'all' (default: {default})"
    parser.add_argument("--limit", "--top", type=limit, default=default, metavar="N", help=about)


def add_fail_on(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument(
        "--fail-on", type=lambda text: text.split(","), action="extend", metavar="KIND", help=f"exit with 1 on: {about}"
    )


def read_fail_on(arguments: argparse.Namespace, known: Collection[str], default: list[str]) -> list[str]:
    kinds = [kind.strip().lower() for kind in arguments.fail_on or default]
    for kind in set(kinds) - {*known, "none"}:
        raise unknown_name("--fail-on", kind, [*known, "none"])
    return kinds


def open_crawl(arguments: argparse.Namespace) -> Graph:
    return graph_crawler.load(arguments.file, name=arguments.name)
