from graph_crawler.application.services.plugin_factory import with_defaults
from graph_crawler.application.services.targets import Start
from graph_crawler.application.use_cases.crawling.middleware_chain import MiddlewareChain
from graph_crawler.domain.interfaces.middleware import BaseMiddleware
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.extensions.middleware.address_guard import AddressGuard
from graph_crawler.extensions.middleware.credentials import CredentialsMiddleware
from graph_crawler.extensions.middleware.rate_limit import RateLimitMiddleware
from graph_crawler.extensions.middleware.retry import RetryMiddleware
from graph_crawler.extensions.middleware.robots import RobotsMiddleware


def complete_chain(own: MiddlewareChain, config: CrawlerConfig, start: Start) -> MiddlewareChain:
    """The user's middleware among the defaults that the options call for."""
    defaults: list[BaseMiddleware] = [
        AddressGuard(start.logins, config.allow_private),
        RateLimitMiddleware(),
        RetryMiddleware(config.retries),
    ]
    if config.respect_robots:
        defaults.append(RobotsMiddleware())
    logins = {origin: login or config.auth for origin, login in start.logins.items()}
    if config.headers or config.cookies or any(logins.values()):
        defaults.append(CredentialsMiddleware(logins, config.headers or {}, config.cookies or {}))
    return MiddlewareChain(with_defaults(defaults, own))
