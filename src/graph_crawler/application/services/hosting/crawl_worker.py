"""The far side of a hosted crawl: a process of its own, so that it cannot slow or hang the server."""

import pickle
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import msgspec

from graph_crawler.application.services.hosting.requests import NO_PRIVATE
from graph_crawler.application.use_cases.crawling.tally import Progress
from graph_crawler.domain.addresses import PRIVATE_ADDRESS
from graph_crawler.domain.dto.service_dto import ErrorBody
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import GraphCrawlerError, describe
from graph_crawler.domain.events.events import CrawlerEvent, EventType
from graph_crawler.domain.lazy import default

GO_ON, STOP = b"go on", b"stop"

_TICK_SECONDS = 0.25
_PASSED_ON = (
    *(kind for kind in EventType if kind.startswith("crawl_")),
    EventType.NODE_SCANNED,
    EventType.NODE_FETCHED,
    EventType.NODE_FAILED,
    EventType.REDIRECT_FOUND,
    EventType.HOST_THROTTLED,
    EventType.ROBOTS_UNAVAILABLE,
)
_LONGEST_TITLE = 200


class Tick(NamedTuple):
    changes: dict[str, Any]  # to the crawl's status
    events: bytes  # a JSON array
    event_count: int
    has_ended: bool


class CrawlWorker:
    """The first request starts the crawl. Each is answered with what happens in the next tick."""

    def __init__(self) -> None:
        self._events: deque[CrawlerEvent] = deque()
        self._crawl: Future[Graph] | None = None

    async def answer(self, request: list[bytes]) -> bytes:
        if self._crawl is None:
            self._crawl = self._start(*pickle.loads(request[0]))
        elif request[0] == STOP:
            self._crawler.stop()
        has_ended = bool(wait([self._crawl], _TICK_SECONDS).done)
        events = [self._events.popleft() for _ in range(len(self._events))]
        changes = self._ending(self._crawl) if has_ended else {}
        for event in events:
            changes |= {
                name: event.data[name] for name in Progress._fields if name in event.data and "pages" in event.data
            }
            if event.data.get("title"):
                event.data["title"] = str(event.data["title"])[:_LONGEST_TITLE]
        return pickle.dumps(Tick(changes, msgspec.json.encode(events, enc_hook=str), len(events), has_ended))

    async def close(self) -> None:
        return None

    def _start(self, targets: list[str], options: dict[str, Any]) -> Future[Graph]:
        self._crawler = default("crawler")(**options)
        for kind in _PASSED_ON:
            self._crawler.event_bus.subscribe(kind, self._events.append)
        thread = ThreadPoolExecutor(1)
        crawl: Future[Graph] = thread.submit(self._crawler.crawl, targets)
        thread.shutdown(wait=False)
        return crawl

    def _ending(self, crawl: Future[Graph]) -> dict[str, Any]:
        if (error := crawl.exception()) is None:
            return {"stop_reason": crawl.result().stop_reason}
        message = str(error).replace(
            PRIVATE_ADDRESS, NO_PRIVATE if self._crawler.config.public_only else PRIVATE_ADDRESS
        )
        return {"error": error_body(error, message)}


def error_body(error: BaseException, message: str) -> ErrorBody:
    if isinstance(error, GraphCrawlerError):
        return ErrorBody(type(error).__name__, message)
    return ErrorBody(GraphCrawlerError.__name__, describe(error))
