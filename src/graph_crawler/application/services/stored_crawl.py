"""The rules for starting a crawl on a storage that may hold one already."""

from typing import Any

from graph_crawler.application.services.targets import Start
from graph_crawler.application.use_cases.crawling.awaiting import call_hook
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import ConfigError, GraphCrawlerError, StorageError, describe
from graph_crawler.domain.interfaces.storage import IBatchWriter, IStorage
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.domain.value_objects.crawl_info import CrawlInfo

LIMITS = ("max_pages", "max_depth", "timeout")


async def claim(storage: IStorage, config: CrawlerConfig) -> Graph | None:
    """Become the storage's writer, and return the crawl to resume if there is one."""
    try:
        if isinstance(storage, IBatchWriter):
            await storage.lock()
        if not await call_hook(storage, "exists") or config.overwrite:
            return None
        if config.resume:
            return await storage.load_graph()
    except GraphCrawlerError:
        raise
    except Exception as error:
        raise StorageError(f"the storage {type(storage).__name__} raised {describe(error)}") from error
    label = getattr(storage, "label", "the storage")
    raise StorageError(f"{label} exists already: resume it, overwrite it, or choose another name")


def resumed_config(config: CrawlerConfig, stored: CrawlInfo) -> CrawlerConfig:
    """The stored options, under those given now. Limits are not carried over: they are this run's to set."""
    options: dict[str, Any] = {name: value for name, value in restored_options(stored).items() if name not in LIMITS}
    return CrawlerConfig(**options | config.options())


def restored_options(stored: CrawlInfo) -> dict[str, Any]:
    """Only what a crawl would have stored, so that an edited file cannot name code to run."""
    return CrawlerConfig(**stored.options).for_saving()[0]


def check_resumable(stored: CrawlInfo, config: CrawlerConfig, start: Start) -> None:
    if stored.start_urls and set(stored.start_urls) != set(start.urls):
        raise ConfigError(f"the stored crawl began at {stored.start_urls[0]}: resume it with the same targets")
    for name in ("check_assets", "check_fragments"):
        if stored.started_at and getattr(config, name) and not stored.options.get(name):
            raise ConfigError(f"{name} would miss the pages that are done already: crawl anew to turn it on")
    given = {name for name, value in config.options().items() if value is not None}
    given |= {"auth"} if any(start.logins.values()) else set()
    if missing := [name for name in stored.needs if name not in given]:
        them = "them" if len(missing) > 1 else "it"
        raise ConfigError(
            f"this crawl used {' and '.join(missing)}, which is never stored: give {them} again to resume"
        )
