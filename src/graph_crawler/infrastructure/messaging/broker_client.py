import asyncio
import os
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from graph_crawler.domain.urls import without_secrets
from graph_crawler.domain.version import __version__
from graph_crawler.infrastructure.messaging import celery_app
from graph_crawler.infrastructure.messaging.celery_app import BROKER_ERRORS, QUEUE, TASK, batch_key, channel
from graph_crawler.infrastructure.messaging.messages import Batch, Report, decode_report, encode

_RECONNECT_SECONDS = 0.25


class BrokerClient:
    """A crawl's connection to the broker. After `open`, an outage only loses messages: it raises nothing."""

    def __init__(self, broker: str) -> None:
        self._app = celery_app.make_app(broker)
        self._redis = celery_app.connect(broker)
        self._news = self._redis.pubsub(ignore_subscribe_messages=True)
        self._sender = ThreadPoolExecutor(1, "graph-crawler-celery")
        self._crawl = os.urandom(12).hex()
        self.label = without_secrets(broker)
        self.is_connected = False

    async def open(self) -> None:
        try:
            await self._news.subscribe(channel(self._crawl))
        except BROKER_ERRORS as error:
            raise celery_app.unreachable(self.label, error) from None
        self.is_connected = True

    async def send(self, name: str, batch: Batch) -> None:
        with suppress(*BROKER_ERRORS):
            await self._redis.set(batch_key(self._crawl, name), encode(batch), ex=celery_app.BATCH_LIFETIME_SECONDS)
            await asyncio.wrap_future(self._sender.submit(self._send_task, name))

    async def take_back(self, names: list[str]) -> None:
        """No worker can claim these any more."""
        with suppress(*BROKER_ERRORS):
            if names:
                await self._redis.delete(*(batch_key(self._crawl, name) for name in names))

    async def is_queue_served(self) -> bool:
        """Whether some worker is connected, however busy."""
        with suppress(*BROKER_ERRORS):
            return bool((await self._redis.pubsub_numsub(channel("workers")))[0][1])
        return False

    async def reports(self) -> AsyncIterator[Report]:
        while True:
            try:
                message = await self._news.get_message(timeout=1.0)
                self.is_connected = True
            except BROKER_ERRORS:
                self.is_connected = False
                await asyncio.sleep(_RECONNECT_SECONDS)  # the next read subscribes again
            else:
                if message:
                    yield decode_report(message["data"])

    async def close(self) -> None:
        with suppress(*BROKER_ERRORS):
            await self._news.aclose()
            await self._redis.aclose()
        self._sender.submit(self._app.close)
        self._sender.shutdown(wait=self.is_connected)

    def _send_task(self, name: str) -> None:
        self._app.send_task(TASK, (__version__, self._crawl, name), queue=QUEUE, ignore_result=True)
