from datetime import datetime
from typing import Any

from msgspec import Struct

from graph_crawler.domain.value_objects.outcome import StopReason


class CrawlInfo(Struct, omit_defaults=True):
    """How a graph was made. It never holds a secret."""

    start_urls: list[str] = []
    targets: list[str] = []  # as `crawl` takes them: URLs, or a folder's absolute path
    stop_reason: StopReason | None = None  # None while the crawl runs, or if it was killed
    started_at: datetime | None = None
    seconds: float = 0.0
    options: dict[str, Any] = {}  # those given that are plain data
    needs: list[str] = []  # names of those given that are secrets or objects
    scan_fingerprint: str | None = None  # equal only where the same HTML gives the same node
    unwelcomed: list[int] = []  # nodes that ON_NODE_CREATED has yet to see
