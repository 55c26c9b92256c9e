from __future__ import annotations

import json
import re
from argparse import Namespace
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

from graph_crawler.domain.wording import count as count

if TYPE_CHECKING:
    from graph_crawler.domain.entities.graph import Graph

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class ExitCode(IntEnum):
    DONE = 0
    FINDINGS = 1
    USAGE = 2
    FAILED = 3
    INTERRUPTED = 130


def printable(text: str) -> str:
    """One line in which crawled text cannot steer the terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def print_lines(lines: Iterable[str]) -> None:
    print("\n".join(map(printable, lines)))


def print_json(value: object) -> None:
    from msgspec import to_builtins

    print(json.dumps(to_builtins(value, enc_hook=str), indent=2))


def answer(arguments: Namespace, data: object, lines: Iterable[str]) -> None:
    print_json(data) if arguments.json else print_lines(lines)


class Paths:
    """Shortens the URLs of a crawl's own site."""

    def __init__(self, *graphs: Graph) -> None:
        self._roots = [graph.root_url for graph in graphs]

    def __call__(self, url: str) -> str:
        from graph_crawler.domain.urls import path_under

        return f"{min((path_under(root, url) for root in self._roots), key=len):.200}"


def first_of(items: list[str], limit: int | None) -> list[str]:
    return items if limit is None or len(items) <= limit else [*items[:limit], f"and {len(items) - limit:,} more"]


def columns(rows: Sequence[Sequence[object]], limit: int | None = None, numbers: int = 0) -> list[str]:
    """Indented and aligned: the first `numbers` columns to the right."""
    cells = [
        [f"{cell:,}" if isinstance(cell, int) else "-" if cell is None else str(cell) for cell in row]
        for row in rows[:limit]
    ]
    widths = [min(max(map(len, column)), 60) for column in zip(*cells, strict=True)]
    lines = [
        "  ".join((cell.rjust if at < numbers else cell.ljust)(widths[at]) for at, cell in enumerate(row))
        for row in cells
    ]
    return [f"  {line}".rstrip() for line in first_of(lines + [""] * (len(rows) - len(cells)), limit)]
