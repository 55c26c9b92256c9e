from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from graph_crawler.application.services.saved_graphs import storage_at
from graph_crawler.domain.dto.service_dto import CrawlStatus
from graph_crawler.domain.errors import WrongState


@dataclass(frozen=True)
class HostSettings:
    """What the operator of a service decides."""

    data_folder: Path
    database: str | None = field(default=None, repr=False)
    allow_private: bool = False
    max_crawls: int = 2  # at once
    max_pages: int = 1_000_000  # in one

    @property
    def storage(self) -> str:
        """The kind that new crawls get."""
        return storage_at(self.database)[0] if self.database else "sqlite"

    def place_of(self, crawl: CrawlStatus) -> tuple[str, str | None]:
        """Its location and name, as `load` takes them."""
        if crawl.storage == "sqlite":
            return str(self.data_folder / f"{crawl.id}.db"), None
        if not self.database or crawl.storage != self.storage:
            raise WrongState(f"the crawl is kept in {crawl.storage}: start the server with that --database")
        return self.database, crawl.id

    def storage_of(self, crawl: CrawlStatus) -> tuple[str, dict[str, Any]]:
        return storage_at(*self.place_of(crawl))
