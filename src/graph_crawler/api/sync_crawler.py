import asyncio
from typing import Any, Self

from graph_crawler.api.async_crawler import AsyncCrawler
from graph_crawler.api.options_signature import constructor_of, function_of, method_of
from graph_crawler.application.use_cases.crawling.parts import Targets
from graph_crawler.application.use_cases.crawling.sitemap_spider import SitemapSpider
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.infrastructure.event_loop import SyncRunner, run_sync


class Crawler:
    """AsyncCrawler for code that does not await. It also works under a running event loop, as in Jupyter."""

    @constructor_of(CrawlerConfig)
    def __init__(self, config: CrawlerConfig | None = None, **options: Any) -> None:
        self._crawler = AsyncCrawler(config=config, **options)  # type: ignore[call-arg]
        self._runner: SyncRunner | None = None
        self.config, self.event_bus = self._crawler.config, self._crawler.event_bus
        self.stop, self.pause, self.unpause = self._crawler.stop, self._crawler.pause, self._crawler.unpause

    @method_of(CrawlerConfig)
    def crawl(self, url: Targets, **options: Any) -> Graph:
        return (self._runner.run if self._runner else run_sync)(self._crawl_until_interrupted(url, options))

    def close(self) -> None:
        if runner := self._runner:
            self._runner = None
            try:
                runner.run(self._crawler.close())
            finally:
                runner.close()

    def __enter__(self) -> Self:
        self._runner = SyncRunner()
        self._runner.run(self._crawler.__aenter__())
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def _crawl_until_interrupted(self, url: Targets, options: dict[str, Any]) -> Graph:
        try:
            return await self._crawler.crawl(url, **options)
        except asyncio.CancelledError:  # Ctrl-C
            if self._crawler.graph is None:
                raise
            return self._crawler.graph


@function_of(CrawlerConfig)
def crawl(url: Targets, **options: Any) -> Graph:
    """Crawl a URL, a bare host, a folder of built HTML, or a list of these. The options are CrawlerConfig's.

    Ctrl-C returns what was crawled, with `stop_reason` "interrupted". Raises StartFailed if no start URL
    gives a page.
    """
    return Crawler(**options).crawl(url)


@function_of(CrawlerConfig)
def crawl_sitemap(url: Targets, **options: Any) -> Graph:
    """The graph of a site's sitemaps and the pages they list, which are not fetched.

    `url` is a site or a sitemap. Raises StartFailed if no sitemap is found.
    """
    crawler = Crawler(**options)
    crawler._crawler.spider_class = SitemapSpider
    return crawler.crawl(url)
