import argparse
import os
from typing import Any
from urllib.parse import quote

from graph_crawler.api.cli.output import ExitCode
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.paths import typed_path


def add_to(commands: Any) -> None:
    about = "run the REST service and its live page"
    serve = commands.add_parser("serve", help=about, description="Run the REST service and its live page.")
    serve.add_argument("--port", type=int, default=8000, metavar="N", help="0 takes any free one (default: 8000)")
    serve.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="to listen on (default: 127.0.0.1)")
    serve.add_argument(
        "--token",
        default=os.environ.get("GRAPH_CRAWLER_TOKEN") or None,
        help="or GRAPH_CRAWLER_TOKEN (default: made once)",
    )
    serve.add_argument("--allow-private", action="store_true", help="let callers crawl localhost and private networks")
    serve.add_argument(
        "--data", "--data-dir", default="graph-crawler-data", metavar="FOLDER", help="(default: %(default)s)"
    )
    serve.add_argument("--database", metavar="URL", help="keep graphs in PostgreSQL or MongoDB, not in that folder")
    serve.add_argument("--max-crawls", type=int, default=2, metavar="N", help="at once; more are queued (default: 2)")
    serve.add_argument(
        "--max-pages", type=int, default=1_000_000, metavar="N", help="in one crawl (default: a million)"
    )
    serve.set_defaults(run=_serve)


def _serve(arguments: argparse.Namespace) -> int:
    from graph_crawler.api.rest.server import serve
    from graph_crawler.application.services.hosting.settings import HostSettings

    if min(arguments.max_crawls, arguments.max_pages) < 1:
        raise ConfigError("--max-crawls and --max-pages must be at least 1")
    folder = typed_path(arguments.data).resolve()
    settings = HostSettings(
        folder, arguments.database, arguments.allow_private, arguments.max_crawls, arguments.max_pages
    )

    def ready(url: str, token: str) -> None:
        print(f"Open {url}#token={quote(token, safe='')}\nAPI: {url}docs\nData: {folder}", flush=True)

    serve(settings, arguments.host, arguments.port, arguments.token, ready)
    return ExitCode.DONE
