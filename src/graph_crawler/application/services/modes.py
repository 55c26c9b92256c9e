"""Where each mode fetches and scans. Everything else stays in the one crawl loop."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import Any, NamedTuple

from graph_crawler.application.use_cases.crawling.job import Scanner
from graph_crawler.application.use_cases.crawling.node_scanner import NodeScanner
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.interfaces.driver import IDriver
from graph_crawler.domain.value_objects import option_checks as check
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.domain.value_objects.settings import REQUIRED, checked, settings


class Workplace(NamedTuple):
    """What one process would work with."""

    config: CrawlerConfig
    driver: IDriver
    scanner: NodeScanner
    publish: Publisher
    needs_bodies: bool  # for middleware that reads them, or because they come from a folder here


Placement = tuple[IDriver, Scanner]

_CHECKS = {
    "processes": check.optional(check.whole(1, 1024)),
    "start_method": check.optional(check.text),
    "page_timeout": check.seconds(),
    "broker": check.text,
    "batch_size": check.whole(1, 1000),
    "patience": check.seconds(),
}


@asynccontextmanager
async def _sequential(here: Workplace) -> AsyncIterator[Placement]:
    _mode_settings(here, {})
    async with here.scanner.plugins:
        yield here.driver, here.scanner


@asynccontextmanager
async def _multiprocessing(here: Workplace) -> AsyncIterator[Placement]:
    from graph_crawler.application.services.process_scanner import ProcessScanner

    chosen = _mode_settings(
        here, {"processes": None, "start_method": None, "page_timeout": here.config.request_timeout}
    )
    async with ProcessScanner(here.scanner, here.publish, **chosen) as scanner:
        yield here.driver, scanner


@asynccontextmanager
async def _celery(here: Workplace) -> AsyncIterator[Placement]:
    from graph_crawler.application.services.remote_driver import RemoteDriver

    chosen = _mode_settings(here, {"broker": REQUIRED, "batch_size": 16, "patience": 20.0})
    driver = RemoteDriver(here.config, None if here.needs_bodies else here.scanner, here.publish, **chosen)
    async with driver, here.scanner.plugins if here.needs_bodies else nullcontext():
        yield driver, here.scanner


MODES: dict[str, Callable[[Workplace], AbstractAsyncContextManager[Placement]]] = {
    "sequential": _sequential,
    "multiprocessing": _multiprocessing,
    "celery": _celery,
}


def _mode_settings(here: Workplace, defaults: dict[str, Any]) -> dict[str, Any]:
    return checked(settings("mode", defaults, here.config.mode_config, {}), _CHECKS)
