"""One table as CSV, JSON Lines or Parquet."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import msgspec

from graph_crawler.domain.errors import MissingExtra
from graph_crawler.domain.value_objects.table import Table

_ROWS_AT_ONCE = 10_000
_FORMULA_STARTS = frozenset("=+-@\t\r\n＝＋－＠")
_SURROGATE = re.compile("[\ud800-\udfff]")
_encode = msgspec.json.Encoder().encode


def write_csv(table: Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        write_csv_to(file, table.columns, table.rows)


def write_csv_to(file: TextIO, names: Iterable[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text is quoted throughout, or a spreadsheet that splits at semicolons would find a formula within a cell."""
    file.write(",".join(names) + "\r\n")
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    for batch in _batches(rows):
        writer.writerows(zip(*map(_inert, zip(*batch, strict=True)), strict=True))


def _inert(column: Sequence[Any]) -> Sequence[Any]:
    """An apostrophe goes before what a spreadsheet would take for a formula."""
    if type(column[0]) is dict:
        return list(map(_json, column))
    return [
        f"'{cell}"
        if type(cell) is str and (cell[:1] in _FORMULA_STARTS or cell.lstrip()[:1] in _FORMULA_STARTS)
        else cell
        for cell in column
    ]


def write_jsonl(table: Table, path: Path) -> None:
    with path.open("wb") as file:
        for row in table.rows:
            record = dict(zip(table.columns, row, strict=True))
            try:
                file.write(_encode(record) + b"\n")
            except UnicodeEncodeError:  # a lone surrogate
                file.write(_json(record).encode() + b"\n")


def write_parquet(table: Table, path: Path) -> None:
    schema, batches = _to_arrow(table)
    from pyarrow.parquet import ParquetWriter

    with ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)


def arrow_table(table: Table) -> Any:
    schema, batches = _to_arrow(table)
    from pyarrow import Table as ArrowTable

    return ArrowTable.from_batches(batches, schema)


def _to_arrow(table: Table) -> tuple[Any, Iterator[Any]]:
    """A schema and record batches."""
    try:
        import pyarrow
    except ImportError:
        raise MissingExtra("Parquet, or a data frame,", "tables") from None

    def array(column: Sequence[Any], kind: type) -> Any:
        try:
            return pyarrow.array(list(map(_json, column)) if kind is dict else column, types[kind])
        except UnicodeEncodeError:
            return pyarrow.array([cell and _SURROGATE.sub("\ufffd", cell) for cell in column], types[kind])

    types = {str: "string", dict: "string", int: "int64", float: "float64", bool: "bool"}
    schema = pyarrow.schema([(name, types[kind]) for name, kind in table.columns.items()])
    columns = (zip(*batch, strict=True) for batch in _batches(table.rows))
    return schema, (pyarrow.record_batch(list(map(array, each, table.columns.values())), schema) for each in columns)


def _json(value: object) -> str:
    return _SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)) if value else "{}"


def _batches(rows: Iterable[Sequence[Any]]) -> Iterator[list[Sequence[Any]]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, _ROWS_AT_ONCE)):
        yield batch
