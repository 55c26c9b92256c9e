import os
from collections.abc import Mapping
from typing import Any, Self

from graph_crawler.api.sync_crawler import Crawler
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import ConfigError
from graph_crawler.infrastructure.config_file import read_config_file


class EasyDistributedCrawler:
    """A Celery crawl from one dict, or from a JSON, TOML or YAML file: `urls`, `broker`, and any crawl options."""

    def __init__(self, config: Mapping[str, Any] | str | os.PathLike[str]) -> None:
        options = dict(config if isinstance(config, Mapping) else read_config_file(config))
        self._urls = options.pop("urls", None) or options.pop("url", None)
        mode_config = {"broker": options.pop("broker")} if "broker" in options else {}
        if not isinstance(given := options.pop("mode_config", {}), Mapping) or "broker" not in {**mode_config, **given}:
            raise ConfigError("a distributed crawl needs a broker, such as broker: redis://localhost:6379/0")
        self.crawler = Crawler(**{"mode": "celery", "mode_config": {**given, **mode_config}, **options})

    @classmethod
    def from_dict(cls, config: Mapping[str, Any]) -> Self:
        return cls(config)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Self:
        return cls(path)

    def crawl(self, url: str | list[str] | None = None) -> Graph:
        """Crawl `url`, or else the configuration's `urls`."""
        if not (targets := url or self._urls):
            raise ConfigError("there is nothing to crawl: add urls to the configuration")
        return self.crawler.crawl(targets)
