from collections.abc import Callable
from typing import Protocol, runtime_checkable

from graph_crawler.domain.events.events import CrawlerEvent, EventType

Subscriber = Callable[[CrawlerEvent], object]


@runtime_checkable
class IEventBus(Protocol):
    def subscribe(self, event_type: EventType, subscriber: Subscriber, /) -> object: ...

    def publish(self, event: CrawlerEvent, /) -> object: ...
