from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum, auto
from typing import Any


class EventType(StrEnum):
    """Everything that a crawl announces. docs/events.md lists each one's data."""

    CRAWL_STARTED = auto()
    CRAWL_RESUMED = auto()
    CRAWL_PAUSED = auto()
    CRAWL_UNPAUSED = auto()
    CRAWL_PROGRESS = auto()
    CRAWL_STOPPED = auto()
    CRAWL_COMPLETED = auto()
    CRAWL_FAILED = auto()

    NODE_CREATED = auto()
    URL_QUEUED = auto()
    URL_EXTERNAL = auto()
    URL_EXCLUDED = auto()
    URL_TOO_DEEP = auto()
    TRAP_DETECTED = auto()
    DEPTH_LOWERED = auto()
    SCOPE_EXTENDED = auto()

    NODE_SCAN_STARTED = auto()
    NODE_SCANNED = auto()
    NODE_FETCHED = auto()
    NODE_UNCHANGED = auto()
    NODE_FAILED = auto()
    EDGE_CREATED = auto()
    REDIRECT_FOUND = auto()
    REDIRECT_REVISITED = auto()
    REDIRECT_LOOP = auto()

    REQUEST_SENT = auto()
    RESPONSE_RECEIVED = auto()
    REQUEST_FAILED = auto()
    REQUEST_RETRIED = auto()
    ADDRESS_BLOCKED = auto()

    ROBOTS_LOADED = auto()
    ROBOTS_UNAVAILABLE = auto()
    ROBOTS_BLOCKED = auto()
    RATE_LIMIT_WAIT = auto()
    HOST_THROTTLED = auto()
    HOST_RESTED = auto()
    HOST_RECOVERED = auto()
    HOST_ABANDONED = auto()
    PROXY_RESTED = auto()
    CACHE_HIT = auto()
    CACHE_MISS = auto()
    CACHE_STORED = auto()
    CACHE_REVALIDATED = auto()

    SITEMAP_READ = auto()
    SITEMAP_FAILED = auto()
    PAGE_RENDERED = auto()
    BROWSER_CRASHED = auto()

    PLUGIN_FAILED = auto()
    MIDDLEWARE_FAILED = auto()

    WORKER_STARTED = auto()
    WORKER_LOST = auto()
    BATCH_SENT = auto()
    BATCH_LOST = auto()

    BATCH_SAVED = auto()
    GRAPH_SAVED = auto()
    STORAGE_FAILED = auto()


@dataclass(slots=True)
class CrawlerEvent:
    event_type: EventType
    data: dict[str, Any] = field(default_factory=dict)
    timestamp: datetime = field(default_factory=lambda: datetime.now(UTC))
