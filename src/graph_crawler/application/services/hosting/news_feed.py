import asyncio
from collections import deque
from collections.abc import AsyncIterator

import msgspec

from graph_crawler.domain.dto.service_dto import CrawlStatus

_TICKS_KEPT = 20


class NewsFeed:
    """A crawl's latest events, held once for all listeners. One who falls behind skips ahead, and is told."""

    def __init__(self, status: CrawlStatus) -> None:
        self._status = status
        self._ticks: deque[tuple[int, int, bytes]] = deque(maxlen=_TICKS_KEPT)  # first event, end, and their JSON
        self._total = 0
        self._changed = asyncio.Event()

    def post(self, events: bytes = b"", count: int = 0) -> None:
        """Tell that the status has changed, and of any events."""
        if count:
            self._ticks.append((self._total, self._total + count, events))
            self._total += count
        self._changed.set()
        self._changed = asyncio.Event()

    def forget(self) -> None:
        self._ticks.clear()

    async def next_change(self) -> None:
        await self._changed.wait()

    async def messages(self) -> AsyncIterator[bytes]:
        """News as JSON, until the crawl has ended."""
        seen = 0
        while True:
            changed = self._changed
            first, end, events = next(
                (tick for tick in self._ticks if tick[0] >= seen), (self._total, self._total, b"[]")
            )
            is_last = self._status.has_ended and end == self._total
            yield msgspec.json.encode({"crawl": self._status, "events": msgspec.Raw(events), "skipped": first - seen})
            if is_last:
                return
            if (seen := end) == self._total:
                await changed.wait()
