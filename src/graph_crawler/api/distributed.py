import os
from collections.abc import Mapping
from typing import Any

from graph_crawler.api.sync_crawler import Crawler
from graph_crawler.application.services.job_file import read_job
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import ConfigError


class EasyDistributedCrawler:
    """A Celery crawl from one dict, or from a JSON, TOML or YAML file: `urls`, `broker`, and any crawl options."""

    def __init__(self, config: Mapping[str, Any] | str | os.PathLike[str]) -> None:
        self._urls, options = read_job(config)
        if "broker" not in (options.get("mode_config") or {}):
            raise ConfigError("a distributed crawl needs a broker, such as broker: redis://localhost:6379/0")
        options.setdefault("mode", "celery")
        self.crawler = Crawler(**options)

    def crawl(self, url: str | list[str] | None = None) -> Graph:
        """Crawl `url`, or else the configuration's `urls`."""
        if not (targets := url or self._urls):
            raise ConfigError("there is nothing to crawl: add urls to the configuration")
        return self.crawler.crawl(targets)
