from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from graph_crawler.application.services.saved_graphs import storage_at


@dataclass(frozen=True)
class HostSettings:
    """What the operator of a service decides."""

    data_folder: Path
    database: str | None = field(default=None, repr=False)
    allow_private: bool = False
    max_crawls: int = 2  # at once
    max_pages: int = 1_000_000  # in one

    def place_of(self, crawl_id: str) -> tuple[str, str | None]:
        """A crawl's location and name, as `load` takes them."""
        return (self.database, crawl_id) if self.database else (str(self.data_folder / f"{crawl_id}.db"), None)

    def storage_of(self, crawl_id: str) -> tuple[str, dict[str, Any]]:
        return storage_at(*self.place_of(crawl_id))
