"""A Celery worker whose one task hands batches to an event loop, where many run at once."""

import asyncio
import logging
import os
import socket
import sys
import threading
import warnings
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from graph_crawler.domain.errors import GraphCrawlerError, describe
from graph_crawler.domain.urls import without_secrets
from graph_crawler.domain.version import __version__
from graph_crawler.infrastructure.event_loop import new_event_loop
from graph_crawler.infrastructure.messaging import celery_app
from graph_crawler.infrastructure.messaging.celery_app import BROKER_ERRORS, HEARTBEAT_SECONDS, batch_key, channel
from graph_crawler.infrastructure.messaging.messages import Answer, Batch, Order, Recipe, Report, decode_batch, encode

logger = logging.getLogger("graph_crawler")
T = TypeVar("T")

_GATHER_SECONDS = 0.02  # how long answers wait for the rest of their batch
_SWEEP_SECONDS = 1.0


class Session(Protocol):
    """What a worker keeps for one crawl: connections, cookies and plugins."""

    async def begin(self, batch: Batch) -> None: ...

    async def answer(self, order: Order) -> Answer: ...

    def cookie_changes(self) -> list[str]: ...

    async def close(self) -> None: ...


class CeleryWorker:
    def __init__(self, broker: str, concurrency: int, new_session: Callable[[Recipe], Session]) -> None:
        self._broker = broker
        self._app = celery_app.make_app(broker)
        self._concurrency = concurrency
        self._new_session = new_session
        self._name = f"{socket.gethostname()}-{os.getpid()}"
        self._loop = new_event_loop()
        self._redis = celery_app.connect(broker)
        self._sessions: dict[str, Session] = {}
        self._batches: dict[asyncio.Task[None], str] = {}  # with each one's crawl
        self._load = 0  # orders not yet answered
        self._has_room = threading.Event()
        self._has_room.set()

    def run(self) -> None:
        """Serve until SIGTERM or Ctrl-C, then finish the batches in hand."""

        def take(version: str, crawl: str, name: str) -> None:
            self._take(version, crawl, name)

        thread = threading.Thread(target=self._loop.run_forever, name="graph-crawler-worker", daemon=True)
        thread.start()
        self._call(self._check_broker())
        sweeping = asyncio.run_coroutine_threadsafe(self._sweep(), self._loop)
        self._task = self._app.task(name=celery_app.TASK, shared=False, typing=False)(take)
        warnings.filterwarnings("ignore", module="celery.platforms")  # it advises an option that we do not have
        print(f"Worker {self._name} is serving {without_secrets(self._broker)}", file=sys.stderr)
        try:
            quiet = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True, "quiet": True}
            self._app.Worker(pool="solo", concurrency=1, hostname=self._name, loglevel="ERROR", **quiet).start()
        finally:
            sweeping.cancel()
            self._call(self._finish())

    def _call(self, coroutine: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _take(self, version: str, crawl: str, name: str) -> None:
        """The Celery task. It holds the worker back from the queue while there is no room for more."""
        if not self._has_room.is_set():
            self._task.apply_async((version, crawl, name))  # for a worker that has
        else:
            with suppress(*BROKER_ERRORS):
                self._call(self._claim(version, crawl, name))
        self._has_room.wait(1.0)

    async def _claim(self, version: str, crawl: str, name: str) -> None:
        data = await self._redis.getdel(batch_key(crawl, name))
        if not isinstance(data, bytes):  # taken back, or from a crawl that is over
            return
        if version != __version__:
            refusal = f"it runs graph-crawler {__version__} and the crawl {version}: install the same on both"
            await self._report(crawl, Report(name, self._name, refusal=refusal))
            return
        batch = decode_batch(data)
        self._add_load(len(batch.orders))
        running = asyncio.create_task(self._run_batch(crawl, name, batch))
        self._batches[running] = crawl
        running.add_done_callback(self._batches.pop)

    async def _run_batch(self, crawl: str, name: str, batch: Batch) -> None:
        """Answers go out as they come, so that a slow host holds up no other."""
        answering: set[asyncio.Future[Answer]] = set()
        beating = asyncio.create_task(self._beat(crawl, name))
        try:
            session = self._sessions.get(crawl) or self._sessions.setdefault(crawl, self._new_session(batch.recipe))
            await session.begin(batch)
            answering = {asyncio.ensure_future(session.answer(order)) for order in batch.orders}
            batch.orders = []  # each now gives up its own share of the load
            for future in answering:
                future.add_done_callback(lambda _: self._add_load(-1))
            while answering:
                await asyncio.wait(answering, return_when=asyncio.FIRST_COMPLETED)
                done, answering = await asyncio.wait(answering, timeout=_GATHER_SECONDS)
                answers = [future.result() for future in done]
                has_cookies = any("set-cookie" in answer.headers for answer in answers)
                cookies = session.cookie_changes() if has_cookies else []
                await self._report(crawl, Report(name, self._name, answers, cookies, is_last=not answering))
        except Exception as error:
            refusal = str(error) if isinstance(error, GraphCrawlerError) else describe(error)
            logger.error("cannot serve a crawl: %s", refusal)
            await self._report(crawl, Report(name, self._name, refusal=refusal))
        finally:
            self._add_load(-len(batch.orders))
            beating.cancel()
            for future in answering:
                future.cancel()

    async def _beat(self, crawl: str, name: str) -> None:
        while True:
            await self._report(crawl, Report(name, self._name))
            await asyncio.sleep(HEARTBEAT_SECONDS)

    async def _report(self, crawl: str, report: Report) -> None:
        with suppress(*BROKER_ERRORS):  # the crawl will ask again
            await self._redis.publish(channel(crawl), encode(report))

    def _add_load(self, orders: int) -> None:
        self._load += orders
        if self._load < self._concurrency:
            self._has_room.set()
        else:
            self._has_room.clear()

    async def _check_broker(self) -> None:
        try:
            await self._redis.ping()
        except BROKER_ERRORS as error:
            raise celery_app.unreachable(self._broker, error) from None

    async def _sweep(self) -> None:
        """Show that we are here, and forget each crawl, with its cookies, once it no longer listens."""
        presence, deaf = self._redis.pubsub(), set[str]()
        while True:
            with suppress(*BROKER_ERRORS):
                await presence.subscribe(channel("workers"))
                await presence.get_message()
                crawls = list(self._sessions)
                listeners = await self._redis.pubsub_numsub(*map(channel, crawls)) if crawls else []
                was_deaf, deaf = deaf, {crawl for crawl, (_, count) in zip(crawls, listeners, strict=True) if not count}
                for crawl in deaf & was_deaf:  # twice, as it may only have been reconnecting
                    await self._forget(crawl)
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _forget(self, crawl: str) -> None:
        session = self._sessions.pop(crawl)
        if running := [task for task, owner in self._batches.items() if owner == crawl and task.cancel()]:
            await asyncio.wait(running)
        await session.close()

    async def _finish(self) -> None:
        if self._batches:
            await asyncio.wait(self._batches, timeout=30)
        for crawl in list(self._sessions):
            await self._forget(crawl)
