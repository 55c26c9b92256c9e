from collections import Counter
from time import monotonic

from graph_crawler.domain import urls
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext, MiddlewareType
from graph_crawler.domain.value_objects.response import TRANSIENT_FAILURES

_OUTAGE_STATUSES = frozenset({500, 502, 503, 504})


class ErrorRecoveryMiddleware(BaseMiddleware):
    """Outlasts an outage: when retries are used up, the host is rested and the URL is tried again later.

    A URL that goes on failing while its host answers others is simply broken, and is let go.
    So is every URL of a host that has been down for `patience` seconds.
    """

    order = 90
    middleware_type = MiddlewareType.POST_REQUEST

    def __init__(self, patience: float = 60.0, rest: float = 1.0) -> None:
        self._patience = patience
        self._rest = rest
        self.setup()

    def setup(self) -> None:
        self._answers = Counter[str]()
        self._down_since: dict[str, float] = {}

    def process(self, context: MiddlewareContext) -> None:
        response = context.response
        if response is None or not context.sent:
            return
        host, now = urls.authority_of(context.url), monotonic()
        if response.failure not in TRANSIENT_FAILURES and response.status_code not in _OUTAGE_STATUSES:
            self._answers[host] += 1
            if self._down_since.pop(host, None) is not None:
                context.publish(EventType.HOST_RECOVERED, host=host)
        elif context.retry_in is None and not self._is_broken_alone(context, host):
            down_for = now - self._down_since.setdefault(host, now)
            if down_for < self._patience:
                context.retry_in = max(self._rest, down_for / 4)
                # The others go first, so that their answers can show the host to be well.
                context.host.pause_until(now + context.retry_in * 0.8)
                context.publish(EventType.HOST_RESTED, host=host, seconds=context.retry_in)

    def _is_broken_alone(self, context: MiddlewareContext, host: str) -> bool:
        """Twice, since answers that were in flight as the outage began or ended could mislead once."""
        answers_then, strikes = context.data.get("recovery", (self._answers[host], 0))
        strikes += self._answers[host] > answers_then or (strikes > 0 and host not in self._down_since)
        context.data["recovery"] = self._answers[host], strikes
        return bool(strikes >= 2)
