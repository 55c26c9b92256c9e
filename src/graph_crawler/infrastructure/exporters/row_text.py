"""Rows as lines of text, a column at a time: links name the same few URLs and texts over and over."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

Form = Callable[[Any], str]

_ROWS_AT_ONCE = 10_000


def column_batches(rows: Iterable[Sequence[Any]], size: int = _ROWS_AT_ONCE) -> Iterator[list[Sequence[Any]]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, size)):
        yield list(zip(*batch, strict=True))


def lines(rows: Iterable[Sequence[Any]], forms: Sequence[Form], between: str = "") -> Iterator[str]:
    """Each cell is written by its column's form, which is called once for each distinct value in a batch."""
    for columns in column_batches(rows):
        written = []
        for column, form in zip(columns, forms, strict=False):
            if type(column[0]) is dict:
                written.append(map(form, column))
            else:
                written.append(map({cell: form(cell) for cell in set(column)}.__getitem__, column))
        yield "".join(map(between.join, zip(*written, strict=True)))
