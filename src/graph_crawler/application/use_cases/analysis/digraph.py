from __future__ import annotations

from functools import cached_property

import numpy as np

from graph_crawler.application.use_cases.analysis.link_columns import Flags, Floats, Ints, distinct, pairs

UNREACHED = -1
DAMPING = 0.85
_TOLERANCE = 1e-9  # on the sum of all changes in one round


class Digraph:
    """Numbered nodes and their distinct edges, grouped by source. No edge is a loop."""

    def __init__(self, size: int, sources: Ints, targets: Ints) -> None:
        joined = distinct(pairs(sources, targets)[sources != targets])
        self.size = size
        self.targets: Ints = joined.astype(np.int32)
        self._starts = joined.searchsorted(np.arange(size + 1) << 32)
        self.out_degrees: Ints = np.diff(self._starts)

    @property
    def sources(self) -> Ints:
        return np.arange(self.size, dtype=np.int32).repeat(self.out_degrees)

    @cached_property
    def reversed(self) -> Digraph:
        return Digraph(self.size, self.targets, self.sources)

    def search(self, roots: Ints) -> tuple[Ints, Ints]:
        """Each node's distance from the nearest root, and the node before it on that way."""
        depths, parents = np.full((2, self.size), UNREACHED, np.int32)
        frontier, depth = distinct(roots.copy()), 0
        depths[frontier] = 0
        while len(frontier):
            counts = self.out_degrees[frontier]
            edges = (self._starts[frontier] - counts.cumsum() + counts).repeat(counts)
            edges += np.arange(len(edges))
            reached = self.targets[edges]
            is_new = depths[reached] == UNREACHED
            reached = reached[is_new]
            parents[reached[::-1]] = frontier.repeat(counts)[is_new][::-1]  # the last write stands
            frontier, depth = distinct(reached), depth + 1
            depths[frontier] = depth
        return depths, parents

    def pagerank(self, members: Flags) -> Floats:
        """Over `members`, which hold both ends of every edge. A dead end gives its rank to all alike."""
        incoming, even = self.reversed, members / max(members.sum(), 1)
        is_linked = incoming.out_degrees > 0
        firsts, share = incoming._starts[:-1][is_linked], DAMPING / np.maximum(self.out_degrees, 1)
        linkers, scores = incoming.targets.astype(np.intp), even
        while len(linkers):
            passed = np.zeros(self.size)
            passed[is_linked] = np.add.reduceat((scores * share).take(linkers), firsts)
            passed += (1 - passed.sum()) * even
            scores, change = passed, np.abs(passed - scores).sum()
            if change < _TOLERANCE:
                break
        return scores
