"""crawl, resume and info."""

from __future__ import annotations

import argparse
import re
import shlex
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import graph_crawler
from graph_crawler.api.cli import crawl_options, target_options
from graph_crawler.api.cli.arguments import new_command
from graph_crawler.api.cli.output import ExitCode, print_json, print_lines
from graph_crawler.api.cli.saved_crawl import SAVED, open_crawl
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects.option_checks import layered

if TYPE_CHECKING:
    from graph_crawler.domain.entities.graph import Graph

_UNLESS_GIVEN: dict[str, Any] = {"action": "store_true", "default": argparse.SUPPRESS}  # so a config file may set it


def add_to(commands: Any) -> None:
    crawl = new_command(commands, "crawl", "crawl a site and save its graph", _crawl)
    crawl.usage = "%(prog)s TARGET [TARGET ...] [-o FILE] [options]"
    target_options.add_to(crawl, "a URL, a bare host, or a folder of built HTML")
    crawl.add_argument("-o", "--output", metavar="FILE", help=f"{SAVED} (default: a new .db file)")
    crawl.add_argument("--overwrite", **_UNLESS_GIVEN, help="replace the crawl that is saved there")
    crawl.add_argument("--resume", **_UNLESS_GIVEN, help="continue the crawl that is saved there, if any")
    crawl.add_argument("--storage", metavar="NAME", default=argparse.SUPPRESS, help="a storage, in place of -o")
    crawl.add_argument("--storage-config", **crawl_options.SETTINGS, default=argparse.SUPPRESS, help="its settings")
    crawl_options.add_to(crawl)

    resume = new_command(commands, "resume", "continue a crawl that was stopped, killed or limited", _resume)
    resume.usage = "%(prog)s FILE [options]"
    resume.add_argument("file", metavar="FILE", help=SAVED)
    crawl_options.add_to(resume)

    info = new_command(commands, "info", "describe a saved crawl, even while it is being written", _info)
    info.add_argument("file", metavar="FILE", help=SAVED)


def _crawl(arguments: argparse.Namespace) -> int:
    targets, options = target_options.read(arguments)
    if "storage" in options and arguments.output:
        raise ConfigError("-o and --storage both say where to save: choose one")
    if "storage" in options or "storage_config" in options:
        return _report(graph_crawler.crawl(targets, **options), None, arguments)
    if options.get("resume") and not arguments.output:
        raise ConfigError("--resume needs -o FILE, to know which crawl to continue")
    return _crawl_to(arguments.output or _new_file_name(targets), targets, options, arguments)


def _resume(arguments: argparse.Namespace) -> int:
    from graph_crawler.application.services.stored_crawl import restored_options

    options = crawl_options.read(arguments)
    info = open_crawl(arguments).info
    if not info.targets:
        raise ConfigError("that graph was not made by one crawl, so there is nothing to resume")
    return _crawl_to(
        arguments.file, info.targets, layered(restored_options(info), options) | {"resume": True}, arguments
    )


def _info(arguments: argparse.Namespace) -> int:
    _report(open_crawl(arguments), arguments.file, arguments)
    return ExitCode.DONE


def _crawl_to(location: str, targets: list[str], options: dict[str, Any], arguments: argparse.Namespace) -> int:
    from graph_crawler.application.services.saved_graphs import storage_at

    options["storage"], options["storage_config"] = storage_at(location, arguments.name)
    return _report(graph_crawler.crawl(targets, **options), location, arguments)


def _report(graph: Graph, location: str | None, arguments: argparse.Namespace) -> int:
    from graph_crawler.api.cli import summary
    from graph_crawler.domain.urls import without_secrets

    location = location and without_secrets(location)
    if not graph.stats.pages and graph.stop_reason:  # it was interrupted before there was anything to save
        location = None
    if arguments.json:
        print_json({"saved_to": location} | summary.as_data(graph))
    else:
        words = [location, *(["--name", arguments.name] if arguments.name else [])] if location else []
        print_lines(summary.as_lines(graph, shlex.join(words)))
    return ExitCode.INTERRUPTED if graph.stop_reason == "interrupted" else ExitCode.DONE


def _new_file_name(targets: list[str]) -> str:
    from graph_crawler.application.services.targets import read_targets
    from graph_crawler.domain.urls import authority_of

    start = read_targets(targets, None)
    site = start.folder.root.name if start.folder else authority_of(start.urls[0])
    stem = re.sub(r"[^\w.-]+", "-", f"{site}-{datetime.now():%Y%m%d-%H%M%S}").lstrip("-.")
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.db" for number in count(1))
    return next(name for name in names if not Path(name).exists())
