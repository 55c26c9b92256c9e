"""The far side of a ProcessScanner: it runs in each scanning process."""

import asyncio
import pickle
from time import perf_counter, process_time
from typing import Any

from graph_crawler.application.use_cases.crawling.job import Job
from graph_crawler.application.use_cases.crawling.node_scanner import NodeScanner
from graph_crawler.domain.errors import GraphCrawlerError, describe
from graph_crawler.domain.value_objects.page import Page
from graph_crawler.domain.value_objects.response import FetchResponse
from graph_crawler.infrastructure.child_process import dumps


class ScanService:
    """The first request is the scanner, and its answer is empty or an error. Each later one is a list of pages."""

    _scanner: NodeScanner | None = None

    async def answer(self, request: list[bytes]) -> bytes:
        if self._scanner is None:
            return await self._set_up(request[0])
        clock = process_time if self._scanner.slots > 1 else perf_counter
        began, jobs = clock(), list(map(_job, pickle.loads(request[0]), request[1:]))
        if self._scanner.slots > 1:
            await asyncio.gather(*map(self._scanner.finish, jobs))
        else:
            for job in jobs:
                await self._scanner.finish(job)
        results = [job.visit for job in jobs], clock() - began
        try:
            return dumps(results)
        except Exception:
            for job in jobs:
                _drop_what_cannot_be_sent(job.page)
            return dumps(results)

    async def close(self) -> None:
        if self._scanner:
            await self._scanner.plugins.teardown()

    async def _set_up(self, request: bytes) -> bytes:
        try:
            self._scanner = scanner = pickle.loads(request)
            await scanner.plugins.setup()
        except Exception as error:
            return (str(error) if isinstance(error, GraphCrawlerError) else describe(error)).encode(errors="replace")
        return b""


def scan_request(jobs: list[Job]) -> list[bytes]:
    """Everything but the bodies, then each body."""
    heads, bodies = [], []
    for job in jobs:
        assert job.response is not None
        if job.page.user_data or job.page.extra:
            _drop_what_cannot_be_sent(job.page)
        facts = vars(job.response).copy()
        bodies.append(facts.pop("body"))
        heads.append((job.url, job.depth, job.page, facts))
    return [dumps(heads), *bodies]


def _job(head: tuple[Any, ...], body: bytes) -> Job:
    url, depth, page, facts = head
    response = FetchResponse(url, body=body)
    vars(response).update(facts)
    return Job(url, depth, page, response=response)


def _drop_what_cannot_be_sent(page: Page) -> None:
    for name in ("metadata", "user_data", "extra"):
        data: dict[str, Any] = getattr(page, name)
        for key in list(data):
            try:
                dumps(data[key])
            except Exception as error:
                del data[key]
                page.plugin_errors[f"{name}[{key!r}]"] = f"it cannot be sent between processes: {describe(error)}"
