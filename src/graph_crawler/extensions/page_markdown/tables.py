"""A pipe table is a plain grid of one-line cells. Each HTML table becomes one, or else a run of blocks."""

from turbohtml import Element

_NEEDS_LINES = "table, pre, h1, h2, h3"
_WIDEST = 64  # columns of a grid with gaps; it keeps the filling linear
_LONGEST_CELL = 2000  # characters, past which a cell of several blocks is a column of the page


def tidy_tables(content: Element) -> None:
    for table in content.select("table"):
        rows = [_children(row, "td", "th") for part in _parts(table) for row in _children(part, "tr")]
        if caption := next(iter(_children(table, "caption")), None):
            caption.tag = "p"
            table.insert_before(caption)
        if _is_layout(table, rows):
            for part in _parts(table):
                for element in (part, *_children(part, "tr")):
                    element.tag = "div"
            for cell in (cell for row in rows for cell in row):
                cell.tag = "div"
        elif _is_uneven(rows) or table.select_one("[colspan], [rowspan]"):
            _fill_grid(rows)


def _children(parent: Element, *tags: str) -> list[Element]:
    return [child for child in parent if isinstance(child, Element) and child.tag in tags]


def _parts(table: Element) -> list[Element]:
    return [table, *_children(table, "thead", "tbody", "tfoot")]


def _is_uneven(rows: list[list[Element]]) -> bool:
    return len(set(map(len, rows))) > 1


def _is_layout(table: Element, rows: list[list[Element]]) -> bool:
    if _is_uneven(rows) and max(map(len, rows)) > _WIDEST:
        return True
    if table.attr("role") in ("presentation", "none") or all(len(row) < 2 for row in rows):
        return True
    if table.select_one("thead, th") and not table.select_one("table"):
        return any("\n" in block.text.strip() for block in table.select("pre"))
    if len(rows) < 2 or table.select_one(_NEEDS_LINES):
        return True
    return any(len(cell.text) > _LONGEST_CELL for row in rows for cell in row)


def _fill_grid(rows: list[list[Element]]) -> None:
    """Put an empty cell in each place that is covered or missing, so that the rest stay under their headers."""
    columns = min(max(map(len, rows)), _WIDEST)  # colspan="99" means "to the end"
    covered_until: dict[int, int] = {}  # by column, the first row that is free again
    lengths = {}  # of each row, by its last cell
    for number, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while covered_until.get(column, 0) > number:
                cell.insert_before(Element("td"))
                column += 1
            width, height = max(1, min(_take_span(cell, "colspan"), columns - column)), _take_span(cell, "rowspan")
            cell.insert_after(*_empty_cells(width - 1))
            covered_until.update(dict.fromkeys(range(column, min(column + width, _WIDEST)), number + height))
            column += width
        if cells:
            lengths[cells[-1]] = column
    longest = max(lengths.values())
    for last, length in lengths.items():
        last.insert_after(*_empty_cells(longest - length))


def _empty_cells(count: int) -> list[Element]:
    return [Element("td") for _ in range(count)]


def _take_span(cell: Element, name: str) -> int:
    span = str(cell.attrs.pop(name, "")).strip()
    return int(span[:6]) if span.isdecimal() else 1
