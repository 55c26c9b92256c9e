import asyncio
import pickle
from collections.abc import Sequence
from typing import Any

from graph_crawler.application.services.hosting.crawl_host import CrawlHost
from graph_crawler.domain.dto.service_dto import ErrorBody
from graph_crawler.domain.errors import ServiceError, error_named
from graph_crawler.domain.lazy import load_attribute
from graph_crawler.infrastructure.child_process import ChildLost, ChildProcess, Service

_WORKERS = 2
_PATIENCE_SECONDS = 600.0


class QuestionDesk:
    """Answers questions about crawls in other processes, so that the server stays quick."""

    def __init__(self, host: CrawlHost) -> None:
        self._host = host
        self._slots = asyncio.Semaphore(_WORKERS)
        self._idle: list[ChildProcess] = []

    async def ask(self, question: str, crawl_ids: Sequence[str], **arguments: Any) -> bytes:
        """The answer as JSON."""
        crawls = list(map(self._host.get, crawl_ids))
        async with self._slots:
            sources = [(*self._host.settings.place_of(crawl.status), crawl.revision) for crawl in crawls]
            answer: bytes | ErrorBody = pickle.loads(await self._exchange(pickle.dumps((question, sources, arguments))))
        if isinstance(answer, ErrorBody):
            raise error_named(answer.error, answer.message)
        return answer

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()

    async def _exchange(self, request: bytes) -> bytes:
        while self._idle and not self._idle[-1].is_alive:
            self._idle.pop().kill()
        if self._idle:
            worker = self._idle.pop()  # the one used last, which may have the graph at hand
        else:
            worker = ChildProcess(_new_worker, "spawn")
            await worker.connect()
        try:
            answer = await worker.ask([request], _PATIENCE_SECONDS)
        except BaseException as error:
            worker.kill()
            raise (
                ServiceError(f"the question got no answer: {error}") if isinstance(error, ChildLost) else error
            ) from None
        self._idle.append(worker)
        return answer


def _new_worker() -> Service:
    """The server itself never imports the analyses."""
    worker: Service = load_attribute("application.services.hosting.question_worker:QuestionWorker")()
    return worker
