"""A page's vectors as plain JSON, in `user_data["vectors"]`."""

from __future__ import annotations

from base64 import b64decode, b64encode
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

KEY = "vectors"
Matrix = NDArray[np.float32]
Span = tuple[int, int]  # where a passage starts and ends in the UTF-8 of its page's text


class PageVectors(msgspec.Struct):
    model: str | None  # a hub name or a folder; None for the user's function, which a file must never name
    signature: str  # tells models apart, whatever they are called
    dimensions: int
    spans: list[Span]
    int8: str  # a row for each span, as `pack` writes them

    @classmethod
    def read(cls, user_data: dict[Any, Any]) -> PageVectors | None:
        """None also where someone keeps data of their own under the key."""
        try:
            found = msgspec.convert(user_data[KEY], cls)
        except (KeyError, msgspec.ValidationError):
            return None
        size = len(found.spans) * found.dimensions
        return found if size > 0 and len(found.int8) == (size + 2) // 3 * 4 else None

    def write(self, user_data: dict[Any, Any]) -> None:
        user_data[KEY] = msgspec.structs.asdict(self) | {"spans": list(map(list, self.spans))}


def pack(vectors: Matrix) -> str:
    """A byte for each number, in base64. Only a vector's direction counts, so each is scaled to fill the range."""
    peaks = np.abs(vectors).max(axis=-1, keepdims=True)
    return b64encode(np.rint(vectors / np.where(peaks, peaks, 1) * 127).astype(np.int8).tobytes()).decode()


def unpack(packed: str, dimensions: int) -> Matrix:
    """Rows of length 1. Raises ValueError for what `pack` did not write."""
    return unit(np.frombuffer(b64decode(packed, validate=True), np.int8).reshape(-1, dimensions).astype(np.float32))


def unit(vectors: Matrix) -> Matrix:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths, lengths, 1), np.float32)
