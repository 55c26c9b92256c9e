"""`load` and `graph.save`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graph_crawler.application.context.dependency_registry import DependencyRegistry
from graph_crawler.application.services.storage_factory import create_storage
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import ConfigError, StorageError
from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.outcome import StopReason
from graph_crawler.infrastructure.event_loop import run_sync

if TYPE_CHECKING:
    from graph_crawler.domain.entities.edge import Edge
    from graph_crawler.domain.entities.node import Node

Location = str | os.PathLike[str]

_BY_SUFFIX = {".json": "json", ".db": "sqlite", ".sqlite": "sqlite", ".sqlite3": "sqlite"}
_BY_SCHEME = {"postgresql": "postgresql", "postgres": "postgresql", "mongodb": "mongodb", "mongodb+srv": "mongodb"}


def storage_at(location: Location, name: str | None = None) -> tuple[str, dict[str, Any]]:
    """The `storage` and `storage_config` that a file name or a database URL stands for."""
    text = os.fspath(location)
    if kind := "://" in text and _BY_SCHEME.get(text.partition("://")[0]):
        return kind, {"url": text} | ({"name": name} if name else {})
    if "://" in text or Path(text).suffix.lower() not in _BY_SUFFIX:
        shown = text.partition("://")[0] + "://..." if "://" in text else text
        raise ConfigError(
            f"cannot tell the format of {shown!r}: name a .db or .json file, or a postgresql:// or mongodb:// URL"
        )
    if name:
        raise ConfigError("a file holds one crawl, so it takes no name: names are for database URLs")
    return _BY_SUFFIX[Path(text).suffix.lower()], {"path": text}


def load(
    location: Location,
    *,
    name: str | None = None,
    node_class: "type[Node] | None" = None,
    edge_class: "type[Edge] | None" = None,
) -> Graph:
    """Open a saved crawl: a file, or the crawl called `name` at a database URL."""
    context = DependencyRegistry.configured(node_class=node_class, edge_class=edge_class)

    async def read(storage: Any) -> Graph:
        async with storage:
            graph: Graph | None = await storage.load_graph(context)
        if graph is None:
            raise StorageError(f"there is no saved crawl in {storage.label}: check the name")
        return graph

    return run_sync(read(create_storage(*storage_at(location, name))))


def graph_from(target: Any, name: str | None, options: dict[str, Any], defaults: dict[str, Any]) -> Graph:
    """A Graph as it is, a saved crawl loaded, or anything else crawled with `options` over `defaults`."""
    if isinstance(target, list | tuple) and len(target) == 1:
        target = target[0]
    if not (isinstance(target, Graph) or is_saved(target)):
        graph: Graph = default("crawl")(target, **defaults | options)
        if graph.stop_reason == StopReason.INTERRUPTED:
            raise KeyboardInterrupt
        return graph
    if unused := sorted(options.keys() - {"progress"}):
        raise ConfigError(f"{unused[0]} is an option of a crawl, and this one is done: give its URL or folder instead")
    return target if isinstance(target, Graph) else load(target, name=name)


def is_saved(target: object) -> bool:
    text = os.fspath(target) if isinstance(target, str | os.PathLike) else ""
    scheme, is_url, _ = text.partition("://")
    return scheme in _BY_SCHEME if is_url else Path(text).suffix.lower() in _BY_SUFFIX and not Path(text).is_dir()


def save(graph: Graph, location: Location, *, name: str | None = None, overwrite: bool = False) -> None:
    async def write(storage: Any) -> None:
        async with storage:
            await storage.lock()
            if await storage.exists() and not overwrite:
                raise StorageError(f"{storage.label} exists already: pass overwrite=True, or choose another name")
            await storage.save_graph(graph)

    run_sync(write(create_storage(*storage_at(location, name))))
