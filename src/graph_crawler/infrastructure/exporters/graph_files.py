"""Nodes and links as GraphML, GEXF or DOT. A node's id is its first cell, and a link's ends are its first two."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from graph_crawler.domain.value_objects.table import Table
from graph_crawler.infrastructure.exporters.xml_text import DECLARATION, xml

_XML_TYPES = {str: "string", int: "long", float: "double", bool: "boolean"}
_CONTROL = re.compile("[\0-\x1f\x7f\ud800-\udfff]")
_DOT_LABEL = 80  # characters

_repeated = lru_cache(maxsize=65536, typed=True)(xml)  # links name the same few URLs and texts over and over


def graphml(nodes: Table, links: Table) -> Iterator[str]:
    yield DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    node_names, link_names = list(nodes.columns), list(links.columns)[2:]
    for kind, table, names in (("node", nodes, node_names), ("edge", links, link_names)):
        for name in names:
            yield f'<key id="{name}" for="{kind}" attr.name="{name}" attr.type="{_XML_TYPES[table.columns[name]]}"/>\n'
    yield '<graph edgedefault="directed">\n'
    cell = '<data key="{}">{}</data>'
    for row in nodes.rows:
        yield f'<node id="{xml(row[0])}">{_cells(cell, node_names, row)}</node>\n'
    for source, target, *row in links.rows:
        yield f"<edge {_ends(source, target)}>{_cells(cell, link_names, row)}</edge>\n"
    yield "</graph>\n</graphml>\n"


def gexf(nodes: Table, links: Table) -> Iterator[str]:
    yield (
        DECLARATION + '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n<graph defaultedgetype="directed">\n'
    )
    node_names, link_names = list(nodes.columns), list(links.columns)[2:]
    for kind, table, names in (("node", nodes, node_names), ("edge", links, link_names)):
        declared = (
            f'<attribute id="{name}" title="{name}" type="{_XML_TYPES[table.columns[name]]}"/>' for name in names
        )
        yield f'<attributes class="{kind}">{"".join(declared)}</attributes>\n'
    cell, title = '<attvalue for="{}" value="{}"/>', node_names.index("title")
    yield "<nodes>\n"
    for row in nodes.rows:
        values = _cells(cell, node_names, row)
        yield f'<node id="{xml(row[0])}" label="{xml(row[title] or row[0])}"><attvalues>{values}</attvalues></node>\n'
    yield "</nodes>\n<edges>\n"
    for number, (source, target, *row) in enumerate(links.rows):
        values = _cells(cell, link_names, row)
        yield f'<edge id="{number}" {_ends(source, target)}><attvalues>{values}</attvalues></edge>\n'
    yield "</edges>\n</graph>\n</gexf>\n"


def dot(nodes: Table, links: Table) -> Iterator[str]:
    yield "digraph site {\n  node [shape=box];\n"
    title, status = (list(nodes.columns).index(name) for name in ("title", "status_code"))
    for row in nodes.rows:
        colour = ", color=red" if (row[status] or 0) >= 400 else ""
        yield f"  {_dot_id(row[0])} [label={_dot_text(row[title] or row[0])}{colour}];\n"
    for source, target, anchor, *_ in links.rows:
        yield f"  {_dot_id(source)} -> {_dot_id(target)} [tooltip={_dot_text(anchor)}];\n"
    yield "}\n"


def _ends(source: str, target: str) -> str:
    return f'source="{_repeated(source)}" target="{_repeated(target)}"'


def _cells(form: str, names: list[str], row: Sequence[Any]) -> str:
    return "".join(
        [form.format(name, _repeated(cell)) for name, cell in zip(names, row, strict=True) if cell is not None]
    )


def _dot_id(url: str) -> str:
    """DOT cannot end a string in a backslash, and has no escape for one in an id."""
    return '"' + url.replace("\\", "%5C").replace('"', "%22") + '"'


@lru_cache(maxsize=65536)
def _dot_text(text: str) -> str:
    """Graphviz reads entities and backslash codes in a label."""
    return (
        '"' + _CONTROL.sub(" ", text[:_DOT_LABEL]).replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"') + '"'
    )
