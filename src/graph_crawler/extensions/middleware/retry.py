from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext, MiddlewareType
from graph_crawler.domain.limits import MAX_PAUSE_SECONDS
from graph_crawler.domain.value_objects.response import TRANSIENT_FAILURES
from graph_crawler.extensions.middleware.rate_limit import retry_after

_TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504})


class RetryMiddleware(BaseMiddleware):
    """Asks again after a failure that may pass, waiting twice as long each time."""

    order = 80
    middleware_type = MiddlewareType.POST_REQUEST

    def __init__(self, retries: int = 2, backoff: float = 0.2) -> None:
        self._retries = retries
        self._backoff = backoff

    def process(self, context: MiddlewareContext) -> None:
        response = context.response
        if response is None or not context.sent or context.retry_in is not None or context.method != "GET":
            return
        if response.failure in TRANSIENT_FAILURES or response.status_code in _TRANSIENT_STATUSES:
            done, asked = context.data.get("retries", 0), retry_after(response) or 0.0
            if done < self._retries and asked <= MAX_PAUSE_SECONDS:
                context.data["retries"] = done + 1
                context.retry_in = max(asked, min(self._backoff * 2**done, MAX_PAUSE_SECONDS))
