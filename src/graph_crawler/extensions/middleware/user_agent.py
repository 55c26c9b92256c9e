from collections.abc import Iterable

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext


class UserAgentMiddleware(BaseMiddleware):
    """Sends each of these in turn. robots.txt is still read as the crawl's own `user_agent`."""

    order = 30

    def __init__(self, user_agents: Iterable[str]) -> None:
        self._agents = [user_agents] if isinstance(user_agents, str) else list(user_agents)
        self._turn = -1
        if not self._agents:
            raise ConfigError("UserAgentMiddleware needs at least one user agent")

    def process(self, context: MiddlewareContext) -> None:
        self._turn += 1
        context.headers = {name: value for name, value in context.headers.items() if name.lower() != "user-agent"}
        context.headers["User-Agent"] = self._agents[self._turn % len(self._agents)]
