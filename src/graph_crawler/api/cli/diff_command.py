from __future__ import annotations

import argparse
from typing import Any

import graph_crawler
from graph_crawler.api.cli.arguments import add_fail_on, add_limit, add_within, new_command, read_fail_on
from graph_crawler.api.cli.output import ExitCode, Paths, answer
from graph_crawler.api.cli.saved_crawl import SAVED


def add_to(commands: Any) -> None:
    diff = new_command(commands, "diff", "what changed between two crawls, and what that broke", _diff)
    diff.add_argument("old", metavar="OLD", help=f"{SAVED}; or a URL or folder to crawl")
    diff.add_argument("new", metavar="NEW", help="likewise")
    diff.add_argument("--old-name", help="the old crawl's name in a database, where --name is the new one's")
    diff.add_argument("--base-url", metavar="URL", help="the public address of what is crawled here")
    diff.add_argument("--strategy", help="what counts as a changed page: hash or metadata")
    add_within(diff)
    add_limit(diff, 10)
    add_fail_on(diff, "broken, cut-off, removed, moved, added, changed, links or any")


def _diff(arguments: argparse.Namespace) -> int:
    from graph_crawler.api.cli.diff_text import as_text
    from graph_crawler.application.services.comparable_crawls import comparable_crawls
    from graph_crawler.application.use_cases.diff.changes import KINDS

    fail_on = set(read_fail_on(arguments, [*KINDS, "any"], ["none"])) - {"none"}
    old, new = comparable_crawls(
        [(arguments.old, arguments.old_name), (arguments.new, arguments.name)], arguments.base_url
    )
    result = graph_crawler.diff(old, new, strategy=arguments.strategy, within=arguments.within)
    answer(arguments, result, as_text(result, Paths(old, new), arguments.limit))
    if result.kinds() & (set(KINDS) if "any" in fail_on else fail_on):
        return ExitCode.FINDINGS
    return ExitCode.FAILED if fail_on and not result.is_complete else ExitCode.DONE
