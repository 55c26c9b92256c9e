from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.interfaces.storage import IStorage
from graph_crawler.domain.value_objects.settings import settings

if TYPE_CHECKING:
    from graph_crawler.domain.entities.edge import Edge
    from graph_crawler.domain.entities.node import Node


class MemoryStorage(IStorage):
    """Holds a graph for as long as the object lives."""

    durable = False  # so a crawl saves to it once, at the end

    def __init__(self, config: Mapping[str, Any] | None = None) -> None:
        settings("storage", {}, config, {})
        self._graph: Graph | None = None

    async def load_graph(self) -> Graph | None:
        return None if self._graph is None else self._graph.copy()

    async def exists(self) -> bool:
        return self._graph is not None

    async def save_graph(self, graph: Graph) -> bool:
        self._graph = graph.copy()
        return True

    async def save_partial(self, nodes: Sequence[Node], edges: Sequence[Edge]) -> bool:
        if self._graph is None:
            self._graph = Graph()
        self._graph.upsert(nodes, edges)
        return True

    async def clear(self) -> bool:
        self._graph = None
        return True

    async def close(self) -> None:
        return None
