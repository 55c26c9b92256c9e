import asyncio
import pickle
from collections.abc import Callable
from typing import Any

from graph_crawler.application.services.hosting.crawl_worker import GO_ON, STOP, CrawlWorker, Tick
from graph_crawler.application.services.hosting.news_feed import NewsFeed
from graph_crawler.application.services.hosting.requests import MOST
from graph_crawler.application.services.hosting.settings import HostSettings
from graph_crawler.domain.dto.service_dto import CrawlState, CrawlStatus, ErrorBody
from graph_crawler.domain.errors import ServiceError, StorageError
from graph_crawler.domain.value_objects.outcome import StopReason
from graph_crawler.infrastructure.child_process import ChildLost, ChildProcess

_SILENT_SECONDS = 120.0  # after which a crawl's process counts as hung
_TICKS_BETWEEN_SAVES = 4  # of the status, so that its counts outlive a killed server
_GRACE_SECONDS = 15.0  # to save and end, once told to


class HostedCrawl:
    """One crawl of a service. Pausing ends its process, and resuming continues from its storage."""

    def __init__(self, status: CrawlStatus, secrets: dict[str, Any]) -> None:
        self.status = status
        self.secrets = secrets  # in memory only
        self.feed = NewsFeed(status)
        self.task: asyncio.Task[None] | None = None
        self.is_leaving = False  # it is being deleted
        self.revision = 0  # rises whenever its storage may have changed
        self._order: CrawlState | None = None
        self._ordered_at = 0.0

    @property
    def is_halting(self) -> bool:
        return self._order is not None

    async def halt(self, state: CrawlState) -> None:
        """End its process, and leave it in this state unless it was done anyway."""
        if self.task:
            self._order, self._ordered_at = (
                state,
                self._ordered_at if self._order else asyncio.get_running_loop().time(),
            )
            await asyncio.wait([self.task])

    async def run(self, settings: HostSettings, changed: "Callable[[HostedCrawl], None]") -> None:
        status = self.status
        status.error = status.stop_reason = None
        try:
            await self._follow(settings, changed)
        except (ChildLost, OSError, StorageError) as error:
            if not self._order:
                status.error = ErrorBody(ServiceError.__name__, f"the crawl's process was lost: {error}")
        if status.error:
            status.state = CrawlState.FAILED
        else:
            is_done = status.stop_reason not in (None, StopReason.STOPPED)
            status.state = CrawlState.COMPLETED if is_done else self._order or CrawlState.STOPPED
        if not status.has_ended:
            status.stop_reason = None
        self.task = self._order = None
        self.revision += 1
        changed(self)

    async def _follow(self, settings: HostSettings, changed: "Callable[[HostedCrawl], None]") -> None:
        storage, storage_config = settings.storage_of(self.status)
        options: dict[str, Any] = (
            self.status.options | self.secrets | {"storage": storage, "storage_config": storage_config}
        )
        options["timeout"] = options.get("timeout") or MOST["timeout"]
        options |= {"resume": True, "public_only": not settings.allow_private}
        targets, now = options.pop("url", self.status.urls), asyncio.get_running_loop().time
        request, deadline = pickle.dumps((targets, options)), now() + options["timeout"]
        child = ChildProcess(CrawlWorker, "spawn")
        try:
            await child.connect()
            while True:
                left = (self._ordered_at if self._order else deadline) + _GRACE_SECONDS - now()
                tick: Tick = pickle.loads(await child.ask([request], min(max(left, 0.01), _SILENT_SECONDS)))
                for name, value in tick.changes.items():
                    setattr(self.status, name, value)
                self.revision += 1
                self.feed.post(tick.events, tick.event_count)
                if tick.has_ended:
                    return
                if self.revision % _TICKS_BETWEEN_SAVES == 0:
                    changed(self)
                request = STOP if self._order else GO_ON
        finally:
            child.kill()
