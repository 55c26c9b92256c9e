from __future__ import annotations

from asyncio import Queue
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from graph_crawler.domain.value_objects.page import Page, Visit
from graph_crawler.domain.value_objects.response import FetchResponse

if TYPE_CHECKING:
    from graph_crawler.domain.entities.node import Node


@dataclass(slots=True)
class Job:
    """One node on its way through a crawl. A fetch leaves it with a `visit`, or with a `response` to scan."""

    url: str
    depth: int | None
    page: Page
    node: Node | None = None  # only if one has been made already
    index: int = 0
    cookie_changes: int = 0  # in the whole crawl, before its request
    is_outside: bool = False  # a link to another site, which is only checked
    response: FetchResponse | None = None
    visit: Visit | None = None


class Scanner(Protocol):
    """Where pages are scanned. It is all that differs between crawling in one process and in several."""

    slots: int  # how many calls of `scan_next` may usefully overlap
    backlog: int  # how many pages it needs in hand to keep busy, beyond one for each request

    async def scan_next(self, fetched: Queue[Job]) -> list[Job]:
        """Wait for a job, take as many more as suits, and return them each with its visit."""
