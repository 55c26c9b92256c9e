import asyncio
from collections.abc import Awaitable
from time import monotonic
from typing import NamedTuple

from graph_crawler.domain import urls
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext
from graph_crawler.domain.robots_file import download_robots
from graph_crawler.domain.value_objects.response import HOST_FAILURES, Failure
from graph_crawler.extensions.middleware.robots_rules import RobotsRules

_GOOD_FOR_SECONDS = 24 * 3600  # RFC 9309, section 2.4
# These say that the host itself cannot be reached, which is the more useful thing to report of its pages.
_HOST_FAILURES = HOST_FAILURES | {Failure.PRIVATE}


class _Policy(NamedTuple):
    expires: float
    rules: RobotsRules | None = None
    refusal: tuple[str, Failure] | None = None  # of everything


class RobotsMiddleware(BaseMiddleware):
    """Obeys each origin's robots.txt, read as `user_agent` or else as the request's own."""

    order = 20

    def __init__(self, user_agent: str | None = None) -> None:
        self._user_agent = user_agent
        self.setup()

    def setup(self) -> None:
        self._policies: dict[str, _Policy] = {}
        self._locks: dict[str, asyncio.Lock] = {}

    def process(self, context: MiddlewareContext) -> Awaitable[None] | None:
        if context.is_for_policy:
            return None
        origin = urls.origin_of(context.url)
        policy = self._policies.get(origin)
        if policy is None or policy.expires < monotonic():
            return self._load_and_apply(origin, policy, context)
        _apply(policy, context)
        return None

    async def _load_and_apply(self, origin: str, stale: _Policy | None, context: MiddlewareContext) -> None:
        async with self._locks.setdefault(origin, asyncio.Lock()):
            if self._policies.get(origin) is stale:
                self._policies[origin] = await self._load(origin, context)
        _apply(self._policies[origin], context)

    async def _load(self, origin: str, context: MiddlewareContext) -> _Policy:
        assert context.fetch_file is not None
        response, final_url = await download_robots(f"{origin}/robots.txt", context.fetch_file)
        expires, status = monotonic() + _GOOD_FOR_SECONDS, response.status_code or 200
        if response.failure in _HOST_FAILURES and urls.origin_of(final_url) == origin:
            return _Policy(expires, refusal=(response.error or "", response.failure))
        if (response.failure and response.failure is not Failure.REFUSED) or status >= 500:
            cause = response.error or f"it answered {status}"
            context.publish(EventType.ROBOTS_UNAVAILABLE, origin=origin, error=cause)
            return _Policy(expires, refusal=(f"robots.txt cannot be read, which forbids all ({cause})", Failure.ROBOTS))
        rules = None
        if response.ok:
            body = response.markup.encode(errors="replace") if isinstance(response.markup, str) else response.markup
            rules = RobotsRules(body, self._user_agent or context.header("user-agent") or "")
            context.host.delay = max(context.host.delay, rules.crawl_delay)
        context.publish(EventType.ROBOTS_LOADED, origin=origin, status_code=status)
        return _Policy(expires, rules)


def _apply(policy: _Policy, context: MiddlewareContext) -> None:
    refusal = policy.refusal
    if policy.rules and not policy.rules.allows(context.url):
        refusal = f"robots.txt forbids it ({policy.rules.rule_against(context.url)})", Failure.ROBOTS
    if refusal:
        context.refuse(*refusal)
        if refusal[1] is Failure.ROBOTS:
            context.publish(EventType.ROBOTS_BLOCKED, url=context.url, reason=refusal[0])
