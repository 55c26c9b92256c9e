"""A spreadsheet's export of old URLs and, if it has them, their new ones."""

import csv
import io
import os
import re
from pathlib import Path

from graph_crawler.domain.errors import ConfigError
from graph_crawler.infrastructure.config_file import read_text

Row = tuple[int, str, str]  # the line, the old URL, and the new one or ""

_DELIMITERS = ("\t", ";", ",", "|", " ")
_OLD = re.compile(r"\b(?:old|from|source|src|original|legacy|alte?|von|стар\w+)\b")
_NEW = re.compile(r"\b(?:new|to|target|dest|destination|expected|final|neue?|nach|ziel|нов\w+)\b")
is_address = re.compile(r"\s*(?:https?://|/|[\w-]+(?:\.[\w-]+)+(?::\d+)?/|www\.)", re.IGNORECASE).match


def read_redirect_table(path: str | os.PathLike[str]) -> list[Row]:
    """Every row that is not blank or a comment, from the header or else the first URL on."""
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise ConfigError(f"{path} is a workbook: export its sheet as CSV")
    text = read_text(path)
    if "\0" in text:
        raise ConfigError(f"{path} is not UTF-8 text: save it with that encoding")
    try:
        rows = max((_split(text, delimiter) for delimiter in _DELIMITERS), key=_tidiness)
    except csv.Error as error:
        raise ConfigError(f"cannot read {path}: {error}") from None
    first = next((at for at, (_, cells) in enumerate(rows) if any(map(is_address, cells))), None)
    if first is None:
        raise ConfigError(f"there is no URL in {path}: each row needs one, or a path that begins with /")
    width = max(len(cells) for _, cells in rows)
    rows = [(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    headers = [at for at in range(first) if any(_OLD.search(name) for name in _names(rows[at][1]))]
    body = rows[headers[-1] + 1 if headers else first :]
    old, new = _columns(_names(rows[headers[-1] if headers else first - 1][1]) if first else [], body, path)
    header = rows[headers[-1]][1] if headers else None  # pasted exports repeat it
    return [(line, cells[old], "" if new is None else cells[new]) for line, cells in body if cells != header]


def _split(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells) and not (
            cells[0].startswith("#") and len(cells[0]) > 1 and not cells[0].startswith(("#N", "#R", "#V"))
        ):
            rows.append((line, cells))
        line = reader.line_num + 1
    return rows


def _tidiness(rows: list[tuple[int, list[str]]]) -> tuple[int, int]:
    """The right delimiter sets the most URLs apart. A comma within a URL parts none, and leaves rows uneven."""
    widths = {len(cells) for _, cells in rows if any(map(is_address, cells))}
    addresses = sum(bool(is_address(cell)) for _, cells in rows for cell in cells)
    return addresses, len(widths) == 1 and len(rows[-1][1]) > 1 and (len(rows) > 1 or addresses > 1)


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", cell).lower() for cell in cells]


def _columns(names: list[str], body: list[tuple[int, list[str]]], path: object) -> tuple[int, int | None]:
    columns = [at for at in range(len(body[0][1])) if any(is_address(cells[at]) for _, cells in body)]
    named = {at: names[at] for at in columns if names}
    new = next((at for at, name in named.items() if _NEW.search(name) and not _OLD.search(name)), None)
    old = next((at for at, name in named.items() if _OLD.search(name) and at != new), None)
    rest = [at for at in columns if at not in (old, new)]
    if len(rest) > (old is None) + (new is None) and None in (old, new):
        raise ConfigError(f"{path} has {len(columns)} columns of URLs: name two of them 'old' and 'new' in a header")
    if old is None and not rest:
        raise ConfigError(f"{path} has no column of old URLs")
    old = rest.pop(0) if old is None else old
    if new is None:  # a column that holds no URL at all must not pass for one that expects nothing
        named_new = (at for at, name in enumerate(names) if at != old and _NEW.fullmatch(name.removesuffix(" url")))
        new = rest[0] if rest else next(named_new, None)
    return old, new
