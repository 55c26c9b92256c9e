"""Components and dominators. Array passes settle the well-linked bulk of a site, and rustworkx does the rest."""

import numpy as np
import rustworkx

from graph_crawler.application.use_cases.analysis.digraph import UNREACHED, Digraph
from graph_crawler.application.use_cases.analysis.link_columns import Flags, Ints, distinct

_PASSES = 3  # of the cheap test, which settles more each time


def strong_components(graph: Digraph) -> Ints:
    """For each node, one node of its strongly connected component."""
    labels = np.arange(graph.size)
    if not len(graph.targets):
        return labels
    hub = np.argmax(graph.out_degrees * graph.reversed.out_degrees, keepdims=True)
    in_core = (graph.search(hub)[0] != UNREACHED) & (graph.reversed.search(hub)[0] != UNREACHED)
    labels[in_core] = hub
    is_open = ~in_core & (graph.out_degrees > 0) & (graph.reversed.out_degrees > 0)
    sources = graph.sources
    left = is_open[sources] & is_open[graph.targets]
    rest, nodes = _renumbered(sources[left], graph.targets[left])
    for component in rustworkx.strongly_connected_components(rest):
        if len(component) > 1:
            labels[nodes[component]] = nodes[component[0]]
    return labels


def dominators(graph: Digraph, roots: Ints) -> Ints:
    """For each node, the nearest other that lies on every way to it, or UNREACHED where none does."""
    depths, parents = graph.search(roots)
    sources, targets = graph.sources, graph.targets
    counts = (depths[sources] != UNREACHED) & (depths[targets] > 0)
    sources, targets = sources[counts], targets[counts]
    top = graph.size  # stands before all roots
    is_free = depths == 0  # of any dominator but the trunk
    trunk = top
    if is_free.sum() == 1:
        trunk = int(is_free.argmax())
        is_free |= depths == 1
    for _ in range(_PASSES):
        # Two ways from different free nodes share no node, so none stands on both.
        branches = _nearest(is_free | (depths == UNREACHED), parents)
        is_free[targets[branches[sources] != branches[targets]]] = True
        is_open = ~is_free[targets]
        sources, targets = sources[is_open], targets[is_open]
    found = np.where(is_free & (depths > 0), trunk, top)
    if len(sources):
        entries = distinct(sources[is_free[sources]])
        rest, nodes = _renumbered(np.append(sources, np.full(len(entries), top)), np.append(targets, entries))
        nearest = rustworkx.immediate_dominators(rest, len(nodes) - 1)
        below, above = nodes[list(nearest)], nodes[list(nearest.values())]
        is_open = ~np.append(is_free, True)[below]
        found[below[is_open]] = np.where(above == top, trunk, above)[is_open]
    return np.where(found == top, UNREACHED, found)


def _nearest(is_head: Flags, parents: Ints) -> Ints:
    """Each node's nearest ancestor that is a head, itself included."""
    heads = np.where(is_head, np.arange(len(parents), dtype=np.int32), parents)
    while not is_head[heads].all():
        heads = heads[heads]
    return heads


def _renumbered(sources: Ints, targets: Ints) -> tuple["rustworkx.PyDiGraph[None, None]", Ints]:
    """A graph of these edges alone, and the old number of each of its nodes."""
    nodes = distinct(np.concatenate([sources, targets]))
    graph: rustworkx.PyDiGraph[None, None] = rustworkx.PyDiGraph()
    graph.extend_from_edge_list(
        list(zip(nodes.searchsorted(sources).tolist(), nodes.searchsorted(targets).tolist(), strict=True))
    )
    return graph, nodes
