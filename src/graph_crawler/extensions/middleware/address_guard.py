from collections.abc import Iterable

from graph_crawler.domain import urls
from graph_crawler.domain.addresses import PRIVATE_ADDRESS, is_private_host
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext
from graph_crawler.domain.value_objects.request import Reach
from graph_crawler.domain.value_objects.response import Failure


class AddressGuard(BaseMiddleware):
    """Refuses hosts that are private on their face, and tells the driver what to make of DNS answers."""

    order = 0

    def __init__(self, typed_origins: Iterable[str], allow_private: bool = False) -> None:
        self._allow_private = allow_private
        self._reaches: dict[str, Reach | None] = {
            twin: Reach.TYPED for origin in typed_origins for twin in urls.with_https_upgrade(origin)
        }

    def process(self, context: MiddlewareContext) -> None:
        if self._allow_private:
            context.reach = Reach.ANY
            return
        origin = urls.origin_of(context.url)
        if origin not in self._reaches:
            host = urls.host_of(context.url)
            self._reaches[origin] = None if is_private_host(host) else Reach.PUBLIC
        if reach := self._reaches[origin]:
            context.reach = reach
        else:
            context.refuse(f"its host is {PRIVATE_ADDRESS}", Failure.PRIVATE)

    def on_response(self, context: MiddlewareContext) -> None:
        if context.response and context.response.failure is Failure.PRIVATE:
            context.publish(EventType.ADDRESS_BLOCKED, url=context.url)
