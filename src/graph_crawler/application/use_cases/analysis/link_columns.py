from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graph_crawler.domain.value_objects.links import BYTES_PER_LINK

Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]

_ROWS_AT_ONCE = 20_000  # keeps the temporary arrays small


class LinkColumns:
    """Every edge of a graph as four arrays, by source and then in page order."""

    def __init__(self, rows: Sequence[bytes]) -> None:
        counts = np.fromiter(map(len, rows), np.int64, len(rows)) // BYTES_PER_LINK
        self.starts = np.concatenate([[0], counts.cumsum()])
        self.sources: Ints = np.arange(len(rows), dtype=np.int32).repeat(counts)
        self.targets: Ints = np.empty_like(self.sources)
        self.anchors: Ints = np.empty_like(self.sources)
        self.tags: Ints = np.empty(len(self.sources), np.uint16)
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            last = min(first + _ROWS_AT_ONCE, len(rows))
            halves = np.frombuffer(b"".join(rows[first:last]), np.uint16)
            column = np.tile(np.arange(3, dtype=np.uint8), last - first).repeat(
                np.outer(counts[first:last], (2, 2, 1)).ravel()
            )
            span = slice(self.starts[first], self.starts[last])
            self.targets[span] = halves[column == 0].view(np.int32)
            self.anchors[span] = halves[column == 1].view(np.int32)
            self.tags[span] = halves[column == 2]

    def having(self, tags: int) -> Flags:
        """Which edges have any of these tags."""
        return self.tags & tags != 0  # type: ignore[no-any-return]


def where(flags: Flags) -> list[int]:
    positions: list[int] = np.flatnonzero(flags).tolist()
    return positions


def pairs(first: Ints, second: Ints) -> NDArray[np.int64]:
    """Two columns as one, which sorts by the first."""
    joined = first.astype(np.int64)
    joined <<= 32
    joined |= second
    return joined


def distinct(values: Ints) -> Ints:
    """Sorts in place. `np.unique` hashes, which is far slower on millions."""
    values.sort()
    return values[np.concatenate([[True], values[1:] != values[:-1]])] if len(values) else values
