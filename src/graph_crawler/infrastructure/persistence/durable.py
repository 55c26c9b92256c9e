from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import msgspec

from graph_crawler.domain.dto.graph_dto import GraphDTO
from graph_crawler.domain.dto.graph_mapper import GraphMapper
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import StorageError, describe
from graph_crawler.domain.interfaces.storage import IStorage
from graph_crawler.domain.lazy import default

if TYPE_CHECKING:
    from collections.abc import Generator

    from graph_crawler.domain.entities.edge import Edge
    from graph_crawler.domain.entities.node import Node

T = TypeVar("T")


class DurableStorage(IStorage, ABC):
    """IStorage over a few blocking operations, which run in order on a thread of the storage's own."""

    label: str  # names the crawl in messages, without any password
    errors: tuple[type[Exception], ...] = (OSError,)  # those of its library
    durable: ClassVar[bool] = True

    _thread: ThreadPoolExecutor | None = None
    _is_locked = False
    _upserted: Graph | None = None  # what `save_partial` knows to be stored

    @abstractmethod
    def _exists(self) -> bool: ...

    @abstractmethod
    def _read(self) -> Generator[GraphDTO]:
        """One consistent state, even while another process writes."""

    @abstractmethod
    def _append(self, batch: GraphDTO) -> None:
        """Upsert, all or nothing."""

    @abstractmethod
    def _replace(self, batches: Iterable[GraphDTO]) -> None:
        """Swap what is stored for these, all or nothing."""

    @abstractmethod
    def _delete(self) -> None: ...

    @abstractmethod
    def _try_lock(self) -> bool:
        """The lock must also end with the process, however that dies."""

    @abstractmethod
    def _release(self) -> None:
        """Give up the lock and any connection."""

    def _compact(self, graph: Graph) -> None:
        return None

    async def exists(self) -> bool:
        return await self._call("read", self._exists)

    async def load_graph(self, context: Mapping[str, Any] | None = None) -> Graph | None:
        return await self._call("read", self._load, default("dependencies")() if context is None else context)

    async def save_graph(self, graph: Graph) -> bool:
        await self._call("write", self._with_lock, lambda: self._replace(GraphMapper.to_batches(graph)))
        return True

    async def save_partial(self, nodes: Sequence[Node], edges: Sequence[Edge]) -> bool:
        """It stays the only writer until `close`."""
        await self._call("write", self._upsert, nodes, edges)
        return True

    async def clear(self) -> bool:
        await self._call("delete", self._with_lock, self._delete)
        return True

    async def lock(self) -> None:
        await self._call("write", self._lock)

    async def write_batch(self, batch: GraphDTO, *, replace: bool = False) -> None:
        self._upserted = None
        await self._call("write", lambda: self._replace([batch]) if replace else self._append(batch))

    async def compact(self, graph: Graph) -> None:
        await self._call("write", self._compact, graph)

    async def close(self) -> None:
        if thread := self._thread:
            try:
                await self._call("close", self._unlock)
            finally:
                self._thread = None
                thread.shutdown()

    async def _call(self, verb: str, operation: Callable[..., T], *arguments: Any) -> T:
        def run() -> T:
            with self._translated_errors(verb):
                return operation(*arguments)

        self._thread = self._thread or ThreadPoolExecutor(1, "graph-crawler-storage")
        return await asyncio.wrap_future(self._thread.submit(run))

    @contextmanager
    def _translated_errors(self, verb: str) -> Iterator[None]:
        try:
            yield
        except msgspec.DecodeError as error:
            raise StorageError(f"{self.label} is damaged: {error}") from error
        except self.errors as error:
            cause = getattr(error, "strerror", None) or describe(error)
            advice = "; what was saved before can be resumed" if verb == "write" and self._is_locked else ""
            raise StorageError(f"could not {verb} {self.label}: {cause}{advice}") from error

    def _load(self, context: Mapping[str, Any]) -> Graph | None:
        if not self._exists():
            return None
        with closing(self._read()) as batches:
            return GraphMapper.to_domain(batches, context)

    def _lock(self) -> None:
        if not self._is_locked and not self._try_lock():
            raise StorageError(f"another crawl is writing to {self.label}: wait for it, or choose another name")
        self._is_locked = True

    def _unlock(self) -> None:
        self._is_locked, self._upserted = False, None
        self._release()

    def _with_lock(self, operation: Callable[[], None]) -> None:
        was_locked, self._upserted = self._is_locked, None
        self._lock()
        try:
            operation()
        finally:
            if not was_locked:
                self._unlock()

    def _upsert(self, nodes: Sequence[Node], edges: Sequence[Edge]) -> None:
        self._lock()
        stored, self._upserted = self._upserted or self._load({}), None  # unset, in case the write fails
        graph = Graph() if stored is None else stored
        anchors = len(graph.table.anchors)
        batch = GraphMapper.to_batch(graph, sorted(graph.upsert(nodes, edges)), anchors)
        if stored is None:
            self._replace([batch])
        else:
            self._append(batch)
        self._upserted = graph
