import asyncio
from collections.abc import Awaitable, Coroutine
from time import monotonic
from typing import Any

from graph_crawler.application.use_cases.crawling.awaiting import call_hook
from graph_crawler.domain.dto.graph_mapper import GraphMapper
from graph_crawler.domain.dto.page_json import page_to_json, plain_page_json
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.entities.node_mapping import make_node
from graph_crawler.domain.errors import GraphCrawlerError, StorageError, describe
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.interfaces.storage import IBatchWriter, IStorage
from graph_crawler.domain.value_objects.page import Page

_PATIENCE_SECONDS = 1.0  # how long a write may take before the crawl waits for it


class Recorder:
    """Writes a crawl's changes to its storage as it goes, one atomic batch at a time."""

    def __init__(self, storage: IStorage, graph: Graph, publish: Publisher, *, resumed: bool) -> None:
        self._storage = storage
        self._graph = graph
        self._publish = publish
        self._batches = storage if isinstance(storage, IBatchWriter) else None
        self._is_durable = getattr(storage, "durable", True) and hasattr(storage, "save_partial")
        self._is_ours = resumed  # until then, the storage may hold a crawl that we are to replace
        self._anchors_written = len(graph.table.anchors) if resumed else 0
        self._write: asyncio.Task[None] | None = None
        self._write_began = 0.0
        graph.unsaved = set() if self._is_durable else None

    @property
    def is_behind(self) -> bool:
        return bool(self._write and not self._write.done() and monotonic() - self._write_began > _PATIENCE_SECONDS)

    def vet(self, url: str, page: Page) -> None:
        """Raise now for data that could not be stored later."""
        if self._batches and (page.user_data or page.extra or page.metadata) and plain_page_json(page) is None:
            page_to_json(page, url)

    def checkpoint(self) -> None:
        """Start writing what changed, unless a write is under way. Raises if the last one failed."""
        if self._write is None or self._write.done():
            if self._write:
                self._write.result()
            self._write = asyncio.create_task(self._write_changes()) if self._graph.unsaved else None
            self._write_began = monotonic()

    async def finish(self) -> None:
        graph = self._graph
        try:
            if self._write:
                await self._write
            if self._batches:
                graph.absorb_edits()
                await self._write_changes()
                await self._guarded(self._batches.compact(graph))
            else:
                await self._guarded(self._storage.save_graph(graph))
        finally:
            graph.unsaved = None
        self._publish(EventType.GRAPH_SAVED, nodes=len(graph))

    def _write_changes(self) -> Coroutine[Any, Any, None]:
        """The changes are taken at once, so that they are one moment's, and are written when awaited."""
        graph = self._graph
        changed, graph.unsaved = sorted(graph.unsaved or ()), set()
        if self._batches:
            batch = GraphMapper.to_batch(graph, changed, self._anchors_written)
            self._anchors_written += len(batch.anchors)
            return self._store(self._batches.write_batch(batch, replace=not self._is_ours), len(changed))
        nodes = [graph.kept_nodes.get(index) or make_node(graph.table, index, graph.dependencies) for index in changed]
        edges = [edge for index in changed for edge in graph.edges_at(index)]
        return self._store(self._save_partial(nodes, edges), len(changed))

    async def _save_partial(self, nodes: list[Any], edges: list[Any]) -> bool:
        if not self._is_ours:
            await call_hook(self._storage, "clear")
        return await self._storage.save_partial(nodes, edges)

    async def _store(self, write: Awaitable[object], nodes: int) -> None:
        await self._guarded(write)
        self._is_ours = True
        self._publish(EventType.BATCH_SAVED, nodes=nodes)

    async def _guarded(self, write: Awaitable[object]) -> None:
        try:
            if await write is False:
                raise StorageError(f"the storage {type(self._storage).__name__} reported that it could not save")
        except Exception as error:
            self._publish(EventType.STORAGE_FAILED, error=str(error))
            if isinstance(error, GraphCrawlerError):
                raise
            raise StorageError(f"the storage {type(self._storage).__name__} raised {describe(error)}") from error
