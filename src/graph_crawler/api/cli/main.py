"""`graph-crawler`. Commands import what they need when they run, so that --help is instant."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NoReturn

from graph_crawler.api.cli import (
    audit_command,
    crawl_commands,
    diff_command,
    output_commands,
    question_commands,
    redirects_command,
    search_command,
    serve_command,
    worker_command,
)
from graph_crawler.api.cli.output import ExitCode, printable
from graph_crawler.domain.errors import ConfigError, GraphCrawlerError
from graph_crawler.domain.version import __version__

_COMMANDS = (
    crawl_commands,
    audit_command,
    diff_command,
    redirects_command,
    question_commands,
    search_command,
    output_commands,
    serve_command,
    worker_command,
)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)

    def parse_known_args(self, *given: Any, **named: Any) -> Any:
        arguments, unknown = super().parse_known_args(*given, **named)
        if unknown:
            name = unknown[0].partition("=")[0]
            close = get_close_matches(name, self._option_string_actions, 1)
            self.error(f"unexpected {name}" + (f": did you mean {close[0]}?" if close else ""))
        return arguments, unknown

    def error(self, message: str) -> NoReturn:
        raise ConfigError(f"{message} (see {self.prog} --help)")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="graph-crawler",
        description="Crawl a website into a graph of pages and links.",
        epilog="Exit codes: 0 done, 1 findings, 2 wrong usage, 3 could not do the job, 130 interrupted.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMANDS:
        module.add_to(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):  # crawled text may not fit the terminal's encoding
        getattr(stream, "reconfigure", lambda **_: None)(errors="backslashreplace")
    gc.set_threshold(50_000)  # a graph is millions of objects that all live on
    try:
        arguments = build_parser().parse_args(argv)
        code: int = arguments.run(arguments)
        sys.stdout.flush()
    except GraphCrawlerError as error:
        print(f"graph-crawler: {printable(str(error))}", file=sys.stderr)
        return ExitCode.USAGE if isinstance(error, ConfigError) else ExitCode.FAILED
    except KeyboardInterrupt:
        return ExitCode.INTERRUPTED
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitCode.DONE
    return code
