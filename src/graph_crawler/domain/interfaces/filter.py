from collections.abc import Iterable
from typing import Protocol, runtime_checkable


@runtime_checkable
class IFilter(Protocol):
    """Vetoes URLs. A crawl asks `should_scan` once for each URL of the site."""

    def should_scan(self, url: str) -> bool: ...

    def apply(self, urls: Iterable[str]) -> list[str]:
        return [url for url in urls if self.should_scan(url)]
