import asyncio
import re
from collections.abc import Awaitable
from time import monotonic, time

from graph_crawler.domain import urls
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext
from graph_crawler.domain.limits import MAX_PAUSE_SECONDS, MAX_THROTTLED_SECONDS
from graph_crawler.domain.value_objects.response import Failure, FetchResponse
from graph_crawler.extensions.middleware.http_dates import parse_http_date

_FIRST_SLOWDOWN = 0.1
_MAX_SLOWDOWN = {429: 5.0, 503: 0.5}  # a 503 is as often one broken page as a busy host
_RECOVERY = 0.9  # what is left of the slowdown after each good answer


class RateLimitMiddleware(BaseMiddleware):
    """Keeps the gap between requests to a host, and widens it when the host answers 429 or 503."""

    order = 70

    def __init__(self, requests_per_second: float | None = None, *, delay: float = 0.0) -> None:
        if delay < 0 or (requests_per_second is not None and requests_per_second <= 0):
            raise ConfigError("requests_per_second must be above 0, and delay at least 0")
        self._delay = max(delay, 1 / requests_per_second if requests_per_second else 0.0)
        self.setup()

    def setup(self) -> None:
        self._throttled_since: dict[str, float] = {}  # hosts whose every answer since then was "slow down"
        self._slowed_at: dict[str, float] = {}
        self._abandoned: set[str] = set()

    def process(self, context: MiddlewareContext) -> Awaitable[None] | None:
        host, now = context.host, monotonic()
        if self._abandoned and urls.authority_of(context.url) in self._abandoned:
            reason = f"its host asked us to slow down for {MAX_THROTTLED_SECONDS:g} s on end; try later"
            context.refuse(reason, Failure.UNREADABLE)
            return None
        if self._delay > host.delay:
            host.delay = self._delay
        if host.ready_at > now:
            return self._wait_for_turn(context)
        host.last_sent = now
        return None

    async def _wait_for_turn(self, context: MiddlewareContext) -> None:
        host = context.host
        context.publish(EventType.RATE_LIMIT_WAIT, url=context.url, seconds=host.ready_at - monotonic())
        while (wait := host.ready_at - monotonic()) > 0:  # noqa: ASYNC110  (another request may take the turn)
            await asyncio.sleep(wait + 0.001)
        host.last_sent = monotonic()

    def on_response(self, context: MiddlewareContext) -> None:
        response, host = context.response, context.host
        if response is None or not context.sent:
            return
        if response.status_code in _MAX_SLOWDOWN:
            self._slow_down(context, response, _MAX_SLOWDOWN[response.status_code])
        elif host.slowdown and not response.failure:
            host.slowdown = host.slowdown * _RECOVERY if host.slowdown > _FIRST_SLOWDOWN / 20 else 0.0
            self._throttled_since.pop(urls.authority_of(context.url), None)

    def _slow_down(self, context: MiddlewareContext, response: FetchResponse, most: float) -> None:
        host, authority, now = context.host, urls.authority_of(context.url), monotonic()
        # Requests that were already in flight tell nothing new.
        if now - (response.elapsed or 0) >= self._slowed_at.get(authority, 0):
            host.slowdown = max(host.slowdown, min(max(2 * host.slowdown, _FIRST_SLOWDOWN), most))
            self._slowed_at[authority] = now
        asked = retry_after(response) or 0.0
        if now - self._throttled_since.setdefault(authority, now) >= MAX_THROTTLED_SECONDS:
            self._abandoned.add(authority)
            host.slowdown = host.delay = 0.0
            context.publish(EventType.HOST_ABANDONED, host=authority)
            return
        host.pause_until(now + min(asked, MAX_PAUSE_SECONDS))
        context.publish(EventType.HOST_THROTTLED, host=authority, pause=min(asked, MAX_PAUSE_SECONDS), gap=host.gap)


def retry_after(response: FetchResponse) -> float | None:
    """The seconds that the server asked us to wait. A date is read against the server's own clock."""
    value = response.headers.get("retry-after", "").partition("\n")[0]
    if not value or re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
        return float(value) if value else None
    until = parse_http_date(value)
    return until and max(0.0, until - (parse_http_date(response.headers.get("date")) or time()))
