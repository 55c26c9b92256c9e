from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from itertools import chain
from os import PathLike
from typing import TYPE_CHECKING, Any

from graph_crawler.domain import urls
from graph_crawler.domain.entities.edge_mapping import edge_extra, edge_fields, make_edge
from graph_crawler.domain.entities.graph_operations import GraphOperations
from graph_crawler.domain.entities.graph_statistics import GraphStatistics
from graph_crawler.domain.entities.graph_views import Edges, NodesById
from graph_crawler.domain.entities.node_mapping import make_node, refresh_columns, refresh_node, store_node
from graph_crawler.domain.entities.node_table import NodeTable
from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.crawl_info import CrawlInfo
from graph_crawler.domain.value_objects.links import pack_row, tag_bits, unpack_row
from graph_crawler.domain.value_objects.outcome import Outcome, StopReason
from graph_crawler.domain.value_objects.page import Page

if TYPE_CHECKING:
    from graph_crawler.domain.entities.backlinks import Backlinks
    from graph_crawler.domain.entities.edge import Edge
    from graph_crawler.domain.entities.merge_strategies import MergeFunction
    from graph_crawler.domain.entities.node import Node


class Graph:
    """A site's URLs and the links between them. It iterates over nodes, and is indexed by URL.

    The data is in `table`. A Node is made when first asked for and then kept, so that edits to it stick.
    """

    def __init__(self, table: NodeTable | None = None, dependencies: Mapping[str, Any] | None = None) -> None:
        self.table = NodeTable() if table is None else table
        self.info = CrawlInfo()
        self.dependencies = dict(dependencies or {})  # node_class, edge_class, and what nodes scan with
        self.kept_nodes: dict[int, Node] = {}
        self.kept_edges: dict[int, dict[int, Edge]] = {}  # by source and target; only those with own fields
        self.unsaved: set[int] | None = None  # while a crawl records to a storage: what it has yet to write
        self._positions: dict[str, int] = {}
        self._backlinks: tuple[int, Backlinks] | None = None

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Node]:
        return map(self.node_at, range(len(self)))

    def __contains__(self, url: object) -> bool:
        url = getattr(url, "url", url)
        return isinstance(url, str) and self._find(url) is not None

    def __getitem__(self, url: str) -> Node:
        return self.node_at(self.index_of(url))

    def __repr__(self) -> str:
        ending = f", {self.stop_reason}" if self.stop_reason else ""
        return f"<Graph: {len(self):,} nodes, {len(self.edges):,} edges{ending}>"

    def _repr_html_(self) -> str:
        from graph_crawler.domain.entities.notebook import summary_html

        return summary_html(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and GraphOperations.equal(self, other)

    def __or__(self, other: Graph) -> Graph:
        return self.union(other) if isinstance(other, Graph) else NotImplemented

    __add__ = __or__

    def __and__(self, other: Graph) -> Graph:
        return GraphOperations.intersection(self, other) if isinstance(other, Graph) else NotImplemented

    def __sub__(self, other: Graph) -> Graph:
        return GraphOperations.difference(self, other) if isinstance(other, Graph) else NotImplemented

    def __xor__(self, other: Graph) -> Graph:
        return GraphOperations.symmetric_difference(self, other) if isinstance(other, Graph) else NotImplemented

    @property
    def stop_reason(self) -> StopReason | None:
        """Why the crawl ended. None for a graph that no finished crawl made, unless it comes of a partial one."""
        return self.info.stop_reason

    @property
    def root_url(self) -> str:
        """What the site's paths are relative to: `base_url`, or else the origin where the crawl landed."""
        table = self.table
        landed = (url for index, url in enumerate(table.urls) if table.is_scanned(index))
        first = next(chain(landed, self.info.start_urls, table.urls), None)
        return self.info.options.get("base_url") or (urls.origin_of(first) + "/" if first else "")

    @property
    def nodes(self) -> NodesById:
        return NodesById(self, self._positions)

    @property
    def edges(self) -> Edges:
        return Edges(self)

    @property
    def stats(self) -> GraphStatistics:
        return GraphStatistics(self)

    def get(self, url: str) -> Node | None:
        index = self._find(url)
        return None if index is None else self.node_at(index)

    def links_from(self, url: str) -> list[Edge]:
        return self.edges_at(self.index_of(url))

    def links_to(self, url: str) -> list[Edge]:
        target = self.index_of(url)
        return [edge for source in self.sources_of(target) for edge in self.edges_at(source, target)]

    def add_node(self, node: Node) -> Node:
        """Add a node, or replace the one with its URL. Its links stay."""
        (index,) = self.table.intern([node.url])
        self.table.internal[index] = node.outcome != Outcome.EXTERNAL
        store_node(node, self.table, index)
        self.kept_nodes[index] = node
        self._note_edit()
        return node

    def add_edge(self, edge: Edge) -> Edge:
        """Add an edge, or replace the one with its ends. An end that is new becomes a pending node."""
        self.add_edges([edge])
        return edge

    def add_edges(self, edges: Iterable[Edge]) -> set[int]:
        """Like `add_edge` for many. Returns the positions of their sources."""
        table, by_source = self.table, dict[int, dict[int, "Edge"]]()
        for edge in edges:
            source = self._end(edge.source_url, edge.source_node_id)
            target = self._end(edge.target_url, edge.target_node_id)
            if source != target:
                by_source.setdefault(source, {})[target] = edge
        for source, added in by_source.items():
            targets, anchors, tags = unpack_row(table.rows[source])
            links = dict(zip(targets, zip(anchors, tags, strict=True), strict=True))
            for target, edge in added.items():
                links[target] = table.anchors[edge.anchor_text], tag_bits(edge.link_type)
            table.rows[source] = pack_row(list(links), *zip(*links.values(), strict=True))
            self._store_edge_extras(source, added)
            self.kept_edges.setdefault(source, {}).update(added)
            for target in [target for target, edge in added.items() if _is_plain(edge)]:
                del self.kept_edges[source][target]
        table.links_version += 1
        self._note_edit()
        return set(by_source)

    def union(
        self, other: Graph, strategy: str | MergeFunction | None = None, custom: MergeFunction | None = None
    ) -> Graph:
        """`self | other` under a chosen merge strategy."""
        return GraphOperations.union(self, other, strategy, custom)

    def copy(self) -> Graph:
        self.absorb_edits()
        twin = Graph(self.table.copy(), self.dependencies)
        twin.info = deepcopy(self.info)
        return twin

    def save(self, path: str | PathLike[str], *, name: str | None = None, overwrite: bool = False) -> None:
        """Write the graph to a .db or .json file, or to a database URL under `name`."""
        default("save")(self, path, name=name, overwrite=overwrite)

    # The rest works by position in `table`, for the library's own use.

    def index_of(self, url: str) -> int:
        if (index := self._find(url)) is None:
            raise KeyError(url)
        return index

    def node_at(self, index: int) -> Node:
        node = self.kept_nodes.get(index)
        if node is None:
            node = self.kept_nodes[index] = make_node(self.table, index, self.dependencies)
        return node

    def edges_at(self, source: int, only_target: int | None = None) -> list[Edge]:
        table, row = self.table, self.table.rows[source]
        if not row:
            return []
        columns = unpack_row(row)
        positions = range(len(columns[0])) if only_target is None else [columns[0].index(only_target)]
        extras = table.page(source).edge_extra if table.may_have(source, "edge_extra") else {}
        kept, edges = self.kept_edges.get(source, {}), []
        for position in positions:
            target, anchor, tags = (column[position] for column in columns)
            if (edge := kept.get(target)) is None:
                fields = edge_fields(table, source, target, anchor, tags)
                edge = make_edge(fields, extras.get(table.urls[target], {}), self.dependencies)
                if not _is_plain(edge):
                    self.kept_edges.setdefault(source, {})[target] = edge
            edges.append(edge)
        return edges

    def sources_of(self, target: int) -> list[int]:
        if self._backlinks is None or self._backlinks[0] != self.table.links_version:
            from graph_crawler.domain.entities.backlinks import Backlinks

            self._backlinks = self.table.links_version, Backlinks(self.table.rows)
        return self._backlinks[1].sources(target)

    def upsert(self, nodes: Iterable[Node], edges: Iterable[Edge]) -> set[int]:
        """Add the nodes and edges as they are now, keeping none of the objects. Returns what changed."""
        known = len(self)
        changed = {self.index_of(self.add_node(node).url) for node in nodes} | self.add_edges(edges)
        self.kept_nodes, self.kept_edges = {}, {}
        return changed.union(range(known, len(self)))

    def touch(self, index: int) -> None:
        """Call after changing a node's columns in the table."""
        if self.unsaved is not None:
            self.unsaved.add(index)
        if node := self.kept_nodes.get(index):
            refresh_columns(node, self.table, index)

    def put_page(self, index: int, page: Page) -> None:
        self.table.set_page(index, page)
        if self.unsaved is not None:
            self.unsaved.add(index)
        if node := self.kept_nodes.get(index):
            refresh_node(node, self.table, index)

    def absorb_edits(self) -> set[int]:
        """Write edits to kept nodes and edges into the table. Returns the positions that changed."""
        changed = {index for index, node in self.kept_nodes.items() if store_node(node, self.table, index)}
        changed.update(source for source, kept in self.kept_edges.items() if self._store_edge_extras(source, kept))
        if self.unsaved is not None:
            self.unsaved |= changed
        if changed:
            self._note_edit()
        return changed

    def _note_edit(self) -> None:
        """A finished crawl that has been edited can no longer stand in for the site in a recrawl."""
        if self.stop_reason:
            self.info.scan_fingerprint = None

    def _find(self, url: str) -> int | None:
        ids = self.table.ids
        if url in ids:
            return ids[url]
        normal = urls.normalize(url) or ""
        return ids.get(normal + urls.route_of(url), ids.get(normal))

    def _end(self, url: str, node_id: str) -> int:
        if normal := url and urls.normalize(url, keep_route=True):
            return self.table.intern([normal])[0]
        try:
            return self.nodes.position(node_id)
        except KeyError:
            raise KeyError(f"no node has the id {node_id!r}: add it first, or give the edge its URL") from None

    def _store_edge_extras(self, source: int, edges: Mapping[int, Edge]) -> bool:
        table = self.table
        page = table.page(source)
        extras = page.edge_extra | {
            table.urls[target]: edge_extra(edge, bool(table.internal[target])) for target, edge in edges.items()
        }
        extras = {url: extra for url, extra in extras.items() if extra}
        if extras == page.edge_extra:
            return False
        page.edge_extra = extras
        table.set_page(source, page)
        return True


def _is_plain(edge: Edge) -> bool:
    return type(edge) is default("edge_class") and not edge.model_extra
