"""A worker's side of one crawl."""

import asyncio
from collections.abc import Iterable
from contextlib import AsyncExitStack

from graph_crawler.application.services.driver_factory import create_driver
from graph_crawler.application.services.keyword_factory import KeywordFactory
from graph_crawler.application.services.plugin_factory import find_code
from graph_crawler.application.services.process_scanner import ProcessScanner
from graph_crawler.application.use_cases.crawling.answers import read_answer
from graph_crawler.application.use_cases.crawling.fetcher import fetch_function
from graph_crawler.application.use_cases.crawling.job import Job
from graph_crawler.application.use_cases.crawling.node_scanner import NodeScanner
from graph_crawler.application.use_cases.crawling.plugin_manager import NodePluginManager
from graph_crawler.domain.dto.page_json import page_from_json
from graph_crawler.domain.dto.values import from_json
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.infrastructure.messaging.celery_worker import CeleryWorker
from graph_crawler.infrastructure.messaging.cookie_sync import Jar, WorkerJar
from graph_crawler.infrastructure.messaging.messages import Answer, Batch, Order, Recipe
from graph_crawler.infrastructure.messaging.parts import Allowed


def run_worker(broker: str, allow: Iterable[str] = (), concurrency: int = 64, processes: int | None = None) -> None:
    """Serve crawls until SIGTERM or Ctrl-C. `allow` names the plugins and classes that they may use."""
    allowed, slots = Allowed(map(find_code, allow)), asyncio.Semaphore(concurrency)
    CeleryWorker(broker, concurrency, lambda recipe: WorkerSession(recipe, allowed, slots, processes)).run()


class WorkerSession:
    """It scans in processes of its own, so that no page can take the worker down or silence its heartbeat."""

    def __init__(self, recipe: Recipe, allowed: Allowed, slots: asyncio.Semaphore, processes: int | None) -> None:
        self._scanner = None
        if recipe.plugins is not None:
            scanner = _node_scanner(recipe, allowed)
            self._scanner = ProcessScanner(scanner, Publisher(), processes, "spawn", recipe.page_timeout)
        self._driver = create_driver(recipe.driver, from_json(recipe.driver_config))
        self._fetch = fetch_function(self._driver)
        self._jar = WorkerJar(self._driver) if isinstance(self._driver, Jar) else None
        self._slots = slots
        self._cleanup = AsyncExitStack()
        self._opening = asyncio.ensure_future(self._open())
        self._fetched: asyncio.Queue[Job] = asyncio.Queue()
        self._scanned: dict[int, asyncio.Future[None]] = {}

    async def begin(self, batch: Batch) -> None:
        await asyncio.shield(self._opening)
        if self._jar:
            self._jar.apply(batch.cookies)

    async def answer(self, order: Order) -> Answer:
        limits = {
            name: getattr(order, name) for name in ("timeout", "max_body_bytes", "reach", "is_page", "local_storage")
        }
        async with self._slots:
            response = await self._fetch(order.url, Request(headers=order.headers, proxy=order.proxy, **limits))
        if order.node is None:
            return Answer.of(order.number, response, None)
        url, depth, page = order.node
        job = Job(url, depth, page_from_json(page), response=response)
        if read_answer(job.page, order.url, response) is None:
            try:
                self._scanned[id(job)] = asyncio.get_running_loop().create_future()
                self._fetched.put_nowait(job)
                await self._scanned[id(job)]
            finally:
                del self._scanned[id(job)]
        return Answer.of(order.number, response, job.visit)

    def cookie_changes(self) -> list[str]:
        return self._jar.changes() if self._jar else []

    async def close(self) -> None:
        await asyncio.wait([self._opening])
        await self._cleanup.aclose()

    async def _open(self) -> None:
        self._cleanup.push_async_callback(self._driver.close)
        if self._scanner:
            await self._cleanup.enter_async_context(self._scanner)
            for _ in range(self._scanner.slots):
                self._cleanup.callback(asyncio.create_task(self._scan(self._scanner)).cancel)

    async def _scan(self, scanner: ProcessScanner) -> None:
        while True:
            try:
                done = [self._scanned.get(id(job)) for job in await scanner.scan_next(self._fetched)]
            except Exception as error:  # a process could not be replaced
                for future in self._scanned.values():
                    if not future.done():
                        future.set_exception(error)
                continue
            for waiting in done:
                if waiting and not waiting.done():
                    waiting.set_result(None)


def _node_scanner(recipe: Recipe, allowed: Allowed) -> NodeScanner:
    plugins = NodePluginManager(map(allowed.build, recipe.plugins or ()))
    parser, hasher, factory = map(allowed.build, (recipe.tree_parser, recipe.hash_strategy, recipe.make_node))
    return NodeScanner(plugins, parser, hasher, factory and KeywordFactory(factory), concurrency=32)
