"""One table as CSV, JSON Lines or Parquet."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import msgspec

from graph_crawler.domain.errors import MissingExtra
from graph_crawler.domain.value_objects.table import Table
from graph_crawler.infrastructure.exporters.row_text import column_batches, lines

_ROWS_AT_ONCE = 50_000
_TEXTS_AT_ONCE = 2_000
_FORMULA_STARTS = frozenset("=+-@\t\r\n＝＋－＠")
_SURROGATE = re.compile("[\ud800-\udfff]")
_encode = msgspec.json.Encoder().encode


def write_csv(table: Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        write_csv_to(file, table.columns, table.rows)


def write_csv_to(file: TextIO, names: Iterable[str], rows: Iterable[Sequence[Any]]) -> None:
    header = list(names)
    file.write(",".join(header) + "\r\n")
    file.writelines(lines(rows, [*[_csv_cell] * (len(header) - 1), lambda cell: _csv_cell(cell) + "\r\n"], ","))


def _csv_cell(cell: object) -> str:
    """An apostrophe goes before what a spreadsheet would take for a formula.

    All text is quoted, so that a spreadsheet that splits at semicolons does not find one within a cell.
    """
    if not isinstance(cell, str | dict):
        return "" if cell is None else str(cell)
    text = cell if isinstance(cell, str) else _json(cell)
    is_formula = text[:1] in _FORMULA_STARTS or text.lstrip()[:1] in _FORMULA_STARTS
    return ("\"'" if is_formula else '"') + text.replace('"', '""') + '"'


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
    columns = column_batches(table.rows, _TEXTS_AT_ONCE if "text" in table.columns else _ROWS_AT_ONCE)
    return schema, (pyarrow.record_batch(list(map(array, each, table.columns.values())), schema) for each in columns)


def _json(value: object) -> str:
    return _SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)) if value else "{}"
