import asyncio
from collections import deque
from dataclasses import dataclass, field
from itertools import count
from time import monotonic

from graph_crawler.domain.errors import WorkersUnavailable
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.value_objects.response import Failure, FetchResponse
from graph_crawler.infrastructure.messaging.broker_client import BrokerClient
from graph_crawler.infrastructure.messaging.celery_app import HEARTBEAT_SECONDS
from graph_crawler.infrastructure.messaging.cookie_sync import CrawlJar
from graph_crawler.infrastructure.messaging.messages import Batch, Order, Recipe, Report

LOST_AFTER_SECONDS = 3.0
_MAX_UNCLAIMED = 2  # while as many wait in the broker, orders gather here into fuller batches
_MAX_LOSSES = 5


@dataclass
class _Waiting:
    order: Order
    answered: asyncio.Future[FetchResponse]
    losses: int = 0


@dataclass
class _Sent:
    orders: list[int]
    worker: str | None = None
    heard_at: float = field(default_factory=monotonic)


class Dispatcher:
    """Gets each order answered once, however many workers and brokers come and go meanwhile."""

    def __init__(
        self, client: BrokerClient, recipe: Recipe, publish: Publisher, batch_size: int, patience: float
    ) -> None:
        self._client = client
        self._recipe = recipe
        self._publish = publish
        self._batch_size = batch_size
        self._patience = patience
        self.jar = CrawlJar()
        self._waiting: dict[int, _Waiting] = {}
        self._unsent = deque[int]()
        self._sent: dict[str, _Sent] = {}
        self._names = map(str, count())
        self._workers: set[str] = set()
        self._may_send = asyncio.Event()
        self._served_at = monotonic()
        self._failure: BaseException | None = None

    async def ask(self, order: Order) -> FetchResponse:
        if self._failure:
            raise self._failure
        waiting = self._waiting[order.number] = _Waiting(order, asyncio.get_running_loop().create_future())
        self._unsent.append(order.number)
        self._may_send.set()
        try:
            return await waiting.answered
        finally:
            del self._waiting[order.number]

    async def run(self) -> None:
        """Until cancelled. A failure is handed to everyone who asks."""
        try:
            async with asyncio.TaskGroup() as tasks:
                for work in (self._send(), self._listen(), self._watch()):
                    tasks.create_task(work)
        except ExceptionGroup as failures:
            failure = failures.exceptions[0]
            self._failure = (
                failure
                if isinstance(failure, WorkersUnavailable)
                else WorkersUnavailable(f"lost touch with the workers: {failure!r}")
            )
            for waiting in self._waiting.values():
                if not waiting.answered.done():
                    waiting.answered.set_exception(self._failure)
        finally:
            await self._client.take_back(list(self._sent))

    async def _send(self) -> None:
        while await self._may_send.wait():
            self._may_send.clear()
            while self._unsent and sum(sent.worker is None for sent in self._sent.values()) < _MAX_UNCLAIMED:
                numbers = [self._unsent.popleft() for _ in range(min(self._batch_size, len(self._unsent)))]
                if orders := [waiting.order for waiting in self._unanswered(numbers)]:
                    name = next(self._names)
                    self._sent[name] = _Sent(numbers)
                    self._publish(EventType.BATCH_SENT, batch=name, urls=len(orders))
                    await self._client.send(
                        name, Batch(self._recipe, orders, self.jar.for_urls(order.url for order in orders))
                    )

    async def _listen(self) -> None:
        async for report in self._client.reports():
            if report.refusal:
                raise WorkersUnavailable(f"the worker {report.worker} cannot serve this crawl: {report.refusal}")
            self._receive(report)

    def _receive(self, report: Report) -> None:
        """A report on a batch that was given up for lost changes nothing."""
        self._served_at = monotonic()
        if (sent := self._sent.get(report.batch)) is None:
            return
        if sent.worker is None:
            self._may_send.set()
        if report.worker not in self._workers:
            self._workers.add(report.worker)
            self._publish(EventType.WORKER_STARTED, worker=report.worker)
        sent.worker, sent.heard_at = report.worker, monotonic()
        self.jar.update(report.cookies)
        for answer in report.answers:
            for waiting in self._unanswered([answer.number]):
                waiting.answered.set_result(answer.response())
        if report.is_last:
            self._send_again(self._sent.pop(report.batch))  # in case an earlier report went missing

    async def _watch(self) -> None:
        while True:
            began = monotonic()
            await asyncio.sleep(HEARTBEAT_SECONDS)
            if monotonic() - began > 3 * HEARTBEAT_SECONDS:
                continue  # it was we who were busy, and reports may be waiting unread
            lost = [name for name, sent in self._sent.items() if monotonic() - sent.heard_at > LOST_AFTER_SECONDS]
            await self._client.take_back(lost)
            for name in filter(self._sent.__contains__, lost):
                sent = self._sent.pop(name)
                if sent.worker:
                    self._publish(EventType.BATCH_LOST, batch=name, worker=sent.worker)
                self._send_again(sent)
            await self._check_patience()

    async def _check_patience(self) -> None:
        if not self._waiting or (monotonic() - self._served_at > 1 and await self._client.is_queue_served()):
            self._served_at = monotonic()
        elif monotonic() - self._served_at > self._patience:
            broker, waited = self._client.label, f"for {self._patience:g} s"
            if not self._client.is_connected:
                raise WorkersUnavailable(f"the broker at {broker} has been out of reach {waited}: start Redis there")
            raise WorkersUnavailable(
                f"no worker has answered {waited}: start one with graph-crawler worker --broker {broker}"
            )

    def _send_again(self, sent: _Sent) -> None:
        for waiting in self._unanswered(sent.orders):
            waiting.losses += sent.worker is not None
            if waiting.losses < _MAX_LOSSES:
                self._unsent.appendleft(waiting.order.number)
            else:
                reason = f"{_MAX_LOSSES} workers in a row were lost while fetching it"
                waiting.answered.set_result(FetchResponse(waiting.order.url, error=reason, failure=Failure.UNREADABLE))
        self._may_send.set()

    def _unanswered(self, numbers: list[int]) -> list[_Waiting]:
        return [waiting for waiting in map(self._waiting.get, numbers) if waiting and not waiting.answered.done()]
