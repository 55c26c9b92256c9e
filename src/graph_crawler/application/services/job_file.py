import os
from collections.abc import Mapping
from typing import Any

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.infrastructure.config_file import read_config_file


def read_job(source: Mapping[str, Any] | str | os.PathLike[str]) -> tuple[list[Any], dict[str, Any]]:
    """The targets and options in a config file or dict, which may also have `urls`, `exclude` and `broker`."""
    options = dict(source) if isinstance(source, Mapping) else read_config_file(source)

    def take(*names: str) -> list[Any]:
        values = [options.pop(name) for name in names if name in options]
        return [item for value in values for item in (value if isinstance(value, list | tuple) else [value])]

    targets, brokers = take("url", "urls"), take("broker")
    if rules := [{"pattern": pattern, "should_scan": False} for pattern in take("exclude")] + take("url_rules"):
        options["url_rules"] = rules
    try:
        options = CrawlerConfig(**options).options()
    except ConfigError as error:
        raise error if isinstance(source, Mapping) else ConfigError(f"{source}: {error}") from None
    for broker in brokers:
        options = {"mode": "celery", **options, "mode_config": {**(options.get("mode_config") or {}), "broker": broker}}
    return targets, options
