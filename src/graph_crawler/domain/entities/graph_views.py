"""`graph.nodes` and `graph.edges`: collections that make their items when asked."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, overload

from graph_crawler.domain.urls import node_id_of
from graph_crawler.domain.value_objects.links import BYTES_PER_LINK

if TYPE_CHECKING:
    from graph_crawler.domain.entities.edge import Edge
    from graph_crawler.domain.entities.graph import Graph
    from graph_crawler.domain.entities.node import Node


class NodesById(Mapping[str, "Node"]):
    def __init__(self, graph: Graph, positions: dict[str, int]) -> None:
        self._graph = graph
        self._positions = positions  # the graph's, so that they are computed once

    def __len__(self) -> int:
        return len(self._graph)

    def __iter__(self) -> Iterator[str]:
        return map(node_id_of, self._graph.table.urls)

    def __getitem__(self, node_id: str) -> Node:
        return self._graph.node_at(self.position(node_id))

    def position(self, node_id: str) -> int:
        urls = self._graph.table.urls
        for index in range(len(self._positions), len(urls)):
            self._positions[node_id_of(urls[index])] = index
        return self._positions[node_id]


class Edges(Sequence["Edge"]):
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def __len__(self) -> int:
        return self._graph.table.count_links()

    def __iter__(self) -> Iterator[Edge]:
        for source in range(len(self._graph)):
            yield from self._graph.edges_at(source)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self)} edges>"

    @overload
    def __getitem__(self, index: int) -> Edge: ...
    @overload
    def __getitem__(self, index: slice) -> list[Edge]: ...
    def __getitem__(self, index: int | slice) -> Edge | list[Edge]:
        starts = [0, *accumulate(len(row) // BYTES_PER_LINK for row in self._graph.table.rows)]
        chosen = range(starts[-1])[index]
        made: dict[int, list[Edge]] = {}

        def edge(position: int) -> Edge:
            source = bisect_right(starts, position) - 1
            if source not in made:
                made[source] = self._graph.edges_at(source)
            return made[source][position - starts[source]]

        return edge(chosen) if isinstance(chosen, int) else list(map(edge, chosen))
