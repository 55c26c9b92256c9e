import asyncio
import logging
from collections import deque
from collections.abc import Awaitable
from inspect import isawaitable

from graph_crawler.domain.errors import unknown_name
from graph_crawler.domain.events.events import CrawlerEvent, EventType
from graph_crawler.domain.interfaces.event_bus import Subscriber

logger = logging.getLogger("graph_crawler")


class EventBus:
    """Hands events to subscribers, sync or async. One that raises is logged, and harms nothing.

    With `history_size`, the latest events of every type are also kept in `history`.
    """

    def __init__(self, history_size: int = 0) -> None:
        self.history: deque[CrawlerEvent] = deque(maxlen=history_size)
        self.wanted: set[EventType] = set(EventType) if history_size else set()
        self._subscribers: dict[EventType, tuple[Subscriber, ...]] = {}
        self._running: set[asyncio.Task[None]] = set()

    def subscribe(self, event_type: EventType | str | None, subscriber: Subscriber) -> None:
        """Call `subscriber(event)` for each event of this type, or of every type if it is None."""
        for each in _types(event_type):
            self._subscribers[each] = (*self._subscribers.get(each, ()), subscriber)
            self.wanted.add(each)

    def unsubscribe(self, event_type: EventType | str | None, subscriber: Subscriber) -> None:
        for each in _types(event_type):
            others = tuple(other for other in self._subscribers.get(each, ()) if other != subscriber)
            self._subscribers[each] = others
            if not others and not self.history.maxlen:
                self.wanted.discard(each)

    def publish(self, event: CrawlerEvent) -> None:
        self.history.append(event)
        for subscriber in self._subscribers.get(event.event_type, ()):
            try:
                result = subscriber(event)
                if result is not None and isawaitable(result):
                    self._start(result, event)
            except Exception:
                logger.exception("a subscriber to %s failed", event.event_type)

    async def drain(self) -> None:
        """Wait for the async subscribers that are still running in this event loop."""
        loop = asyncio.get_running_loop()
        while running := [task for task in self._running.copy() if task.get_loop() is loop]:
            await asyncio.wait(running)

    def _start(self, result: Awaitable[object], event: CrawlerEvent) -> None:
        async def finish() -> None:
            try:
                await result
            except Exception:
                logger.exception("a subscriber to %s failed", event.event_type)

        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            asyncio.run(finish())
        else:
            task = loop.create_task(finish())
            self._running.add(task)
            task.add_done_callback(self._running.discard)


def _types(event_type: EventType | str | None) -> list[EventType]:
    try:
        return list(EventType) if event_type is None else [EventType(event_type.lower())]
    except ValueError:
        raise unknown_name("event type", event_type, EventType) from None
