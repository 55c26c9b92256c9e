from contextlib import nullcontext
from typing import Any, Self

from graph_crawler.api.options_signature import constructor_of, function_of, method_of
from graph_crawler.api.progress import show_progress
from graph_crawler.application.services.application_container import ApplicationContainer
from graph_crawler.application.use_cases.crawling.awaiting import call_hook
from graph_crawler.application.use_cases.crawling.parts import Targets
from graph_crawler.application.use_cases.crawling.spider import GraphSpider
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.entities.registries import CrawlModeRegistry
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.events.event_bus import EventBus
from graph_crawler.domain.value_objects.config import CrawlerConfig


class AsyncCrawler:
    """Options shared by several crawls, and a handle to stop or pause them.

    Inside `async with`, a driver given as an instance stays open from one crawl to the next.
    """

    spider_class: type[GraphSpider] | None = None  # in place of the mode's

    @constructor_of(CrawlerConfig)
    def __init__(self, config: CrawlerConfig | None = None, **options: Any) -> None:
        if config is not None and not isinstance(config, CrawlerConfig):
            raise ConfigError("a crawler is made from options: the URL goes to its crawl() method")
        options = (config.options() if config else {}) | options
        if options.get("event_bus") is None:
            options["event_bus"] = EventBus()
        self.config = CrawlerConfig(**options)
        self.event_bus: EventBus = options["event_bus"]
        self.graph: Graph | None = None  # of the crawl that ended last, however it ended
        self._spiders: set[GraphSpider] = set()
        self._is_open = False

    @method_of(CrawlerConfig)
    async def crawl(self, url: Targets, **options: Any) -> Graph:
        """Crawl a URL, a bare host, a folder of built HTML, or a list of these."""
        config = CrawlerConfig(**self.config.options() | options)
        mode = self.spider_class or CrawlModeRegistry.require(config.mode)
        container = ApplicationContainer.from_config(config)
        container.closes_driver = not self._is_open or container.driver is not self.config.driver
        spider: GraphSpider = (mode if isinstance(mode, type) else mode())(container)
        self._spiders.add(spider)
        try:
            with show_progress(lambda: spider.progress) if config.progress else nullcontext():
                return await spider.crawl(url)
        finally:
            self._spiders.remove(spider)
            self.graph = getattr(spider, "graph", None)

    def stop(self) -> None:
        """End the running crawls, which return what they have. Like `pause`, it works from any thread."""
        for spider in self._spiders.copy():
            spider.stop()

    def pause(self) -> None:
        """Send no new request until `unpause`."""
        for spider in self._spiders.copy():
            spider.pause()

    def unpause(self) -> None:
        for spider in self._spiders.copy():
            spider.unpause()

    async def close(self) -> None:
        was_open, self._is_open = self._is_open, False
        if was_open:
            await call_hook(self.config.driver, "close")

    async def __aenter__(self) -> Self:
        self._is_open = True
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


@function_of(CrawlerConfig)
async def async_crawl(url: Targets, **options: Any) -> Graph:
    """`crawl`, in the caller's event loop. If it is cancelled, it saves what it has first."""
    return await AsyncCrawler(**options).crawl(url)
