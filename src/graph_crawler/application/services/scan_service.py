"""The far side of a ProcessScanner: it runs in each scanning process."""

import asyncio
import pickle
from time import perf_counter
from typing import Any

from graph_crawler.application.use_cases.crawling.job import Job
from graph_crawler.application.use_cases.crawling.node_scanner import NodeScanner
from graph_crawler.domain.errors import GraphCrawlerError, describe
from graph_crawler.domain.value_objects.page import Page
from graph_crawler.infrastructure.child_process import dumps


class ScanService:
    """The first request is the scanner, and its answer is empty or an error. Each later one is a list of pages."""

    _scanner: NodeScanner | None = None

    async def answer(self, request: bytes) -> bytes:
        if self._scanner is None:
            return await self._set_up(request)
        began, jobs = (
            perf_counter(),
            [Job(url, depth, page, response=response) for url, depth, page, response in pickle.loads(request)],
        )
        if self._scanner.slots > 1:
            await asyncio.gather(*map(self._scanner.finish, jobs))
        else:
            for job in jobs:
                await self._scanner.finish(job)
        results = [job.visit for job in jobs], perf_counter() - began
        try:
            return dumps(results)
        except Exception:
            for job in jobs:
                drop_what_cannot_be_sent(job.page)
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


def drop_what_cannot_be_sent(page: Page) -> None:
    for name in ("metadata", "user_data", "extra"):
        data: dict[str, Any] = getattr(page, name)
        for key in list(data):
            try:
                dumps(data[key])
            except Exception as error:
                del data[key]
                page.plugin_errors[f"{name}[{key!r}]"] = f"it cannot be sent between processes: {describe(error)}"
