"""What a crawl reads beyond its links: a folder's files, and the sites whose sitemaps it wants."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from graph_crawler.application.services.targets import Start
from graph_crawler.domain import urls
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.interfaces.driver import IDriver
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.domain.value_objects.outcome import Outcome
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.domain.value_objects.response import FetchResponse

if TYPE_CHECKING:
    from graph_crawler.infrastructure.transport.folder import Folder


def folder_reader(folder: Folder, driver: IDriver) -> Callable[[str, Request], Awaitable[FetchResponse | None]]:
    render = getattr(driver, "render", None)

    async def read(url: str, request: Request) -> FetchResponse | None:
        file = folder.read(url, request)
        return await render(file, request) if file and render else file

    return read


def landed_sites(graph: Graph) -> list[str]:
    table = graph.table
    landed = (
        url
        for url, depth, outcome in zip(table.urls, table.depths, table.outcomes, strict=True)
        if not depth and outcome is Outcome.FETCHED
    )
    return list({urls.origin_of(url): url for url in sorted(landed, reverse=True)}.values())


def unlinked_files(start: Start, graph: Graph, config: CrawlerConfig) -> list[str]:
    """Behind max_depth, a file that seems unlinked may not be."""
    table = graph.table
    if start.folder is None or not config.follow_links or Outcome.TOO_DEEP in table.outcomes:
        return []
    return start.folder.unreached(
        url
        for url, outcome in zip(table.urls, table.outcomes, strict=True)
        if outcome not in (Outcome.REDIRECT, Outcome.TRAP)
    )
