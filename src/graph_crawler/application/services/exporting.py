"""`export`, `to_networkx` and `to_dataframe`."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, Literal

from graph_crawler.application.services.saved_graphs import Location
from graph_crawler.application.use_cases.analysis.tables import Tables
from graph_crawler.application.use_cases.audit.audited_site import AuditedPage, AuditedSite
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import ConfigError, MissingExtra, unknown_name
from graph_crawler.domain.lazy import load_attribute
from graph_crawler.domain.value_objects.export_formats import SUFFIXES, format_of
from graph_crawler.domain.value_objects.table import Table
from graph_crawler.infrastructure.exporters import flat_files, graph_files
from graph_crawler.infrastructure.exporters.sitemap_file import write_sitemap
from graph_crawler.infrastructure.output_file import replacing

TableName = Literal["nodes", "links"]

_FLAT = {"csv": flat_files.write_csv, "jsonl": flat_files.write_jsonl, "parquet": flat_files.write_parquet}
_GRAPHS = {"graphml": graph_files.graphml, "gexf": graph_files.gexf, "dot": graph_files.dot}
_CONTENT = {"markdown": "write_markdown", "llms": "write_llms_txt", "chunks": "write_chunks"}
_LONGEST_IN_SITEMAP = 2047


def export(
    graph: Graph,
    path: Location,
    format: str | None = None,
    *,
    table: TableName = "nodes",
    within: str | None = None,
    overwrite: bool = False,
    chunk_size: int | None = None,
) -> None:
    """Write a graph in the format that `path` suggests. `table` chooses what CSV, JSON Lines or Parquet holds."""
    format = format.lower() if format else format_of(Path(path).name, has_chunks=chunk_size is not None)
    if format not in SUFFIXES:
        raise unknown_name("format", format, SUFFIXES)
    if (table != "nodes" and format not in _FLAT) or (chunk_size is not None and format != "chunks"):
        raise ConfigError(f"{'chunk_size' if table == 'nodes' else 'table'} does not apply to the format {format}")
    site = AuditedSite.of(graph)
    tables = Tables(site, site.matching(within))
    with replacing(path, overwrite) as draft:
        if format in _FLAT:
            _FLAT[format](_table(tables, table, text=format != "csv"), draft)
        elif format in _GRAPHS:
            with draft.open("w", encoding="utf-8") as file:
                file.writelines(_GRAPHS[format](tables.nodes(user_data=False), tables.links(both_ends_shown=True)))
        elif format == "sitemap":
            write_sitemap(_sitemap_entries(site, tables), draft, site.root_url)
        else:
            write: Callable[..., int] = load_attribute(f"application.services.markdown_exports:{_CONTENT[format]}")
            write(graph, draft, site.shown(within), **({} if chunk_size is None else {"chunk_size": chunk_size}))


def to_networkx(graph: Graph, *, within: str | None = None) -> Any:
    """A DiGraph whose nodes are URLs, with the tables' columns as attributes."""
    try:
        import networkx
    except ImportError:
        raise MissingExtra("to_networkx", "tables") from None
    site = AuditedSite.of(graph)
    tables, result = Tables(site, site.matching(within)), networkx.DiGraph()
    for table, ends, add in (
        (tables.nodes(), 1, result.add_nodes_from),
        (tables.links(both_ends_shown=True), 2, result.add_edges_from),
    ):
        names = list(table.columns)[ends:]
        add(
            (*row[:ends], {name: cell for name, cell in zip(names, row[ends:], strict=True) if cell is not None})
            for row in table.rows
        )
    return result


def to_dataframe(graph: Graph, table: TableName = "nodes", *, within: str | None = None, text: bool = False) -> Any:
    """A pandas DataFrame of the nodes, with their `text` if asked, or of the links."""
    try:
        import pandas
    except ImportError:
        raise MissingExtra("to_dataframe", "tables") from None
    site = AuditedSite.of(graph)
    arrow = flat_files.arrow_table(_table(Tables(site, site.matching(within)), table, text))
    frame = arrow.to_pandas(types_mapper=lambda kind: pandas.Int64Dtype() if kind == "int64" else None)
    return frame.assign(user_data=frame.user_data.map(json.loads)) if table == "nodes" else frame


def _table(tables: Tables, name: str, text: bool) -> Table:
    if name not in ("nodes", "links"):
        raise unknown_name("table", name, ("nodes", "links"))
    return tables.nodes(text=text) if name == "nodes" else tables.links()


def _sitemap_entries(site: AuditedSite, tables: Tables) -> Iterator[tuple[str, str | None]]:
    def is_copy(page: AuditedPage) -> bool:
        other = site.table.ids.get(page.canonical or "")
        return other is not None and not site.is_internal[other]

    pages = [page for page in site.indexable if not is_copy(page)]
    # If most name another host, this is only a staging copy of the site.
    for page in pages if 2 * len(pages) >= len(site.indexable) else site.indexable:
        is_own = page.url.startswith(site.root_url) and "#" not in page.url and len(page.url) <= _LONGEST_IN_SITEMAP
        if is_own and tables.is_shown[page.position]:
            stored = site.table.page(page.position)
            date = stored.metadata.get("lastmod")
            with suppress(ValueError):
                date = date or (stored.last_modified and parsedate_to_datetime(stored.last_modified).date().isoformat())
            yield page.url, date
