from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple


class Table(NamedTuple):
    """Rows that are made as they are read, and so can be read once. Any cell may be None."""

    columns: dict[str, type]  # str, int, float, bool, or dict for JSON
    rows: Iterable[Sequence[Any]]
