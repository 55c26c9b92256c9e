"""Flags that several commands have."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graph_crawler.domain.errors import ConfigError, unknown_name
from graph_crawler.domain.paths import typed_path

if TYPE_CHECKING:
    pass

Run = Callable[[argparse.Namespace], int]


def new_command(commands: Any, name: str, about: str, run: Run, is_named: bool = True) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=about, description=f"{about[0].upper()}{about[1:]}."
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    if is_named:
        parser.add_argument("--name", help="the crawl's name in a database")
    parser.set_defaults(run=run)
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


def find_modules_here() -> None:
    """So that a flag can name the user's own module, as `python -m` would find it."""
    sys.path.append(str(Path.cwd()))


def check_apart(output: str | None, *inputs: str) -> None:
    if output and typed_path(output).resolve() in [typed_path(path).resolve() for path in inputs]:
        raise ConfigError(f"{output} is the crawl itself: choose another name")
