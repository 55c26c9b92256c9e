from collections.abc import Awaitable
from time import monotonic

from graph_crawler.domain import urls
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext, MiddlewareType
from graph_crawler.domain.value_objects.response import TRANSIENT_FAILURES, FetchResponse

_OUTAGE_STATUSES = frozenset({500, 502, 503, 504})
_PROBE = {"Cache-Control": "no-cache"}


class ErrorRecoveryMiddleware(BaseMiddleware):
    """Outlasts an outage: when retries are used up, the host is rested and the URL is tried again later.

    To tell an outage from one broken page, it asks again for a page that the host did serve.
    A host that has been down for `patience` seconds is given up.
    """

    order = 90
    middleware_type = MiddlewareType.POST_REQUEST

    def __init__(self, patience: float = 60.0, rest: float = 1.0) -> None:
        self._patience = patience
        self._rest = rest
        self.setup()

    def setup(self) -> None:
        self._good_pages: dict[str, str] = {}
        self._down_since: dict[str, float] = {}

    def process(self, context: MiddlewareContext) -> Awaitable[None] | None:
        response, host = context.response, urls.authority_of(context.url)
        if response is None or not context.sent or context.method != "GET":
            return None
        if not _is_down(response):
            if context.is_page:
                self._good_pages[host] = context.url
            if self._down_since.pop(host, None) is not None:
                context.publish(EventType.HOST_RECOVERED, host=host)
            return None
        is_probe = context.is_for_policy and host in self._good_pages
        return None if is_probe or context.retry_in is not None else self._recover(context, host)

    async def _recover(self, context: MiddlewareContext, host: str) -> None:
        assert context.fetch_file is not None
        if monotonic() - self._down_since.setdefault(host, monotonic()) >= self._patience:
            return
        good_page = self._good_pages.get(host)
        if good_page and not _is_down(await context.fetch_file(good_page, 1, _PROBE, is_for_policy=True)):
            # An outage may have ended just now, so the page gets one more try.
            context.retry_in = None if context.data.get("host_was_well") else 0.0
            context.data["host_was_well"] = True
            return
        now = monotonic()
        context.data["host_was_well"] = False
        context.retry_in = max(self._rest, (now - self._down_since.get(host, now)) / 4)
        context.host.pause_until(now + context.retry_in)
        context.publish(EventType.HOST_RESTED, host=host, seconds=context.retry_in)


def _is_down(response: FetchResponse) -> bool:
    return response.failure in TRANSIENT_FAILURES or response.status_code in _OUTAGE_STATUSES
