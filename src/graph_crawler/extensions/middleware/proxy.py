import re
from collections import Counter, deque
from collections.abc import Iterable
from time import monotonic

from graph_crawler.domain import urls
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext
from graph_crawler.domain.value_objects.response import TRANSIENT_FAILURES, Failure

_PROXY_URL = re.compile(r"(?:(?:https?|socks4a?|socks5h?)://)?[^\s/]+/?", re.IGNORECASE)
_PROXY_LOGIN_REFUSED = 407
_STRIKES = 3  # failures in a row that could each be the site's own


class ProxyMiddleware(BaseMiddleware):
    """Sends each request through the next HTTP or SOCKS proxy, never directly. A dead one is rested."""

    order = 35

    def __init__(self, proxies: Iterable[str], rest: float = 30.0) -> None:
        self._proxies = deque([proxies] if isinstance(proxies, str) else proxies)
        if not self._proxies or not all(map(_PROXY_URL.fullmatch, self._proxies)):
            raise ConfigError("proxies must be addresses such as 'http://host:3128' or 'socks5h://host:1080'")
        self._rest = rest
        self._rested_until = dict.fromkeys(self._proxies, 0.0)
        self._strikes = Counter[str]()

    def process(self, context: MiddlewareContext) -> None:
        now, failed = monotonic(), context.data.get("failed_proxies", ())
        # Of those equally fit, the first is the one that has waited longest.
        context.proxy = min(self._proxies, key=lambda proxy: (max(self._rested_until[proxy], now), proxy in failed))
        self._proxies.remove(context.proxy)
        self._proxies.append(context.proxy)

    def on_response(self, context: MiddlewareContext) -> None:
        response, proxy = context.response, context.proxy
        if response is None or not context.sent or proxy is None or proxy not in self._rested_until:
            return
        if response.status_code == _PROXY_LOGIN_REFUSED:
            response.error, response.failure = "the proxy refused its login; check the proxy settings", Failure.PROXY
        if response.failure not in TRANSIENT_FAILURES:
            self._strikes[proxy], self._rested_until[proxy] = 0, 0.0
            return
        self._strikes[proxy] += 1
        failed = context.data.setdefault("failed_proxies", set())
        failed.add(proxy)
        if response.failure is Failure.PROXY or self._strikes[proxy] >= _STRIKES:
            self._rested_until[proxy] = monotonic() + self._rest
            context.publish(EventType.PROXY_RESTED, proxy=urls.without_credentials(proxy), seconds=self._rest)
            if len(failed) < len(self._rested_until):
                context.retry_in = 0.0  # not the page's fault, so not one of its retries
