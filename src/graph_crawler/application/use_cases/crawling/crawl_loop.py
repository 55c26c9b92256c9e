import asyncio
from collections.abc import Coroutine
from time import monotonic
from typing import Any

from graph_crawler.application.use_cases.crawling.job import Job
from graph_crawler.application.use_cases.crawling.parts import CrawlParts
from graph_crawler.application.use_cases.crawling.tally import Tally
from graph_crawler.domain.entities.node_mapping import store_node
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.value_objects.outcome import Outcome


class CrawlLoop:
    """Moves nodes from the frontier through fetching and scanning into the graph.

    A fetcher goes straight on to its next request, and what has arrived meanwhile is scanned in one go.
    So the network never waits for the CPU, and each stage runs with its own code in the CPU's caches.
    """

    def __init__(self, parts: CrawlParts, tally: Tally) -> None:
        self._parts = parts
        self._tally = tally
        self._fetched: asyncio.Queue[Job] = asyncio.Queue()
        self._tasks: set[asyncio.Task[None]] = set()
        self._woken = asyncio.Event()
        self._ended = asyncio.Event()
        self._fetching = 0
        # Fetching may run ahead of scanning, but not at concurrency 1, where the order is exact.
        concurrency = parts.config.concurrency
        self._max_open_jobs = 1 if concurrency == 1 else 2 * concurrency + parts.scanner.backlog
        self.open_jobs = 0  # taken from the frontier, and not yet committed
        self.is_paused = False
        self.must_end = False
        self.failure: BaseException | None = None

    async def run(self) -> None:
        """Until the frontier is dry or the budget is spent."""
        scheduler = self._parts.scheduler
        while True:
            while job := self._next_job():
                self.spawn(self._fetch_from(job))
            if not self.open_jobs and (scheduler.is_empty() or not self._has_budget()):
                return
            await self._sleep(until=scheduler.frontier.wakes_at if self._has_room() else None)

    async def _fetch_from(self, job: Job | None) -> None:
        while job:
            await self._parts.visitor.fetch(job)
            self._parts.scheduler.release(job.index)
            self._fetching -= 1
            self._fetched.put_nowait(job)
            job = self._next_job()
            if self._fetched.qsize() % 16 == 15:  # a folder or a cache answers without ever yielding
                await asyncio.sleep(0)
        self.wake()

    async def scan_and_commit(self) -> None:
        parts = self._parts
        while True:
            for job in await parts.scanner.scan_next(self._fetched):
                assert job.visit is not None
                parts.recorder.vet(job.url, job.visit.page)
                visit = job.visit
                self._tally.add(visit.outcome, visit.status_code or 0, visit.text is not None, job.page.check_only)
                await parts.committer.commit(job.index, job.visit, job.cookie_changes)
                self.open_jobs -= 1
            self.wake()
            await asyncio.sleep(0)

    def _has_budget(self) -> bool:
        """A job holds a page's slot from dispatch, and gives it back if it was only a redirect."""
        limit = self._parts.config.max_pages
        return limit is None or self._parts.scheduler.is_checking or self._tally.pages + self.open_jobs < limit

    def _has_room(self) -> bool:
        if self.must_end or self.is_paused or self._parts.recorder.is_behind or not self._has_budget():
            return False
        return self._fetching < self._parts.config.concurrency and self.open_jobs < self._max_open_jobs

    def _next_job(self) -> Job | None:
        parts, graph = self._parts, self._parts.graph
        if not self._has_room() or (index := parts.scheduler.take()) is None:
            return None
        self._fetching += 1
        self.open_jobs += 1
        table, node = graph.table, graph.kept_nodes.get(index)
        if node:
            store_node(node, table, index)
        url, depth = table.urls[index], table.depth(index)
        parts.publish(EventType.NODE_SCAN_STARTED, url=url, depth=depth)
        is_outside = table.outcomes[index] is Outcome.EXTERNAL
        return Job(url, depth, table.page(index), node, index, parts.committer.chains.cookie_changes, is_outside)

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run `work` until `close`. If it raises, the crawl ends with that failure."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    async def until_ended(self, work: Coroutine[Any, Any, None]) -> None:
        """Wait until `work` is done, any task fails, or `end` is called."""
        self.spawn(work).add_done_callback(lambda _: self.end())
        await self._ended.wait()

    def end(self) -> None:
        self.must_end = True
        self._ended.set()

    def wake(self) -> None:
        self._woken.set()

    async def close(self) -> None:
        """Requests in flight are dropped, and their nodes stay pending."""
        self.must_end = True
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.remove(task)
        error = asyncio.CancelledError() if task.cancelled() else task.exception()
        if error and not self.must_end:
            self.failure = error
            self.end()

    async def _sleep(self, until: float | None) -> None:
        timer = until and asyncio.get_running_loop().call_later(until - monotonic() + 0.001, self.wake)
        await self._woken.wait()
        self._woken.clear()
        if timer:
            timer.cancel()
