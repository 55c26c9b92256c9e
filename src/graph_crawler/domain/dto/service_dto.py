"""What the service and its client say to each other."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from msgspec import Struct


class CrawlState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    COMPLETED = "completed"  # by itself, which may be at a limit
    STOPPED = "stopped"
    FAILED = "failed"


class ErrorBody(Struct):
    error: str  # the name of one of the library's exceptions
    message: str


class CrawlStatus(Struct):
    id: str
    urls: list[str]
    options: dict[str, Any]  # but for secrets
    credentials: list[str]  # the names of those
    created_at: datetime
    storage: str = "sqlite"  # the kind that holds its graph
    state: CrawlState = CrawlState.QUEUED
    needs_credentials: bool = False  # again, as the server has restarted
    pages: int = 0
    waiting: int = 0
    broken: int = 0
    seconds: float = 0.0
    stop_reason: str | None = None
    error: ErrorBody | None = None

    @property
    def is_active(self) -> bool:
        return self.state in (CrawlState.QUEUED, CrawlState.RUNNING)

    @property
    def has_ended(self) -> bool:
        return not self.is_active and self.state is not CrawlState.PAUSED


class News(Struct):
    """One WebSocket message."""

    crawl: CrawlStatus
    events: list[dict[str, Any]]  # each has event_type, data and timestamp
    skipped: int  # events before these that the listener was too slow or too late for


class Rows(Struct):
    total: int
    offset: int
    items: list[dict[str, Any]]


class CrawlList(Struct):
    total: int
    offset: int
    items: list[CrawlStatus]
