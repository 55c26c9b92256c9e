import asyncio
from collections import defaultdict
from itertools import count
from time import monotonic
from typing import Self

from graph_crawler.application.use_cases.crawling.node_scanner import NodeScanner
from graph_crawler.domain import urls
from graph_crawler.domain.dto.values import to_json
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.interfaces.middleware import MiddlewareContext
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.domain.value_objects.response import FetchResponse
from graph_crawler.infrastructure.messaging.broker_client import BrokerClient
from graph_crawler.infrastructure.messaging.dispatcher import Dispatcher
from graph_crawler.infrastructure.messaging.messages import Order, Recipe, pack_page
from graph_crawler.infrastructure.messaging.parts import to_part
from graph_crawler.infrastructure.transport.driver import BaseDriver


class RemoteDriver(BaseDriver):
    """Has workers do each request, and scan the page too if it is given a scanner to describe to them."""

    def __init__(
        self,
        config: CrawlerConfig,
        scanner: NodeScanner | None,
        publish: Publisher,
        broker: str,
        batch_size: int,
        patience: float,
    ) -> None:
        recipe = _recipe(config, scanner)
        self._scans = scanner is not None
        self._client = BrokerClient(broker)
        # Smaller batches than that would leave workers idle while one batch holds every request.
        batch_size = max(1, min(batch_size, config.concurrency // 4))
        self._dispatcher = Dispatcher(self._client, recipe, publish, batch_size, patience)
        self._numbers = count()
        self._paced = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._answered_at: dict[str, float] = {}

    async def __aenter__(self) -> Self:
        try:
            await self._client.open()
        except BaseException:
            await self._client.close()
            raise
        self._running = asyncio.create_task(self._dispatcher.run())
        return self

    async def close(self) -> None:
        self._running.cancel()
        await asyncio.wait([self._running])
        await self._client.close()

    def cookies(self) -> list[str]:
        return self._dispatcher.jar.lines()

    async def fetch(self, url: str, request: Request | None = None) -> FetchResponse:
        assert isinstance(request, MiddlewareContext)
        job = request.job if self._scans else None
        node = job and (job.url, job.depth, pack_page(job.page, job.url))
        limits = request.timeout, request.max_body_bytes, request.reach, request.is_page, request.local_storage
        order = Order(next(self._numbers), url, request.headers, request.proxy, *limits, node)
        authority = urls.authority_of(url)
        if not request.host.gap:
            return await self._ask(order, authority)
        # We cannot know when a worker will send it, so the gap is counted from the last answer.
        async with self._paced[authority]:
            await asyncio.sleep(self._answered_at.get(authority, 0) + request.host.gap - monotonic())
            return await self._ask(order, authority)

    async def _ask(self, order: Order, authority: str) -> FetchResponse:
        response = await self._dispatcher.ask(order)
        self._answered_at[authority] = monotonic() - (response.elapsed or 0)
        return response


def _recipe(config: CrawlerConfig, scanner: NodeScanner | None) -> Recipe:
    if not isinstance(config.driver, str):
        raise ConfigError("workers make their own driver: give its name and driver_config, not an instance")
    settings = {
        name: str(value) if hasattr(value, "__fspath__") else value
        for name, value in (config.driver_config or {}).items()
    }
    recipe = Recipe(config.driver, to_json(settings, "driver_config"), None, page_timeout=config.request_timeout)
    if scanner:
        recipe.plugins = list(filter(None, map(to_part, scanner.plugins.plugins)))
        recipe.tree_parser, recipe.hash_strategy = to_part(scanner.tree_parser), to_part(scanner.hash_strategy)
        recipe.make_node = to_part(getattr(scanner.make_node, "factory", None))
    return recipe
