"""What someone other than the operator may ask of a crawl."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from graph_crawler.application.services.driver_factory import DriverRegistry
from graph_crawler.application.services.hosting.settings import HostSettings
from graph_crawler.application.services.targets import web_target
from graph_crawler.domain import urls
from graph_crawler.domain.addresses import is_private_host
from graph_crawler.domain.built_in import BUILT_IN_PLUGINS
from graph_crawler.domain.dto.service_dto import CrawlStatus
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects.config import CrawlerConfig

SECRETS = ("headers", "cookies", "auth")
OPEN_OPTIONS = (*(each.name for each in fields(CrawlerConfig) if each.metadata["kept"] == "saved"), "plugins", *SECRETS)
DRIVERS = tuple(DriverRegistry.built_in)
NO_PRIVATE = "a private address, which this server crawls only if it was started with --allow-private"

MOST = {
    "max_depth": 1_000_000,
    "timeout": 24 * 3600,
    "concurrency": 256,
    "per_host": 256,
    "request_delay": 60,
    "request_timeout": 300,
    "retries": 10,
    "max_body_bytes": 64 * 1024 * 1024,
}
_LONGEST = {"url": 10_000, "url_rules": 100, "allowed_domains": 1000, "plugins": 20}


@dataclass
class CrawlRequest:
    urls: list[str]  # with no password
    options: dict[str, Any]  # with no secret
    secrets: dict[str, Any] = field(repr=False)  # "url" is there if one held a password


def read_request(body: Mapping[str, Any], settings: HostSettings) -> CrawlRequest:
    """`url`, and options by name. It touches no file."""
    options = dict(body)
    for name, most in _LONGEST.items():
        if isinstance(options.get(name), list) and len(options[name]) > most:
            raise ConfigError(f"{name} may list at most {most:,} on this server")
    typed = options.pop("url", None)
    typed = [typed] if isinstance(typed, str) else typed
    if not typed or not isinstance(typed, list) or not all(isinstance(each, str) for each in typed):
        raise ConfigError("url must be a web address, or a list of them")
    targets = list(map(web_target, typed))
    starts = [urls.normalize(target, keep_route=True) or "" for target in targets]
    config = _checked(options, settings)
    if not settings.allow_private:
        for host in filter(is_private_host, map(urls.host_of, starts)):
            raise ConfigError(f"{host} is {NO_PRIVATE}")
    secrets = {name: value for name in SECRETS if (value := getattr(config, name))}
    if any(urls.without_credentials(target) != target for target in targets):
        secrets["url"] = targets
    return CrawlRequest(starts, config.for_saving()[0], secrets)


def read_resume(status: CrawlStatus, secrets: Mapping[str, Any], settings: HostSettings) -> CrawlRequest:
    """Today's settings judge it again, since the server may have been restarted with stricter ones."""
    if not secrets.keys() <= {"url", *SECRETS}:
        raise ConfigError(f"a resume takes only {', '.join(SECRETS)}, and the url with its password")
    limit = {"max_pages": min(status.options["max_pages"], settings.max_pages)}
    request = read_request({"url": status.urls} | status.options | limit | dict(secrets), settings)
    if request.urls != status.urls:
        raise ConfigError("a resume must name the same URLs")
    # `auth` goes to every typed origin, so it can stand for a URL's password only if there is one.
    has_one_origin = len(set(map(urls.origin_of, status.urls))) == 1
    given = {*request.secrets, *(["url"] if has_one_origin and "auth" in request.secrets else [])}
    if missing := sorted(set(status.credentials) - given):
        names = " and ".join("the url's password" if name == "url" else name for name in missing)
        raise ConfigError(f"this crawl used {names}, which is never stored: give it again")
    return request


def _checked(options: dict[str, Any], settings: HostSettings) -> CrawlerConfig:
    for name in options.keys() & CrawlerConfig.__dataclass_fields__.keys() - set(OPEN_OPTIONS):
        raise ConfigError(f"{name} is the server's to choose: a request cannot set it")
    if not isinstance(options.get("cookies"), Mapping | None):
        raise ConfigError("cookies must be names with their values: a request cannot name a file")
    options.setdefault("max_pages", min(CrawlerConfig().max_pages or 0, settings.max_pages))
    config = CrawlerConfig(**options)
    if config.driver not in DRIVERS:
        raise ConfigError(f"driver must be one of {', '.join(DRIVERS)}")
    for plugin in config.plugins:
        given = plugin if isinstance(plugin, Mapping) else {"name": plugin}
        if given["name"] not in BUILT_IN_PLUGINS or "model" in given:
            raise ConfigError(f"plugins may only be {', '.join(BUILT_IN_PLUGINS)}, and with the default model")
    if config.allow_private and not settings.allow_private:
        raise ConfigError("allow_private needs a server that was started with --allow-private")
    for name, most in (MOST | {"max_pages": settings.max_pages}).items():
        value = getattr(config, name)
        if name == "max_pages" if value is None else value > most:
            raise ConfigError(f"{name} may be at most {most:,} on this server")
    return config
