import asyncio
import multiprocessing
import pickle
import sys
from typing import Self

from graph_crawler.application.services.scan_service import ScanService, scan_request
from graph_crawler.application.use_cases.crawling.job import Job
from graph_crawler.application.use_cases.crawling.node_scanner import NodeScanner
from graph_crawler.domain.cores import usable_cores
from graph_crawler.domain.errors import ConfigError, describe, unknown_name
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.outcome import Outcome
from graph_crawler.domain.value_objects.page import Visit
from graph_crawler.infrastructure.child_process import ChildLost, ChildProcess, dumps

_BATCHES_PER_PROCESS = 2  # one being scanned, and one waiting
_BATCH_SECONDS = 0.02
_WAITING_BATCH_SECONDS = 0.25  # of CPU: waits overlap, but a batch of heavy pages must not run into page_timeout
_MAX_BATCH = 32
_TEARDOWN_SECONDS = 30.0


class ProcessScanner:
    """Scans in other processes. A page that crashes or hangs one fails alone, and the process is replaced."""

    def __init__(
        self,
        scanner: NodeScanner,
        publish: Publisher,
        processes: int | None,
        start_method: str | None,
        page_timeout: float,
    ) -> None:
        self._setup = _sendable(scanner)
        self._publish = publish
        self._start_method = _choose_start_method(start_method)
        self._page_timeout = page_timeout
        self._count = processes or usable_cores()
        waits = scanner.slots > 1  # its plugins await, so a process can take many pages at once
        self._batch_size, self._batch_seconds = (4, _WAITING_BATCH_SECONDS) if waits else (1, _BATCH_SECONDS)
        self._children: dict[int, ChildProcess] = {}
        self._locks = [asyncio.Lock() for _ in range(self._count + 1)]  # the last process is for suspects
        self._suspects = asyncio.Lock()
        self._seats = [*range(self._count)] * _BATCHES_PER_PROCESS
        self.slots = len(self._seats)
        self.backlog = self.slots * _MAX_BATCH

    async def __aenter__(self) -> Self:
        if self._start_method == "fork":
            default("document")  # imported once, for all of them
        started = await asyncio.gather(*map(self._child, range(self._count)), return_exceptions=True)
        if failure := next((result for result in started if isinstance(result, BaseException)), None):
            await self.__aexit__()
            raise failure
        return self

    async def __aexit__(self, *exception: object) -> None:
        await asyncio.gather(*(child.close(_TEARDOWN_SECONDS) for child in self._children.values()))

    async def scan_next(self, fetched: asyncio.Queue[Job]) -> list[Job]:
        jobs = [await fetched.get()]
        share = min(self._batch_size, 1 + fetched.qsize() // min(self._count, len(self._seats)))
        jobs += [fetched.get_nowait() for _ in range(share - 1)]
        if pages := [job for job in jobs if job.response]:
            seat = max(self._seats, key=self._seats.count)  # the least busy process
            self._seats.remove(seat)
            try:
                await self._scan(seat, pages)
            except ChildLost:
                for page in pages:
                    await self._scan_suspect(page)
            finally:
                self._seats.append(seat)
        return jobs

    async def _scan(self, seat: int, jobs: list[Job]) -> None:
        child = await self._child(seat)
        answer = await child.ask(scan_request(jobs), self._page_timeout)
        try:
            visits, seconds = pickle.loads(answer)
        except Exception as error:
            raise ChildLost(f"what its plugins found cannot be read back: {describe(error)}") from error
        for job, visit in zip(jobs, visits, strict=True):
            job.visit, job.response = visit, None
        fitting = int(self._batch_seconds * len(jobs) / max(seconds, 1e-6))
        self._batch_size = max(1, min(fitting, 2 * self._batch_size, _MAX_BATCH))

    async def _scan_suspect(self, job: Job) -> None:
        """A process was lost with this page on board. Alone in another, it shows whether it was to blame."""
        assert job.response is not None
        async with self._suspects:
            try:
                await self._scan(self._count, [job])
            except ChildLost as loss:
                reason = f"its scanning process failed: {loss}"
                job.visit, job.response = Visit(Outcome.FAILED, job.page, reason, job.response.status_code), None

    async def _child(self, seat: int) -> ChildProcess:
        async with self._locks[seat]:
            child = self._children.get(seat)
            if child is None or child.is_lost:
                if child:
                    self._publish(EventType.WORKER_LOST, worker=f"process {seat}")
                child = self._children[seat] = ChildProcess(ScanService, self._start_method)
                await child.connect()
                await self._set_up(child)
                self._publish(EventType.WORKER_STARTED, worker=f"process {seat}")
            return child

    async def _set_up(self, child: ChildProcess) -> None:
        try:
            complaint = (await child.ask([self._setup], None)).decode()
        except ChildLost as loss:
            hint = "" if self._start_method == "fork" else '; start the crawl under `if __name__ == "__main__":`'
            complaint = f"{loss}{hint}"
        if complaint:
            raise ConfigError(f"a scanning process could not start: {complaint}")


def _sendable(scanner: NodeScanner) -> bytes:
    try:
        return dumps(scanner, by_value=scanner.has_own_code)
    except Exception as error:
        culprit = next((type(part).__name__ for part in scanner.plugins.plugins if not _can_send(part)), None)
        raise ConfigError(
            f"{f'the plugin {culprit}' if culprit else 'the parser, hash strategy or node class'} cannot be sent to "
            f"another process ({describe(error)}): open files, locks and connections in setup(), not in __init__"
        ) from error


def _can_send(value: object) -> bool:
    try:
        dumps(value, by_value=True)
    except Exception:
        return False
    return True


def _choose_start_method(given: str | None) -> str:
    chosen = (
        given or multiprocessing.get_start_method(allow_none=True) or ("fork" if sys.platform == "linux" else "spawn")
    )
    if chosen not in multiprocessing.get_all_start_methods():
        raise unknown_name("start_method", chosen, multiprocessing.get_all_start_methods())
    return chosen
