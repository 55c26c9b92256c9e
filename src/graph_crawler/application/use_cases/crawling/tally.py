from time import monotonic
from typing import NamedTuple

from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.entities.node_table import NodeTable
from graph_crawler.domain.value_objects.outcome import Outcome, has_failed

_COUNTED = (Outcome.FETCHED, Outcome.FAILED)  # toward max_pages


class Progress(NamedTuple):
    pages: int = 0
    waiting: int = 0
    broken: int = 0
    seconds: float = 0.0


class Tally:
    """What a crawl has done so far, earlier runs of it included."""

    def __init__(self, graph: Graph) -> None:
        self.pages = self.broken = 0
        self.has_a_page = False
        self._began = monotonic() - graph.info.seconds
        table = graph.table
        for index, outcome in enumerate(table.outcomes):
            is_check = table.may_have(index, "check_only")
            if is_check or (outcome in _COUNTED and _used_a_slot(table, index)):
                self.add(outcome, table.statuses[index], table.is_scanned(index), is_check)

    @property
    def seconds(self) -> float:
        return round(monotonic() - self._began, 3)

    def add(self, outcome: Outcome, status: int, is_page: bool, is_check: bool) -> None:
        self.pages += outcome in _COUNTED and not is_check
        self.broken += has_failed(outcome, status)
        self.has_a_page |= is_page


def _used_a_slot(table: NodeTable, index: int) -> bool:
    """A sitemap does not, nor a hop of a redirect loop, nor a URL that failed without a request."""
    if table.outcomes[index] is Outcome.FAILED:
        page = table.page(index)
        if table.rows[index] or not page.fetched_at or page.was_unreachable:
            return False
    return not table.is_sitemap(index)
