from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, Self, runtime_checkable

if TYPE_CHECKING:
    from graph_crawler.domain.dto.graph_dto import GraphDTO
    from graph_crawler.domain.entities.edge import Edge
    from graph_crawler.domain.entities.graph import Graph
    from graph_crawler.domain.entities.node import Node


@runtime_checkable
class IStorageReader(Protocol):
    async def load_graph(self) -> Graph | None:
        """The stored graph, or None if there is none."""

    async def exists(self) -> bool: ...


@runtime_checkable
class IStorageWriter(Protocol):
    async def save_graph(self, graph: Graph) -> bool:
        """Make the storage hold exactly this graph."""

    async def save_partial(self, nodes: Sequence[Node], edges: Sequence[Edge]) -> bool:
        """Add these nodes and edges, replacing any with the same URL or the same two ends."""

    async def clear(self) -> bool: ...


@runtime_checkable
class IStorageLifecycle(Protocol):
    async def close(self) -> None: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


@runtime_checkable
class IStorage(IStorageReader, IStorageWriter, IStorageLifecycle, Protocol):
    """Holds one crawl."""


@runtime_checkable
class IBatchWriter(Protocol):
    """A storage that takes a running crawl's changes in their compact form, with no Node or Edge made."""

    async def lock(self) -> None:
        """Become the only writer until `close`, or raise StorageError."""

    async def write_batch(self, batch: GraphDTO, *, replace: bool = False) -> None:
        """Upsert atomically. With `replace`, what was stored before goes in the same step."""

    async def compact(self, graph: Graph) -> None:
        """The crawl has ended, and every change to `graph` has been written."""
