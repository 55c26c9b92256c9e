import argparse
from typing import Any

import graph_crawler
from graph_crawler.api.cli.arguments import find_modules_here
from graph_crawler.api.cli.output import ExitCode
from graph_crawler.domain.errors import ConfigError


def add_to(commands: Any) -> None:
    about = "fetch and scan for crawls in celery mode"
    worker = commands.add_parser("worker", help=about, description=f"{about.capitalize()}.")
    worker.add_argument("--broker", required=True, metavar="URL", help="such as redis://localhost:6379/0")
    worker.add_argument(
        "--allow",
        "--plugin",
        action="append",
        default=[],
        metavar="NAME|module:Name",
        help="a plugin, node class or factory, parser or hash strategy that crawls may use",
    )
    worker.add_argument("--concurrency", type=int, default=64, metavar="N", help="requests at once (default: 64)")
    worker.add_argument("--processes", type=int, metavar="N", help="that scan for each crawl (default: one a core)")
    worker.set_defaults(run=_work)


def _work(arguments: argparse.Namespace) -> int:
    if arguments.concurrency < 1 or (arguments.processes is not None and arguments.processes < 1):
        raise ConfigError("--concurrency and --processes must be at least 1")
    if arguments.allow:
        find_modules_here()
    graph_crawler.run_worker(arguments.broker, arguments.allow, arguments.concurrency, arguments.processes)
    return ExitCode.DONE
