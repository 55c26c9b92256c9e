"""What a spider is given to work with."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Protocol

from graph_crawler.application.use_cases.crawling.committer import Committer
from graph_crawler.application.use_cases.crawling.job import Scanner
from graph_crawler.application.use_cases.crawling.recorder import Recorder
from graph_crawler.application.use_cases.crawling.scheduler import Scheduler
from graph_crawler.application.use_cases.crawling.visitor import Visitor
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.value_objects.config import CrawlerConfig

if TYPE_CHECKING:
    from graph_crawler.application.use_cases.crawling.sitemap_reader import SitemapReader

Target = str | PathLike[str]
Targets = Target | Sequence[Target]


@dataclass(frozen=True, slots=True)
class CrawlParts:
    config: CrawlerConfig
    graph: Graph  # empty, or the stored crawl to resume
    scheduler: Scheduler
    visitor: Visitor
    scanner: Scanner
    committer: Committer
    recorder: Recorder
    publish: Publisher
    sitemaps: "Callable[[], SitemapReader]"  # made on first use
    sites: Callable[[], list[str]]  # a URL of each site whose sitemaps are wanted
    unlinked_urls: Callable[[], list[str]]  # pages to add once links have led everywhere they can


class Assembler(Protocol):
    def assemble(self, targets: Targets, mode: str) -> AbstractAsyncContextManager[CrawlParts]:
        """Set up the parts of one crawl, and tear them down afterwards."""
