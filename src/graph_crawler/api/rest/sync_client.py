from collections.abc import Callable, Coroutine, Iterator
from functools import update_wrapper
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from graph_crawler.api.rest.async_client import AsyncGraphCrawlerClient as Async
from graph_crawler.api.rest.async_client import Crawl
from graph_crawler.domain.events.events import CrawlerEvent
from graph_crawler.infrastructure.event_loop import SyncRunner, run_sync

P = ParamSpec("P")
R = TypeVar("R")


def _blocking(method: Callable[Concatenate[Async, P], Coroutine[Any, Any, R]]) -> Callable[Concatenate[Any, P], R]:
    def call(self: "GraphCrawlerClient", /, *given: P.args, **named: P.kwargs) -> R:
        return run_sync(method(self._client, *given, **named))

    update_wrapper(call, method)
    return call


class GraphCrawlerClient:
    """AsyncGraphCrawlerClient for code that does not await."""

    def __init__(self, url: str, token: str | None = None) -> None:
        self._client = Async(url, token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        run_sync(self._client.__aexit__())

    crawl = _blocking(Async.crawl)
    start = _blocking(Async.start)
    status = _blocking(Async.status)
    crawls = _blocking(Async.crawls)
    pause = _blocking(Async.pause)
    resume = _blocking(Async.resume)
    stop = _blocking(Async.stop)
    delete = _blocking(Async.delete)
    wait = _blocking(Async.wait)
    graph = _blocking(Async.graph)
    nodes = _blocking(Async.nodes)
    edges = _blocking(Async.edges)
    explain = _blocking(Async.explain)
    audit = _blocking(Async.audit)
    diff = _blocking(Async.diff)
    report = _blocking(Async.report)
    export = _blocking(Async.export)

    def events(self, crawl: Crawl) -> Iterator[CrawlerEvent]:
        runner, events = SyncRunner(), self._client.events(crawl)

        async def next_event() -> CrawlerEvent | None:
            return await anext(events, None)

        try:
            while event := runner.run(next_event()):
                yield event
        finally:
            runner.run(events.aclose())
            runner.close()
