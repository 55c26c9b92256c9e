from __future__ import annotations

import argparse
import sys
from collections.abc import Collection
from typing import Any

import graph_crawler
from graph_crawler.api.cli import crawl_options, target_options
from graph_crawler.api.cli.arguments import (
    add_fail_on,
    add_limit,
    add_within,
    check_apart,
    find_modules_here,
    new_command,
    read_fail_on,
)
from graph_crawler.api.cli.output import ExitCode, print_json, print_lines
from graph_crawler.domain.value_objects.config import AUDIT_CRAWL


def add_to(commands: Any) -> None:
    audit = new_command(commands, "audit", "find broken links and other faults; exit with 1 on errors", _audit)
    audit.usage = "%(prog)s TARGET [TARGET ...] [options]"
    target_options.add_to(audit, "a saved crawl, or a URL or folder to crawl")
    add_within(audit)
    add_limit(audit, 10)
    add_fail_on(audit, "error (the default), advice, none, or a check's name")
    audit.add_argument("-v", "--verbose", action="store_true", help="list every place")
    audit.add_argument("--ignore", action="append", default=[], metavar="CHECK|PATTERN|CHECK:PATTERN", help="leave out")
    audit.add_argument("--baseline", metavar="FILE", help="leave out the problems that it lists")
    audit.add_argument("--update-baseline", action="store_true", help="write all that is found to the baseline")
    audit.add_argument("--check", action="append", default=[], metavar="module:name", help="a check of your own")
    audit.add_argument("--format", choices=("text", "json", "github", "junit"), default="text", help="of stdout")
    audit.add_argument("--junit", metavar="FILE", help="also write JUnit XML there")
    crawl_options.add_to(audit, on_by_default=AUDIT_CRAWL)


def _audit(arguments: argparse.Namespace) -> int:
    from graph_crawler.api.cli import audit_formats
    from graph_crawler.application.use_cases.audit.auditor import Auditor
    from graph_crawler.infrastructure.output_file import replacing

    checks = _own_checks(arguments.check)
    fail_on = read_fail_on(arguments, ["error", "advice", *Auditor(checks).checks], ["error"])
    given = {name: getattr(arguments, name) for name in ("ignore", "baseline", "update_baseline", "within", "name")}
    targets, options = target_options.read(arguments)
    check_apart(arguments.junit, *map(str, targets))
    result = graph_crawler.audit(targets, checks=checks, **given, **options)
    failing = result.failing(fail_on)
    if arguments.junit:
        with replacing(arguments.junit, overwrite=True) as draft:
            draft.write_text(audit_formats.as_junit(result, failing), "utf-8")
    if arguments.json or arguments.format == "json":
        from msgspec.structs import asdict

        print_json({"passed": result.is_complete and not failing} | asdict(result))
    elif arguments.format == "junit":
        sys.stdout.buffer.write(audit_formats.as_junit(result, failing).encode())
    elif arguments.format == "github":
        print_lines(audit_formats.as_github(result, failing))
    else:
        print_lines(audit_formats.as_text(result, failing, arguments.limit, arguments.verbose))
    return ExitCode.FINDINGS if failing else ExitCode.DONE if result.is_complete else ExitCode.FAILED


def _own_checks(names: Collection[str]) -> list[Any]:
    from pkgutil import resolve_name

    from graph_crawler.domain.errors import ConfigError, describe

    checks = []
    for name in names:
        find_modules_here()
        try:
            checks.append(resolve_name(name))
        except Exception as error:
            raise ConfigError(f"the check {name!r} cannot be loaded: {describe(error)}") from error
    return checks
