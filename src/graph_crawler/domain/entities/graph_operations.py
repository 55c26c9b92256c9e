"""Set algebra on graphs, by URL. An edge survives where both its ends do, and operands never change."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from graph_crawler.domain.entities.merge_strategies import MergeFunction, Pick
from graph_crawler.domain.entities.node_mapping import make_node, store_node
from graph_crawler.domain.entities.node_table import NodeTable
from graph_crawler.domain.entities.registries import ChangeDetectionStrategyRegistry, MergeStrategyRegistry
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.links import pack_row, unpack_row
from graph_crawler.domain.value_objects.outcome import Outcome, StopReason

if TYPE_CHECKING:
    from graph_crawler.domain.entities.change_strategies import ChangeFunction
    from graph_crawler.domain.entities.graph import Graph

# A node that knows more beats one that knows less, whatever the strategy.
_KNOWLEDGE = dict.fromkeys(Outcome, 0) | {Outcome.FAILED: 1, Outcome.FETCHED: 2, Outcome.REDIRECT: 2}


class GraphOperations:
    @staticmethod
    def union(
        left: Graph, right: Graph, strategy: str | MergeFunction | None = None, custom: MergeFunction | None = None
    ) -> Graph:
        merge = _merge_function(left, strategy, custom)
        left.absorb_edits()
        right.absorb_edits()
        table, other = left.table.copy(), right.table
        positions = table.intern(other.urls)
        anchors = list(map(table.anchors.__getitem__, other.anchors.strings))
        for there, index in enumerate(positions):
            right_wins = index >= len(left) or _merge_node(merge, left, right, table, index, there)
            if right_wins is True:
                table.take_node(index, other, there)
            if other.rows[there]:
                table.rows[index] = _united_row(table.rows[index], other.rows[there], positions, anchors, right_wins)
            if index < len(left):
                _unite_edge_extras(table, index, [(left.table, index), (other, there)], right_wins)
        return _result(table, left, right)

    @staticmethod
    def intersection(
        left: Graph, right: Graph, strategy: str | MergeFunction | None = None, custom: MergeFunction | None = None
    ) -> Graph:
        shared = [url for url in left.table.urls if url in right.table.ids]
        return GraphOperations.union(_subgraph(left, shared), _subgraph(right, shared), strategy, custom)

    @staticmethod
    def difference(left: Graph, right: Graph) -> Graph:
        return _subgraph(left, [url for url in left.table.urls if url not in right.table.ids])

    @staticmethod
    def symmetric_difference(left: Graph, right: Graph) -> Graph:
        return GraphOperations.union(left - right, right - left, "last")

    @staticmethod
    def changed(old: Graph, new: Graph, strategy: str | ChangeFunction = "hash") -> list[str]:
        """The URLs that both crawls scanned and that differ under a change strategy."""
        differ = ChangeDetectionStrategyRegistry.require(strategy) if isinstance(strategy, str) else strategy
        old.absorb_edits()
        new.absorb_edits()
        changed = []
        for index, url in enumerate(new.table.urls):
            if (there := old.table.ids.get(url)) is not None:
                before, after = (
                    make_node(old.table, there, old.dependencies),
                    make_node(new.table, index, new.dependencies),
                )
                if before.content_hash and after.content_hash and differ(before, after):
                    changed.append(url)
        return changed

    @staticmethod
    def equal(left: Graph, right: Graph) -> bool:
        """Whether both have the same nodes and edges, in whatever order."""
        left.absorb_edits()
        right.absorb_edits()
        return left.table.ids.keys() == right.table.ids.keys() and all(
            _facts(left.table, index) == _facts(right.table, right.table.ids[url])
            for index, url in enumerate(left.table.urls)
        )


def _facts(table: NodeTable, index: int) -> tuple[object, ...]:
    columns = (table.depths, table.outcomes, table.reasons, table.statuses, table.internal)
    return *(column[index] for column in columns), table.page(index), table.text(index), table.links(index)


def _merge_function(left: Graph, strategy: str | MergeFunction | None, custom: MergeFunction | None) -> MergeFunction:
    if custom is not None:
        if strategy not in (None, "custom"):
            raise ConfigError(f"a custom function was given, so the strategy cannot be {strategy!r}")
        return custom
    chosen = strategy or default("merge_strategy")(left.dependencies.get("default_merge_strategy"))
    merge: MergeFunction = MergeStrategyRegistry.require(chosen) if isinstance(chosen, str) else chosen
    return merge


def _merge_node(
    merge: MergeFunction, left: Graph, right: Graph, table: NodeTable, index: int, there: int
) -> bool | None:
    """Whether the right node is to replace the left. None if a blend of both is already in `table`."""
    if lead := _KNOWLEDGE[right.table.outcomes[there]] - _KNOWLEDGE[table.outcomes[index]]:
        return lead > 0
    if isinstance(merge, Pick):
        if not merge.by_time:
            return merge.right
        return merge.prefers_right(table.page(index).fetched_at, right.table.page(there).fetched_at)
    ours, theirs = make_node(table, index, left.dependencies), make_node(right.table, there, right.dependencies)
    merged = merge(ours, theirs)
    if not isinstance(merged, default("node_class")) or merged.url != ours.url:
        raise ConfigError(f"a merge strategy must return a Node for {ours.url}, not {merged!r:.80}")
    if merged is not ours:
        table.take_node(index, right.table, there)
    store_node(merged, table, index)
    return False if merged is ours else None


def _united_row(ours: bytes, theirs: bytes, positions: list[int], anchors: list[int], right_wins: bool | None) -> bytes:
    targets, labels, tags = unpack_row(theirs)
    right = list(map(positions.__getitem__, targets)), list(map(anchors.__getitem__, labels)), tags
    if not ours:
        return pack_row(*right)
    left = unpack_row(ours)
    winner, loser = (left, right) if right_wins is False else (right, left)
    if winner[0] != loser[0]:
        taken = set(winner[0])
        for position, target in enumerate(loser[0]):
            if target not in taken:
                for column, source in zip(winner, loser, strict=True):
                    column.append(source[position])
    return pack_row(*winner)


def _unite_edge_extras(
    table: NodeTable, index: int, sides: list[tuple[NodeTable, int]], right_wins: bool | None
) -> None:
    if not any(side.rows[there] and side.may_have(there, "edge_extra") for side, there in sides):
        return
    (winner, at_winner), (loser, at_loser) = sides if right_wins is False else reversed(sides)
    taken = winner.links(at_winner).anchors
    page = table.page(index)
    page.edge_extra = {url: extra for url, extra in loser.page(at_loser).edge_extra.items() if url not in taken}
    page.edge_extra |= winner.page(at_winner).edge_extra
    table.set_page(index, page)


def _subgraph(graph: Graph, urls: Iterable[str]) -> Graph:
    graph.absorb_edits()
    source, table = graph.table, NodeTable()
    table.shelf = source.shelf
    for index in table.intern(urls):
        there = source.ids[table.urls[index]]
        table.take_node(index, source, there)
        links = source.links(there)
        links.anchors = {url: anchor for url, anchor in links.anchors.items() if url in table.ids}
        table.set_links(index, links)
        if table.may_have(index, "edge_extra"):
            page = table.page(index)
            page.edge_extra = {url: extra for url, extra in page.edge_extra.items() if url in table.ids}
            table.set_page(index, page)
    return _result(table, graph)


def _result(table: NodeTable, first: Graph, second: Graph | None = None) -> Graph:
    operands = [first] if second is None else [first, second]
    dependencies = {name: value for graph in operands for name, value in graph.dependencies.items() if value}
    result = type(first)(table, dependencies)
    starts = (url for graph in operands for url in graph.info.start_urls if url in table.ids)
    result.info.start_urls = list(dict.fromkeys(starts))
    infos = [graph.info for graph in operands]
    agreed = (name for name, value in first.info.options.items() if infos[-1].options.get(name) == value)
    result.info.options = {name: first.info.options[name] for name in agreed}
    cut_short = (info.stop_reason for info in infos if info.stop_reason not in (None, StopReason.COMPLETE))
    result.info.stop_reason = next(cut_short, None)
    return result
