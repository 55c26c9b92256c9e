"""What the commands on a saved crawl share."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

import graph_crawler
from graph_crawler.api.cli.arguments import Run, add_within, new_command

if TYPE_CHECKING:
    from graph_crawler.domain.entities.graph import Graph

SAVED = "a .db or .json file, or a postgresql:// or mongodb:// URL"


def add_command(commands: Any, name: str, about: str, run: Run) -> argparse.ArgumentParser:
    parser = new_command(commands, name, about, run)
    parser.add_argument("file", metavar="FILE", help=SAVED)
    add_within(parser)
    return parser


def open_crawl(arguments: argparse.Namespace) -> Graph:
    return graph_crawler.load(arguments.file, name=arguments.name)
