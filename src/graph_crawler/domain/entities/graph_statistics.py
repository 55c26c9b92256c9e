from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from graph_crawler.domain.entities.node_table import NO_DEPTH
from graph_crawler.domain.value_objects.outcome import has_failed

if TYPE_CHECKING:
    from graph_crawler.domain.entities.graph import Graph


class GraphStatistics(Mapping[str, Any]):
    """A graph's counts at one moment, as attributes or as a mapping."""

    def __init__(self, graph: Graph) -> None:
        graph.absorb_edits()
        table = graph.table
        scanned = [index for index in range(len(table)) if table.is_scanned(index)]
        depths = Counter(map(table.depths.__getitem__, scanned))
        self.nodes = len(table)
        self.edges = table.count_links()
        self.pages = len(scanned)
        self.outcomes = {str(outcome): count for outcome, count in Counter(table.outcomes).most_common()}
        self.status_codes = {status: count for status, count in sorted(Counter(table.statuses).items()) if status}
        self.depths = {depth: count for depth, count in sorted(depths.items()) if depth != NO_DEPTH}
        self.max_depth = max(self.depths, default=None)
        self.broken = sum(map(has_failed, table.outcomes, table.statuses))
        troubled = (index for index in range(len(table)) if table.may_have(index, "plugin_errors"))
        self.plugin_errors = dict(Counter(name for index in troubled for name in table.page(index).plugin_errors))

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    def __repr__(self) -> str:
        return f"GraphStatistics({vars(self)})"
