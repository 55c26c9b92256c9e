from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class SearchResult:
    url: str
    title: str
    score: float  # from 0 to 1; it compares the results of one search only
    snippet: str


class SearchResults(list[SearchResult]):
    """The best first, and how they were found."""

    def __init__(self, results: Iterable[SearchResult], pages: int, by_meaning: int, note: str | None) -> None:
        super().__init__(results)
        self.pages = pages  # that were searched
        self.by_meaning = by_meaning  # those of them whose vectors were used
        self.note = note  # why vectors that the crawl holds were not used

    @property
    def method(self) -> Literal["meaning", "text", "mixed"]:
        return "text" if not self.by_meaning else "meaning" if self.by_meaning == self.pages else "mixed"
