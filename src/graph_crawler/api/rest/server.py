"""The service as one process."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from graph_crawler.application.services.saved_graphs import storage_at
from graph_crawler.domain.errors import ConfigError, GraphCrawlerError, MissingExtra, ServiceError

try:
    import uvicorn
    from fastapi import APIRouter, Depends, FastAPI, Response
    from fastapi.exceptions import RequestValidationError
    from fastapi_offline import FastAPIOffline
    from starlette.exceptions import HTTPException
except ImportError:
    raise MissingExtra("the service", "server") from None

from graph_crawler.api.rest.crawl_routes import add_crawl_routes, add_event_route
from graph_crawler.api.rest.guard import SAFE_HEADERS, refusal, refuse_unknown_parameters, requiring
from graph_crawler.api.rest.question_routes import add_question_routes
from graph_crawler.api.rest.schemas import COMPONENTS
from graph_crawler.application.services.hosting.crawl_host import CrawlHost
from graph_crawler.application.services.hosting.question_desk import QuestionDesk
from graph_crawler.application.services.hosting.settings import HostSettings
from graph_crawler.application.services.storage_factory import create_storage
from graph_crawler.domain.version import __version__
from graph_crawler.infrastructure.event_loop import run_sync
from graph_crawler.infrastructure.persistence.data_folder import DataFolder
from graph_crawler.infrastructure.viewer.html_page import live_page

PREFIX = "/api/v1/crawls"


def create_app(host: CrawlHost, token: str) -> FastAPI:
    desk, page = QuestionDesk(host), live_page()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        host.open()
        yield
        desk.close()

    about = "Crawl websites into graphs, and question them. Every call needs the server's token as a Bearer."
    app = FastAPIOffline(
        redoc_url=None, title="graph-crawler", version=__version__, description=about, lifespan=lifespan
    )
    guarded: dict[str, Any] = {
        "dependencies": [Depends(requiring(token)), Depends(refuse_unknown_parameters)],
        "default_response_class": Response,
        "generate_unique_id_function": lambda route: route.name,
    }
    crawls, questions, events = (
        APIRouter(tags=["crawls"], **guarded),
        APIRouter(tags=["questions"], **guarded),
        APIRouter(),
    )
    add_crawl_routes(crawls, host)
    add_question_routes(questions, desk)
    add_event_route(events, host, token)
    for router in (crawls, questions, events):
        app.include_router(router, prefix=PREFIX)
    for kind in (GraphCrawlerError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, refusal)

    @app.get("/", include_in_schema=False)
    async def show_page() -> Response:
        return Response(page, 200, SAFE_HEADERS, "text/html")

    description = app.openapi()
    description["components"].setdefault("schemas", {}).update(COMPONENTS)
    app.openapi = lambda: description  # type: ignore[method-assign]
    return app


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, host: CrawlHost) -> None:
        super().__init__(config)
        self._host = host

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._host.close()  # first, so that calls that wait for a crawl get their answer
        await super().shutdown(sockets)


def serve(
    settings: HostSettings, address: str, port: int, token: str | None, ready: Callable[[str, str], None]
) -> None:
    """Until Ctrl-C. `ready` gets the page's URL and the token."""
    if token is not None and not (token and token.isascii() and token.isprintable() and " " not in token):
        raise ConfigError("a token must be ASCII letters, digits or signs, with no spaces")
    if settings.database:
        run_sync(_try_database(settings.database))
    folder = DataFolder(settings.data_folder)
    token = token or folder.token()
    host = CrawlHost(settings, folder)
    app = create_app(host, token)
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise ServiceError(f"cannot listen on {address} port {port}: {error}; try another --port") from None
    # No access log, since a WebSocket's token is in its URL. No compression, which would be per listener.
    quiet: dict[str, Any] = {"log_level": "warning", "access_log": False, "ws_per_message_deflate": False}
    config = uvicorn.Config(app, ws_max_size=1024, ws_ping_timeout=None, timeout_graceful_shutdown=2, **quiet)
    with listener:
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(address, f"[{address}]" if ":" in address else address)
        ready(f"http://{shown}:{listener.getsockname()[1]}/", token)
        _Server(config, host).run([listener])


async def _try_database(url: str) -> None:
    storage: Any = create_storage(*storage_at(url, "any"))
    async with storage:
        await storage.exists()
