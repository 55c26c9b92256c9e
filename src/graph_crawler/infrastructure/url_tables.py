"""Lists of URLs, and of old URLs with their new ones, as text files and spreadsheets hold them."""

import csv
import io
import os
import re
from collections.abc import Callable
from pathlib import Path

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.urls import without_credentials
from graph_crawler.infrastructure.text_file import read_text

Row = tuple[int, str, str]  # the line, the old URL, and the new one or ""
Lines = list[tuple[int, list[str]]]  # rows of cells, each with its line
IsURL = Callable[[str], object]

_DELIMITERS = ("\t", ";", ",", "|", " ")
_OLD = re.compile(r"\b(?:old|from|source|src|original|legacy|alte?|von|стар\w+)\b")
_NEW = re.compile(r"\b(?:new|to|target|dest|destination|expected|final|neue?|nach|ziel|нов\w+)\b")
_URL = re.compile(r"(?:page |top )?(?:urls?|address|link|loc|page|адрес\w*)")
_is_target = re.compile(
    r"https?://|(?:localhost|[\w-]+(?:\.[\w-]+)*\.[^\W\d]{2,}|\d+(?:\.\d+){3})(?::\d+)?(?:/|$)", re.I
).match
_LOOKS_LIKE_A_PAGE = re.compile(r"[^\s=]+(?:\.html?|\.php|\.aspx?|/\S*)").fullmatch  # so it is no title
is_address = re.compile(r"\s*(?:https?://|/|[\w-]+(?:\.[\w-]+)+(?::\d+)?/|www\.)", re.IGNORECASE).match


def read_url_list(path: str | os.PathLike[str]) -> list[str]:
    """The column that a header names, or else the first that has URLs or hosts."""
    names, body = _read_table(path, _is_target, _URL)
    columns = [at for at in range(len(body[0][1])) if any(_is_target(cells[at]) for _, cells in body)]
    column = next((at for at in columns if names and _URL.fullmatch(names[at])), columns[0])
    for line, cells in body:
        if not _is_target(cells[column]):
            raise ConfigError(f"line {line} of {path} has {without_credentials(cells[column])!r:.80}, not a URL")
    return [cells[column] for _, cells in body]


def read_redirect_table(path: str | os.PathLike[str]) -> list[Row]:
    names, body = _read_table(path, is_address, _OLD)
    old, new = _columns(names, body, path)
    return [(line, cells[old], "" if new is None else cells[new]) for line, cells in body]


def _read_table(path: str | os.PathLike[str], is_url: IsURL, heading: re.Pattern[str]) -> tuple[list[str], Lines]:
    """The header's names, and every row after it or from the first URL on that is not blank or a comment."""
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise ConfigError(f"{path} is a workbook: export its sheet as CSV")
    text = read_text(path)
    if "\0" in text:
        raise ConfigError(f"{path} is not UTF-8 text: save it with that encoding")
    try:
        rows = max((_split(text, delimiter) for delimiter in _DELIMITERS), key=lambda rows: _tidiness(rows, is_url))
    except csv.Error as error:
        raise ConfigError(f"cannot read {path}: {error}") from None
    first = next((at for at, (_, cells) in enumerate(rows) if any(map(is_url, cells))), None)
    if first is None:
        raise ConfigError(f"there is no URL in {path}: each row needs one")
    first = next(at for at, (_, cells) in enumerate(rows) if at == first or _LOOKS_LIKE_A_PAGE(cells[0]))
    for line, cells in rows:
        if any("\n" in cell and is_url(cell) for cell in cells):
            raise ConfigError(f"line {line} of {path} has a quote that is not closed, or a line break in a URL")
    width = max(len(cells) for _, cells in rows)
    rows = [(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    headers = [at for at in range(first) if any(map(heading.search, _names(rows[at][1])))]
    last = headers[-1] if headers else first - 1
    header = rows[last][1] if first else []
    return _names(header), [row for row in rows[last + 1 :] if row[1] != header]  # pasted exports repeat it


def _split(text: str, delimiter: str) -> Lines:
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


def _tidiness(rows: Lines, is_url: IsURL) -> tuple[int, int]:
    """The right delimiter sets the most URLs apart. A comma within a URL parts none, and leaves rows uneven."""
    widths = {len(cells) for _, cells in rows if any(map(is_url, cells))}
    addresses = sum(bool(is_url(cell)) for _, cells in rows for cell in cells)
    return addresses, len(widths) == 1 and len(rows[-1][1]) > 1 and (len(rows) > 1 or addresses > 1)


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", cell).lower() for cell in cells]


def _columns(names: list[str], body: Lines, path: object) -> tuple[int, int | None]:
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
