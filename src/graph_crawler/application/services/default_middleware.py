from os import PathLike
from time import time

from graph_crawler.application.services.plugin_factory import with_defaults
from graph_crawler.application.services.targets import Start
from graph_crawler.application.use_cases.crawling.middleware_chain import MiddlewareChain, overrides_on_response
from graph_crawler.domain.built_in import is_built_in
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareType
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.domain.value_objects.cookie import Cookie
from graph_crawler.extensions.middleware.address_guard import AddressGuard
from graph_crawler.extensions.middleware.credentials import CredentialsMiddleware
from graph_crawler.extensions.middleware.rate_limit import RateLimitMiddleware
from graph_crawler.extensions.middleware.retry import RetryMiddleware
from graph_crawler.extensions.middleware.robots import RobotsMiddleware


def complete_chain(own: MiddlewareChain, config: CrawlerConfig, start: Start) -> MiddlewareChain:
    """The user's middleware among the defaults that the options call for."""
    defaults: list[BaseMiddleware] = [
        AddressGuard(() if config.public_only else start.logins, config.allow_private),
        RateLimitMiddleware(),
        RetryMiddleware(config.retries),
    ]
    if config.respect_robots:
        defaults.append(RobotsMiddleware())
    if start.has_credentials(config):
        logins = {origin: login or config.auth for origin, login in start.logins.items()}
        defaults.append(CredentialsMiddleware(logins, config.headers or {}, *_cookies(config, start)))
    return MiddlewareChain(with_defaults(defaults, own))


def _cookies(config: CrawlerConfig, start: Start) -> tuple[list[Cookie], dict[str, dict[str, str]]]:
    """The cookies, and the local storage by origin."""
    if not isinstance(config.cookies, str | PathLike):
        return [Cookie(name, value) for name, value in (config.cookies or {}).items()], {}
    from graph_crawler.infrastructure.cookie_file import read_cookie_file

    cookies, storage = read_cookie_file(config.cookies)
    ours = [cookie for cookie in cookies if any(cookie.is_for_host(origin + "/") for origin in start.logins)]
    if all(0 < cookie.expires < time() for cookie in ours) and not storage.keys() & start.logins.keys():
        fault = "its cookies for this site have expired" if ours else f"it has no cookie for {min(start.logins)}"
        raise ConfigError(f"{config.cookies} would not log you in, as {fault}: log in and save it again")
    return ours, storage


def reads_bodies(chain: MiddlewareChain) -> bool:
    """Whether some middleware may look at an answer's body: the cache, or one of the user's that sees answers."""
    for each in chain:
        sees_answers = getattr(each, "middleware_type", None) == MiddlewareType.POST_REQUEST or overrides_on_response(
            each
        )
        is_own = not is_built_in(type(each))
        if getattr(each, "reads_bodies", is_own and sees_answers):
            return True
    return False
