import asyncio
from contextlib import suppress

from graph_crawler.application.use_cases.crawling.crawl_loop import CrawlLoop
from graph_crawler.application.use_cases.crawling.parts import Assembler, CrawlParts, Targets
from graph_crawler.application.use_cases.crawling.start_failure import start_failure
from graph_crawler.application.use_cases.crawling.tally import Progress, Tally
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import GraphCrawlerError, StartFailed
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.value_objects.outcome import StopReason

_TICK_SECONDS = 0.25  # between checkpoints and progress events


class GraphSpider:
    """One crawl from start to saved graph. `stop`, `pause` and `unpause` work from any thread."""

    mode = "sequential"  # tells the container where pages are to be fetched and scanned
    graph: Graph | None = None

    def __init__(self, container: Assembler) -> None:
        self._container = container
        self._event_loop: asyncio.AbstractEventLoop | None = None
        self._stop_reason: StopReason | None = None
        self._is_paused = self._pages_are_left = False

    async def crawl(self, start_url: Targets) -> Graph:
        async with self._container.assemble(start_url, self.mode) as parts:
            self._prepare(parts)
            try:
                await self._run_and_save()
            except GraphCrawlerError as error:
                parts.publish(EventType.CRAWL_FAILED, error=str(error))
                raise
            parts.publish(EventType.CRAWL_COMPLETED, stop_reason=self._stop_reason, **self.progress._asdict())
        return parts.graph

    def stop(self, reason: StopReason = StopReason.STOPPED) -> None:
        self._stop_reason = self._stop_reason or reason
        self._pass_on_orders()

    def pause(self) -> None:
        self._is_paused = True
        self._pass_on_orders()

    def unpause(self) -> None:
        self._is_paused = False
        self._pass_on_orders()

    @property
    def progress(self) -> Progress:
        if self.graph is None:
            return Progress()
        waiting = len(self._parts.scheduler.frontier) + self._loop.open_jobs
        return Progress(self._tally.pages, waiting, self._tally.broken, self._tally.seconds)

    def _prepare(self, parts: CrawlParts) -> None:
        self._parts, self._tally = parts, Tally(parts.graph)
        self._loop = CrawlLoop(parts, self._tally)
        self.graph, self._event_loop = parts.graph, asyncio.get_running_loop()
        self._pass_on_orders()

    def _pass_on_orders(self) -> None:
        if self._event_loop:
            self._loop.must_end |= self._stop_reason is not None
            was_paused, self._loop.is_paused = self._loop.is_paused, self._is_paused
            with suppress(RuntimeError):  # the crawl is over, and its event loop closed
                self._event_loop.call_soon_threadsafe(self._loop.end if self._stop_reason else self._loop.wake)
                if was_paused != self._is_paused:
                    event = EventType.CRAWL_UNPAUSED if was_paused else EventType.CRAWL_PAUSED
                    self._event_loop.call_soon_threadsafe(self._parts.publish, event)

    async def _run_and_save(self) -> None:
        loop = self._loop
        try:
            await self._run()
        except (asyncio.CancelledError, KeyboardInterrupt):
            self._stop_reason = StopReason.INTERRUPTED
            raise
        except Exception as error:
            loop.failure = error
        finally:
            await loop.close()
            await self._save()
        if loop.failure:
            raise loop.failure
        if not self._tally.has_a_page and self._stop_reason not in (StopReason.STOPPED, StopReason.INTERRUPTED):
            raise self._start_failure()

    async def _run(self) -> None:
        parts, loop = self._parts, self._loop
        parts.publish(EventType.CRAWL_STARTED, start_urls=parts.graph.info.start_urls)
        loop.spawn(self._tick())
        if parts.config.timeout is not None:
            loop.spawn(self._time_out(parts.config.timeout))
        for _ in range(parts.scanner.slots):
            loop.spawn(loop.scan_and_commit())
        if len(parts.graph):
            await parts.committer.restore()
            parts.publish(EventType.CRAWL_RESUMED, **self.progress._asdict())
        await loop.until_ended(self._work())

    async def _work(self) -> None:
        """Links first, so that only what they do not lead to is left without a depth."""
        parts, loop = self._parts, self._loop
        await parts.visitor.settle_mount(parts.graph.info.start_urls)
        await parts.committer.seed(parts.graph.info.start_urls, depth=0)
        await loop.run()
        if parts.config.use_sitemaps:
            for url in parts.sites():
                await parts.sitemaps().read_site(url)
            await loop.run()
        if not self._has_work_left():
            await parts.committer.seed(parts.unlinked_urls(), depth=None)
            await loop.run()
        if parts.config.check_assets or parts.config.check_external:
            self._pages_are_left = self._has_work_left()
            parts.scheduler.begin_checks(parts.config.check_external)
            await loop.run()

    def _has_work_left(self) -> bool:
        return self._pages_are_left or not self._parts.scheduler.is_empty()

    def _start_failure(self) -> StartFailed:
        return start_failure(self._parts.graph)

    async def _save(self) -> None:
        parts, loop = self._parts, self._loop
        if loop.failure:
            self._stop_reason = StopReason.INTERRUPTED
        elif self._stop_reason:
            parts.publish(EventType.CRAWL_STOPPED, stop_reason=self._stop_reason)
        else:
            self._stop_reason = StopReason.MAX_PAGES if self._has_work_left() else StopReason.COMPLETE
        parts.graph.info.stop_reason = self._stop_reason
        self._update_info()
        if self._tally.has_a_page:  # a crawl that never started must not replace a stored one
            try:
                await parts.recorder.finish()
            except GraphCrawlerError as error:
                loop.failure = loop.failure or error

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            if self._tally.has_a_page:
                self._update_info()
                self._parts.recorder.checkpoint()
            self._parts.publish(EventType.CRAWL_PROGRESS, **self.progress._asdict())
            self._loop.wake()  # it may have been waiting for the storage

    async def _time_out(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        self.stop(StopReason.TIMEOUT)

    def _update_info(self) -> None:
        info = self._parts.graph.info
        info.seconds, info.unwelcomed = self._tally.seconds, sorted(self._parts.scheduler.unwelcomed)


Spider = GraphSpider  # the specification uses both names
