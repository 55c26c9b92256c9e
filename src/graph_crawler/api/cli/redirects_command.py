from __future__ import annotations

import argparse
import sys
from collections import Counter
from typing import Any

import graph_crawler
from graph_crawler.api.cli import crawl_options
from graph_crawler.api.cli.arguments import add_fail_on, new_command, read_fail_on
from graph_crawler.api.cli.output import ExitCode, answer, columns

_FAULTS = ["wrong-target", "temporary", "chain", "loop", "broken"]
_CSV_FIELDS = ("line", "url", "expected", "verdict", "final_url", "detail")


def add_to(commands: Any) -> None:
    redirects = new_command(
        commands, "redirects", "check that a list of old URLs lead where they should", _redirects, is_named=False
    )
    redirects.usage = "%(prog)s FILE [--site URL] [options]"
    redirects.add_argument("file", metavar="FILE", help="CSV or text: old URLs, with or without the new ones")
    redirects.add_argument("--site", metavar="URL", help="where the file's paths are")
    redirects.add_argument("--csv", action="store_true", help="print the verdicts as CSV")
    add_fail_on(redirects, f"{', '.join(_FAULTS)} (the default is all), or none")
    crawl_options.add_to(redirects, groups=("politeness", "requests"))


def _redirects(arguments: argparse.Namespace) -> int:
    from graph_crawler.infrastructure.exporters.flat_files import write_csv_to

    fail_on = read_fail_on(arguments, _FAULTS, _FAULTS)
    rows = graph_crawler.check_redirects(arguments.file, site=arguments.site, **crawl_options.read(arguments))
    verdicts = Counter(row.verdict for row in rows)
    if arguments.csv:
        write_csv_to(sys.stdout, _CSV_FIELDS, ([getattr(row, name) for name in _CSV_FIELDS] for row in rows))
    else:
        table = columns([[row.line, row.verdict, row.url, row.detail] for row in rows], numbers=1)
        answer(arguments, rows, [*table, "", ", ".join(f"{n:,} {verdict}" for verdict, n in verdicts.most_common())])
    if any(verdict.replace(" ", "-") in fail_on for verdict in verdicts):
        return ExitCode.FINDINGS
    return ExitCode.FAILED if "unchecked" in verdicts else ExitCode.DONE
