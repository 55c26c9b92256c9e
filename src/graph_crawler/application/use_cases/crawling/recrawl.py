"""`since`: ask whether a page changed, and reuse the earlier scan if it did not."""

from typing import NamedTuple

from graph_crawler.application.use_cases.crawling.job import Job
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.entities.node_table import NodeTable
from graph_crawler.domain.value_objects.outcome import Outcome
from graph_crawler.domain.value_objects.page import Page, Visit
from graph_crawler.domain.value_objects.response import FetchResponse


class EarlierVersion(NamedTuple):
    table: NodeTable
    position: int
    page: Page

    @property
    def validators(self) -> dict[str, str]:
        """The ETag alone where there is one: a date cannot tell two edits within a second apart."""
        if self.page.etag:
            return {"If-None-Match": self.page.etag}
        return {"If-Modified-Since": self.page.last_modified or ""}

    def repeat(self, not_modified: FetchResponse) -> Visit:
        table, index, page = self
        links = table.links(index)
        for url, (anchor, tags) in page.unlinked.items():
            links.add(url, anchor, tags)
        page.unlinked, page.edge_extra = {}, {}
        page.etag = not_modified.headers.get("etag", page.etag)
        status = table.statuses[index] or None
        return Visit(Outcome.FETCHED, page, table.reasons[index], status, table.text(index), links, unchanged=True)


class Recrawl:
    """Offers an earlier scan only where scanning the same HTML now would give the same node."""

    def __init__(self, earlier: Graph, depth_matters: bool) -> None:
        self._table = earlier.table
        self._depth_matters = depth_matters  # as it may to the user's plugins

    def earlier_version(self, job: Job) -> EarlierVersion | None:
        table = self._table
        index = table.ids.get(job.url)
        if index is None or not table.is_scanned(index):
            return None
        page = table.page(index)
        if (
            not (page.etag or page.last_modified)
            or page.plugin_errors
            or page.can_create_edges != job.page.can_create_edges
            or (self._depth_matters and (table.depth(index), page.priority) != (job.depth, job.page.priority))
        ):
            return None
        page.priority, page.should_scan = job.page.priority, job.page.should_scan
        page.metadata.pop("lastmod", None)  # a sitemap's word, and today's sitemap may have another
        page.metadata |= {name: value for name, value in job.page.metadata.items() if name == "lastmod"}
        return EarlierVersion(table, index, page)
