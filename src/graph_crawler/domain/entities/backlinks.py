from collections.abc import Sequence

import numpy as np

from graph_crawler.domain.value_objects.links import BYTES_PER_LINK, row_targets

_ROWS_AT_ONCE = 20_000  # keeps the temporary arrays small


class Backlinks:
    """Who links to whom, in eight bytes a link: each is `target << 32 | source`, sorted."""

    def __init__(self, rows: Sequence[bytes]) -> None:
        counts = np.fromiter(map(len, rows), np.int64, len(rows)) // BYTES_PER_LINK
        self._pairs = np.empty(counts.sum(), np.uint64)
        filled = 0
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            targets = np.frombuffer(b"".join(map(row_targets, rows[part])), np.uint32).astype(np.uint64)
            sources = np.arange(first, first + len(counts[part]), dtype=np.uint64).repeat(counts[part])
            self._pairs[filled : filled + len(targets)] = targets << 32 | sources
            filled += len(targets)
        self._pairs.sort()

    def sources(self, target: int) -> list[int]:
        start, end = self._pairs.searchsorted(np.array([target << 32, (target + 1) << 32], np.uint64))
        sources: list[int] = (self._pairs[start:end] & 0xFFFFFFFF).tolist()
        return sources
