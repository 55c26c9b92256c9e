"""Between a Graph and its DTOs, whole or in batches."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import Raw
from msgspec.structs import replace

from graph_crawler.domain.dto.graph_dto import NO_PAGE, EdgeDTO, GraphDTO, NodeDTO
from graph_crawler.domain.dto.values import MARK, escape, unescape
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.entities.node_table import NO_DEPTH, NodeTable
from graph_crawler.domain.errors import StorageError
from graph_crawler.domain.value_objects.links import pack_row, unpack_row
from graph_crawler.domain.value_objects.page import decode_text, encode_text

_NODES_PER_BATCH = 500


class GraphMapper:
    @staticmethod
    def to_dto(graph: Graph) -> GraphDTO:
        graph.absorb_edits()
        return GraphMapper.to_batch(graph, range(len(graph)))

    @staticmethod
    def to_batch(graph: Graph, ids: Iterable[int], first_anchor: int = 0) -> GraphDTO:
        """These nodes, and the anchor texts from `first_anchor` on."""
        table = graph.table
        return GraphDTO(
            crawl=replace(graph.info),
            first_anchor=first_anchor,
            anchors=[escape(anchor) for anchor in table.anchors.strings[first_anchor:]],
            nodes=[_node_dto(table, index) for index in ids],
        )

    @staticmethod
    def to_batches(graph: Graph) -> Iterator[GraphDTO]:
        """The whole graph, a little at a time. The first batch has every anchor text."""
        graph.absorb_edits()
        for first in range(0, len(graph) or 1, _NODES_PER_BATCH):
            ids = range(first, min(first + _NODES_PER_BATCH, len(graph)))
            yield GraphMapper.to_batch(graph, ids, len(graph.table.anchors) if first else 0)

    @staticmethod
    def to_domain(dto: GraphDTO | Iterable[GraphDTO], context: Mapping[str, Any] | None = None) -> Graph:
        """Build a graph from one DTO, or from batches in the order they were made.

        `context` is what `DependencyRegistry.get_context()` returns.
        """
        graph = Graph(dependencies=context)
        table = graph.table
        last_target = last_anchor = -1
        for batch in [dto] if isinstance(dto, GraphDTO) else dto:
            graph.info = batch.crawl
            if batch.anchors:
                table.anchors.extend(list(map(unescape, batch.anchors)))
                _expect(
                    len(table.anchors) == batch.first_anchor + len(batch.anchors), "its anchor texts are out of order"
                )
            known = len(table)
            table.ids.extend([node.url for node in batch.nodes if node.id >= known])
            ids = table.intern([node.url for node in batch.nodes])
            _expect(ids == [node.id for node in batch.nodes], "its nodes are out of order")
            for node in batch.nodes:
                _put_node(table, node)
                if node.links and node.links.to:
                    last_target = max(last_target, max(node.links.to))
                    last_anchor = max(last_anchor, max(node.links.anchor))
        _expect(last_target < len(table) and last_anchor < len(table.anchors), "a link leads nowhere")
        return graph


def _node_dto(table: NodeTable, index: int) -> NodeDTO:
    reason, row, text = table.reasons[index], table.rows[index], table.text(index)
    return NodeDTO(
        index,
        table.urls[index],
        table.outcomes[index],
        table.depth(index),
        reason and escape(reason),
        table.statuses[index] or None,
        bool(table.internal[index]),
        Raw(page) if (page := table.page_json(index)) else NO_PAGE,
        None if text is None else _storable_text(text),
        EdgeDTO(*unpack_row(row)) if row else None,
    )


def _storable_text(data: bytes) -> str:
    """`escape`, without its search through the long texts that need none."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return escape(decode_text(data))
    return escape(text) if "\0" in text or MARK in text else text


def _put_node(table: NodeTable, node: NodeDTO) -> None:
    index, links = node.id, node.links
    _expect(not links or len(links.to) == len(links.anchor) == len(links.tags), "a link is incomplete")
    table.outcomes[index] = node.outcome
    table.internal[index] = node.internal
    table.set_reason(index, node.reason and unescape(node.reason))
    table.set_page_json(index, bytes(node.page))
    table.set_text(index, None if node.text is None else encode_text(unescape(node.text)))
    try:
        table.depths[index] = NO_DEPTH if node.depth is None else node.depth
        table.statuses[index] = node.status_code or 0
        table.rows[index] = pack_row(links.to, links.anchor, links.tags) if links else b""
    except OverflowError:
        _expect(False, "a number is out of range")


def _expect(holds: bool, fault: str) -> None:
    if not holds:
        raise StorageError(f"the saved crawl is damaged: {fault}")
