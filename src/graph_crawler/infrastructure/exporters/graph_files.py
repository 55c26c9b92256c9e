"""Nodes and links as GraphML, GEXF or DOT. A node's id is its first cell, and a link's ends are its first two."""

import re
from collections.abc import Iterator

from graph_crawler.domain.value_objects.table import Table
from graph_crawler.infrastructure.exporters.row_text import Form, lines
from graph_crawler.infrastructure.exporters.xml_text import DECLARATION, xml

_XML_TYPES = {str: "string", int: "long", float: "double", bool: "boolean"}
_CONTROL = re.compile("[\0-\x1f\x7f\ud800-\udfff]")
_DOT_LABEL = 80  # characters


def graphml(nodes: Table, links: Table) -> Iterator[str]:
    yield DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for kind, attributes in (("node", _attributes(nodes, 1)), ("edge", _attributes(links, 2))):
        for name, xml_type in attributes.items():
            yield f'<key id="{name}" for="{kind}" attr.name="{name}" attr.type="{xml_type}"/>\n'
    yield '<graph edgedefault="directed">\n'
    cell = '<data key="NAME">{}</data>'
    yield from lines(nodes.rows, _element(nodes, ['<node id="{}">'], cell, "</node>\n"))
    yield from lines(links.rows, _element(links, ['<edge source="{}"', ' target="{}">'], cell, "</edge>\n"))
    yield "</graph>\n</graphml>\n"


def gexf(nodes: Table, links: Table) -> Iterator[str]:
    """Version 1.2, which every reader knows."""
    yield DECLARATION + '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2"><graph defaultedgetype="directed">\n'
    for kind, attributes in (("node", _attributes(nodes, 1)), ("edge", _attributes(links, 2))):
        declared = (f'<attribute id="{name}" title="{name}" type="{kind}"/>' for name, kind in attributes.items())
        yield f'<attributes class="{kind}">{"".join(declared)}</attributes>\n'
    cell, title = '<attvalue for="NAME" value="{}"/>', list(nodes.columns).index("title")
    yield "<nodes>\n"
    forms = [_filled('<node label="{}"'), *_element(nodes, [' id="{}"><attvalues>'], cell, "</attvalues></node>\n")]
    yield from lines(((row[title] or row[0], *row) for row in nodes.rows), forms)
    yield "</nodes>\n<edges>\n"
    forms = _element(links, [' source="{}"', ' target="{}"><attvalues>'], cell, "</attvalues></edge>\n")
    yield from lines(((number, *row) for number, row in enumerate(links.rows)), ['<edge id="{}"'.format, *forms])
    yield "</edges>\n</graph></gexf>\n"


def dot(nodes: Table, links: Table) -> Iterator[str]:
    yield "digraph site {\n  node [shape=box];\n"
    title, status = (list(nodes.columns).index(name) for name in ("title", "status_code"))
    for row in nodes.rows:
        colour = ", color=red" if (row[status] or 0) >= 400 else ""
        yield f"  {_dot_id(row[0])} [label={_dot_text(row[title] or row[0])}{colour}];\n"
    forms = [lambda url: f"  {_dot_id(url)} -> ", _dot_id, lambda anchor: f" [tooltip={_dot_text(anchor)}];\n"]
    yield from lines(links.rows, forms)
    yield "}\n"


def _attributes(table: Table, ids: int) -> dict[str, str]:
    return {name: _XML_TYPES[kind] for name, kind in list(table.columns.items())[ids:]}


def _element(table: Table, opening: list[str], cell: str, closing: str) -> list[Form]:
    """A form for each column: those that open the element, and then its attributes."""
    *templates, last = [*opening, *(cell.replace("NAME", name) for name in _attributes(table, len(opening)))]
    return [*map(_filled, templates), _filled(last, closing)]


def _filled(template: str, after: str = "") -> Form:
    return lambda value: ("" if value is None else template.format(xml(value))) + after


def _dot_id(url: str) -> str:
    """DOT cannot end a string in a backslash, and has no escape for one in an id."""
    return '"' + url.replace("\\", "%5C").replace('"', "%22") + '"'


def _dot_text(text: str) -> str:
    """Graphviz reads entities and backslash codes in a label."""
    plain = _CONTROL.sub(" ", text[:_DOT_LABEL]).replace("&", "&amp;")
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"') + '"'
