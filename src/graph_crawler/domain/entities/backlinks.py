from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from graph_crawler.domain.value_objects.links import BYTES_PER_LINK

_ROWS_AT_ONCE = 20_000  # keeps the temporary arrays small


class Backlinks:
    """Who links to whom, in four bytes a link: every source, grouped by target."""

    def __init__(self, rows: Sequence[bytes]) -> None:
        self._starts = np.zeros(len(rows) + 1, np.int64)
        for _, targets in _links(rows):
            self._starts[1:] += np.bincount(targets, minlength=len(rows))
        np.cumsum(self._starts, out=self._starts)
        self._sources = np.empty(self._starts[-1], np.uint32)
        next_free = self._starts[:-1].copy()
        for sources, targets in _links(rows):
            pairs = np.sort(targets << 32 | sources)
            distinct, firsts, counts = np.unique(pairs >> 32, return_index=True, return_counts=True)
            self._sources[(next_free[distinct] - firsts).repeat(counts) + np.arange(len(pairs))] = pairs & 0xFFFFFFFF
            next_free[distinct] += counts

    def sources(self, target: int) -> list[int]:
        if target + 1 >= len(self._starts):  # added since, and with no link to it
            return []
        sources: list[int] = self._sources[self._starts[target] : self._starts[target + 1]].tolist()
        return sources


def _links(rows: Sequence[bytes]) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Sources and targets, a slice of the graph at a time."""
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[first : first + _ROWS_AT_ONCE]
        counts = [len(row) // BYTES_PER_LINK for row in some]
        targets = b"".join([row[: 4 * count] for row, count in zip(some, counts, strict=True)])
        yield np.arange(first, first + len(some)).repeat(counts), np.frombuffer(targets, np.uint32).astype(np.int64)
