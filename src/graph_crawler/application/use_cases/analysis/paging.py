"""A graph's tables, filtered and a page at a time."""

import numpy as np

from graph_crawler.application.use_cases.analysis.link_columns import Flags
from graph_crawler.application.use_cases.analysis.tables import Tables
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.domain.dto.service_dto import Rows
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import unknown_name
from graph_crawler.domain.value_objects.links import TAG_BITS
from graph_crawler.domain.value_objects.outcome import Outcome
from graph_crawler.domain.value_objects.table import Table

LINK_TYPES = ("internal", "external", *TAG_BITS)


def node_rows(
    graph: Graph,
    offset: int,
    limit: int,
    within: str | None = None,
    outcome: Outcome | None = None,
    status_code: int | None = None,
    depth: int | None = None,
    broken: bool | None = None,
    text: bool = False,
) -> Rows:
    """In order of discovery, so that a running crawl only adds at the end."""
    site = AuditedSite.of(graph)
    wanted = site.matching(within, or_none=True) & (True if outcome is None else site.ended(outcome))
    for column, value in ((site.statuses, status_code), (site.depths, depth), (site.is_broken, broken)):
        wanted &= value is None or column == value
    return _rows(Tables(site, _page_of(wanted, offset, limit)).nodes(text=text), wanted, offset)


def edge_rows(
    graph: Graph,
    offset: int,
    limit: int,
    within: str | None = None,
    source: str | None = None,
    target: str | None = None,
    link_type: str | None = None,
) -> Rows:
    site = AuditedSite.of(graph)
    links = site.links
    wanted = site.matching(within, or_none=True)[links.sources]
    for ends, name in ((links.sources, source), (links.targets, target)):
        wanted &= name is None or ends == site.find(name)
    if link_type in ("internal", "external"):
        wanted &= site.is_internal[links.targets] == (link_type == "internal")
    elif link_type in TAG_BITS:
        wanted &= site.is_template if link_type == "template" else links.having(TAG_BITS[link_type])
    elif link_type is not None:
        raise unknown_name("link_type", link_type, LINK_TYPES)
    return _rows(Tables(site, site.matching(None)).these_links(_page_of(wanted, offset, limit)), wanted, offset)


def _page_of(wanted: Flags, offset: int, limit: int) -> Flags:
    page = np.zeros_like(wanted)
    page[np.flatnonzero(wanted)[offset : offset + limit]] = True
    return page


def _rows(table: Table, wanted: Flags, offset: int) -> Rows:
    return Rows(int(wanted.sum()), offset, [dict(zip(table.columns, row, strict=True)) for row in table.rows])
