import asyncio
import secrets
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from graph_crawler.application.services.hosting.hosted_crawl import HostedCrawl
from graph_crawler.application.services.hosting.requests import read_request, read_resume
from graph_crawler.application.services.hosting.settings import HostSettings
from graph_crawler.application.services.storage_factory import create_storage
from graph_crawler.domain.dto.service_dto import CrawlState, CrawlStatus
from graph_crawler.domain.errors import ConfigError, UnknownCrawl, WrongState
from graph_crawler.domain.value_objects.outcome import StopReason
from graph_crawler.infrastructure.persistence.data_folder import DataFolder

MOST_QUEUED = 1000
_FINAL = (CrawlState.COMPLETED, CrawlState.STOPPED)  # one that failed may be resumed
_NEWS_SECONDS = 30  # for which a crawl's last events are kept


class CrawlHost:
    """A service's crawls: it queues them, runs a few at once, and takes them up again after a restart."""

    def __init__(self, settings: HostSettings, folder: DataFolder) -> None:
        self.settings = settings
        self._folder = folder
        self._crawls = {status.id: HostedCrawl(status, {}) for status in folder.read_all()}
        self._is_open = False

    def open(self) -> None:
        for crawl in self._crawls.values():
            status = crawl.status
            status.needs_credentials = bool(status.credentials) and status.state not in _FINAL
            if status.is_active:
                status.state = CrawlState.PAUSED
                with suppress(ConfigError, WrongState):  # it stays paused, and a resume will say why
                    self.resume(status.id, {})
        self._is_open = True
        self._fill_slots()

    async def close(self) -> None:
        self._is_open = False
        await asyncio.gather(*(crawl.halt(CrawlState.QUEUED) for crawl in self._crawls.values()))
        for crawl in self._crawls.values():
            crawl.feed.post()

    def statuses(self) -> list[CrawlStatus]:
        """The newest first."""
        return [crawl.status for crawl in reversed(self._crawls.values())]

    def get(self, crawl_id: str) -> HostedCrawl:
        if crawl_id not in self._crawls or self._crawls[crawl_id].is_leaving:
            raise UnknownCrawl(f"there is no crawl {crawl_id!r:.80}")
        return self._crawls[crawl_id]

    def start(self, body: Mapping[str, Any]) -> CrawlStatus:
        request = read_request(body, self.settings)
        if sum(status.is_active for status in self.statuses()) >= MOST_QUEUED:
            raise WrongState(f"{MOST_QUEUED:,} crawls are waiting already: try later")
        status = CrawlStatus(
            secrets.token_hex(8),
            request.urls,
            request.options,
            list(request.secrets),
            datetime.now(UTC),
            self.settings.storage,
        )
        self._folder.write(status)
        self._crawls[status.id] = HostedCrawl(status, request.secrets)
        self._fill_slots()
        return status

    async def wait(self, crawl_id: str, seconds: float) -> CrawlStatus:
        """Its status once it is neither queued nor running, or after so long."""
        crawl = self.get(crawl_id)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while crawl.status.is_active and self._is_open:
                    await crawl.feed.next_change()
        return crawl.status

    async def pause(self, crawl_id: str) -> CrawlStatus:
        if (status := self.get(crawl_id).status).has_ended:
            raise WrongState(f"the crawl has {status.state} already")
        return await self._halt(self.get(crawl_id), CrawlState.PAUSED)

    async def stop(self, crawl_id: str) -> CrawlStatus:
        return await self._halt(self.get(crawl_id), CrawlState.STOPPED)

    def resume(self, crawl_id: str, credentials: Mapping[str, Any]) -> CrawlStatus:
        crawl, status = self.get(crawl_id), self.get(crawl_id).status
        if status.state in _FINAL:
            raise WrongState(f"the crawl has {status.state}: start a new one")
        if crawl.is_halting:
            raise WrongState("the crawl is about to pause or stop: wait for that")
        if not status.is_active:
            self.settings.place_of(status)
            given = read_resume(status, crawl.secrets | dict(credentials), self.settings)
            crawl.secrets, status.credentials, status.options = given.secrets, list(given.secrets), given.options
            status.state, status.needs_credentials, status.error = CrawlState.QUEUED, False, None
            self._changed(crawl)
        return status

    async def delete(self, crawl_id: str) -> None:
        crawl = self.get(crawl_id)
        storage: Any = create_storage(*self.settings.storage_of(crawl.status))
        crawl.is_leaving = True  # at once, so that no other call finds it
        try:
            await self._halt(crawl, CrawlState.STOPPED)
            async with storage:
                await storage.clear()
            self._folder.delete(crawl_id)
            del self._crawls[crawl_id]
        finally:
            crawl.is_leaving = False

    async def _halt(self, crawl: HostedCrawl, state: CrawlState) -> CrawlStatus:
        await crawl.halt(state)
        if not crawl.status.has_ended and crawl.task is None:
            crawl.status.state = state
            crawl.status.stop_reason = StopReason.STOPPED if crawl.status.has_ended else None
            self._changed(crawl)
        return crawl.status

    def _changed(self, crawl: HostedCrawl) -> None:
        if crawl.status.state in _FINAL:
            crawl.secrets, crawl.status.needs_credentials = {}, False
        if not crawl.status.is_active:
            asyncio.get_running_loop().call_later(_NEWS_SECONDS, crawl.feed.forget)
        crawl.feed.post()
        self._fill_slots()
        self._folder.write(crawl.status)

    def _fill_slots(self) -> None:
        free = self.settings.max_crawls - sum(crawl.task is not None for crawl in self._crawls.values())
        queued = [crawl for crawl in self._crawls.values() if crawl.status.state is CrawlState.QUEUED]
        for crawl in queued[:free] if self._is_open else ():
            crawl.status.state = CrawlState.RUNNING
            crawl.task = asyncio.create_task(crawl.run(self.settings, self._changed))
            crawl.feed.post()
