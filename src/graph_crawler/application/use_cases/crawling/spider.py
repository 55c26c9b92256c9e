import asyncio
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from graph_crawler.application.use_cases.crawling.node_scanner import Job
from graph_crawler.application.use_cases.crawling.parts import Assembler, CrawlParts, Targets
from graph_crawler.application.use_cases.crawling.start_failure import start_failure
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.entities.node_mapping import store_node
from graph_crawler.domain.errors import GraphCrawlerError
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.value_objects.outcome import Outcome, StopReason

_TICK_SECONDS = 0.25  # between checkpoints and progress events
_COUNTED = (Outcome.FETCHED, Outcome.FAILED)  # toward max_pages


class Progress(NamedTuple):
    pages: int = 0
    waiting: int = 0
    broken: int = 0
    seconds: float = 0.0


class GraphSpider:
    """The crawl loop. One spider runs one crawl; `stop`, `pause` and `unpause` work from any thread."""

    graph: Graph | None = None
    _parts: CrawlParts

    def __init__(self, container: Assembler) -> None:
        self._container = container
        self._visits: set[asyncio.Task[None]] = set()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._woken = asyncio.Event()
        self._stop_reason: StopReason | None = None
        self._failure: BaseException | None = None
        self._is_paused = False
        self._found_a_page = False
        self._pages = self._broken = 0
        self._began = monotonic()

    async def crawl(self, start_url: Targets) -> Graph:
        async with self._container.assemble(start_url) as parts:
            self._parts, self.graph, self._loop = parts, parts.graph, asyncio.get_running_loop()
            try:
                await self._run_and_save()
            except GraphCrawlerError as error:
                parts.publish(EventType.CRAWL_FAILED, error=str(error))
                raise
            parts.publish(EventType.CRAWL_COMPLETED, stop_reason=self._stop_reason, **self.progress._asdict())
        return parts.graph

    def stop(self, reason: StopReason = StopReason.STOPPED) -> None:
        """End soon. Requests in flight are dropped, and their nodes stay pending."""
        self._stop_reason = self._stop_reason or reason
        self._wake_from_anywhere()

    def pause(self) -> None:
        self._is_paused = True

    def unpause(self) -> None:
        self._is_paused = False
        self._wake_from_anywhere()

    @property
    def progress(self) -> Progress:
        if self.graph is None:
            return Progress()
        waiting = len(self._parts.scheduler.frontier) + len(self._visits)
        return Progress(self._pages, waiting, self._broken, monotonic() - self._began)

    async def _run(self) -> None:
        """Keep every slot busy until the frontier is dry, the budget is spent, or someone says stop."""
        scheduler = self._parts.scheduler
        while not self._must_end():
            while self._has_room() and (index := scheduler.take()) is not None:
                self._visits.add(asyncio.create_task(self._visit(index)))
            if not self._visits and (scheduler.is_empty() or not self._has_budget()):
                return
            await self._sleep(until=scheduler.frontier.wakes_at if self._has_room() else None)

    async def _visit(self, index: int) -> None:
        parts, graph = self._parts, self._parts.graph
        try:
            if node := graph.kept_nodes.get(index):
                store_node(node, graph.table, index)
            job = Job(graph.table.urls[index], graph.table.depth(index), graph.table.page(index), node)
            parts.publish(EventType.NODE_SCAN_STARTED, url=job.url, depth=job.depth)
            asked_at = parts.committer.chains.cookie_changes
            visit = await parts.visitor.visit(job)
            parts.recorder.vet(job.url, visit.page)
            self._count(visit.outcome, visit.status_code or 0, visit.text is not None)
            parts.scheduler.release(index)
            await parts.committer.commit(index, visit, asked_at)
        except (Exception, SystemExit) as error:
            self._failure = self._failure or error
        finally:
            self._visits.discard(asyncio.current_task())
            self._woken.set()

    def _must_end(self) -> bool:
        return self._stop_reason is not None or self._failure is not None

    def _has_budget(self) -> bool:
        """A visit holds a page's slot from dispatch, and gives it back if it was only a redirect."""
        limit = self._parts.config.max_pages
        return limit is None or self._pages + len(self._visits) < limit

    def _has_room(self) -> bool:
        parts = self._parts
        is_held = self._is_paused or parts.recorder.is_behind
        return len(self._visits) < parts.config.concurrency and self._has_budget() and not is_held

    def _count(self, outcome: Outcome, status: int, is_page: bool) -> None:
        self._pages += outcome in _COUNTED
        self._broken += outcome is Outcome.FAILED or status >= 400
        self._found_a_page |= is_page

    async def _sleep(self, until: float | None) -> None:
        timer = until and asyncio.get_running_loop().call_later(until - monotonic() + 0.001, self._woken.set)
        await self._woken.wait()
        self._woken.clear()
        if timer:
            timer.cancel()

    def _wake_from_anywhere(self) -> None:
        if self._loop:
            with suppress(RuntimeError):  # the crawl is over, and its loop closed
                self._loop.call_soon_threadsafe(self._woken.set)

    async def _run_and_save(self) -> None:
        parts, graph = self._parts, self._parts.graph
        self._began = monotonic() - graph.info.seconds
        helpers = {asyncio.create_task(self._tick()), asyncio.create_task(self._time_out())}
        try:
            await self._start()
            await self._run()
            if not self._must_end() and parts.scheduler.is_empty():
                await parts.committer.seed(parts.unlinked_urls(), depth=None)
                await self._run()
        except (asyncio.CancelledError, KeyboardInterrupt):
            self._stop_reason = StopReason.INTERRUPTED
            raise
        except Exception as error:
            self._failure = error
        finally:
            for task in (running := helpers | self._visits):
                task.cancel()
            await asyncio.wait(running)
            self._visits.clear()
            await self._finish()
        if self._failure:
            raise self._failure
        if not self._found_a_page and self._stop_reason not in (StopReason.STOPPED, StopReason.INTERRUPTED):
            raise start_failure(graph)

    async def _start(self) -> None:
        parts, graph = self._parts, self._parts.graph
        table, start_urls = graph.table, graph.info.start_urls
        parts.publish(EventType.CRAWL_STARTED, start_urls=start_urls)
        if len(graph):
            for index, (outcome, status) in enumerate(zip(table.outcomes, table.statuses, strict=True)):
                if outcome in _COUNTED and not (outcome is Outcome.FAILED and _was_never_a_page(graph, index)):
                    self._count(outcome, status, table.text_ticket(index) is not None)
            await parts.committer.restore()
            parts.publish(EventType.CRAWL_RESUMED, **self.progress._asdict())
        await parts.committer.seed(start_urls, depth=0)

    async def _finish(self) -> None:
        parts, info = self._parts, self._parts.graph.info
        if self._failure:
            self._stop_reason = StopReason.INTERRUPTED
        elif self._stop_reason:
            parts.publish(EventType.CRAWL_STOPPED, stop_reason=self._stop_reason)
        else:
            self._stop_reason = StopReason.COMPLETE if parts.scheduler.is_empty() else StopReason.MAX_PAGES
        info.stop_reason = self._stop_reason
        self._update_info()
        if self._found_a_page:  # a crawl that never started must not replace a stored one
            try:
                await parts.recorder.finish()
            except GraphCrawlerError as error:
                self._failure = self._failure or error

    async def _tick(self) -> None:
        parts, was_paused = self._parts, False
        try:
            while True:
                await asyncio.sleep(_TICK_SECONDS)
                if self._found_a_page:
                    self._update_info()
                    parts.recorder.checkpoint()
                if was_paused != self._is_paused:
                    was_paused = self._is_paused
                    parts.publish(EventType.CRAWL_PAUSED if was_paused else EventType.CRAWL_UNPAUSED)
                parts.publish(EventType.CRAWL_PROGRESS, **self.progress._asdict())
                self._woken.set()
        except Exception as error:
            self._failure = self._failure or error
            self._woken.set()

    async def _time_out(self) -> None:
        if self._parts.config.timeout is not None:
            await asyncio.sleep(self._parts.config.timeout)
            self.stop(StopReason.TIMEOUT)

    def _update_info(self) -> None:
        info = self._parts.graph.info
        info.seconds = round(monotonic() - self._began, 3)
        info.unwelcomed = sorted(self._parts.committer.unwelcomed)


def _was_never_a_page(graph: Graph, index: int) -> bool:
    """A hop of a redirect loop, or a URL that failed without a request: neither used up a page's slot."""
    return bool(graph.table.rows[index]) or graph.table.page(index).fetched_at is None


Spider = GraphSpider  # the specification uses both names
