from typing import Any

from graph_crawler.domain.events.event_bus import EventBus
from graph_crawler.domain.events.events import CrawlerEvent, EventType
from graph_crawler.domain.interfaces.event_bus import IEventBus


class Publisher:
    """A crawl's side of the bus: it builds an event only if someone wants that type."""

    __slots__ = ("_bus", "wanted")

    def __init__(self, bus: IEventBus | None = None) -> None:
        # A subclass may override `publish` to see everything, so only our own class is trusted to filter.
        if type(bus) is EventBus:
            self._bus = bus
        else:
            self._bus = EventBus()
            if bus is not None:
                self._bus.subscribe(None, bus.publish)
        self.wanted = self._bus.wanted

    def __call__(self, event_type: EventType, /, **data: Any) -> None:
        if event_type in self.wanted:
            self._bus.publish(CrawlerEvent(event_type, data))

    async def drain(self) -> None:
        await self._bus.drain()
