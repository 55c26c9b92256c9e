from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from graph_crawler.application.use_cases.crawling.scheduler import Scheduler
from graph_crawler.domain.entities.edge_mapping import edge_fields
from graph_crawler.domain.entities.node_table import NO_DEPTH
from graph_crawler.domain.errors import describe
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.value_objects.links import Links, unpack_row

if TYPE_CHECKING:
    from graph_crawler.domain.entities.edge import Edge


class LinkProcessor:
    """Turns a node's links into edges, nodes and depths."""

    def __init__(
        self,
        scheduler: Scheduler,
        publish: Publisher,
        make_edge: "Callable[..., Edge] | None" = None,
        checks_assets: bool = False,
    ) -> None:
        self._checks_assets = checks_assets
        self._scheduler = scheduler
        self._graph = scheduler.graph
        self._publish = publish
        self._make_edge = make_edge

    def record(self, source: int, links: Links, distance: int = 1) -> list[int]:
        """Returns the targets. Those that are new stand at the end of the table, not yet judged."""
        table = self._graph.table
        known = len(table)
        links.anchors.pop(table.urls[source], None)
        unlinked = self._withhold_edges(source, links) if self._scheduler.policy.forbids_edges else []
        targets = table.set_links(source, links)
        if unlinked:
            targets += table.intern(unlinked)
        if self._checks_assets:
            for index in self._scheduler.checks.note(source, links, known):
                self._scheduler.reconsider(index)
        if (depth := table.depths[source]) != NO_DEPTH:
            self._scheduler.lower(targets, depth + distance, known)
        return targets

    def make_edges(self, source: int) -> None:
        """Run the user's edge class or factory, if there is one, once the targets have been judged."""
        if self._make_edge:
            try:
                self._graph.add_edges([_completed(self._make_edge(**fields), fields) for fields in self._edges(source)])
            except Exception as error:  # its edges stay plain ones
                page = self._graph.table.page(source)
                page.plugin_errors["edge"] = describe(error)
                self._graph.put_page(source, page)

    def announce(self, source: int) -> None:
        if EventType.EDGE_CREATED in self._publish.wanted:
            for fields in self._edges(source):
                self._publish(EventType.EDGE_CREATED, **fields)

    def _edges(self, source: int) -> list[dict[str, Any]]:
        table = self._graph.table
        return [edge_fields(table, source, *link) for link in zip(*unpack_row(table.rows[source]), strict=True)]

    def _withhold_edges(self, source: int, links: Links) -> list[str]:
        """Their targets are still crawled, and are noted on the page so that depths stay exact."""
        unlinked = [url for url in links.anchors if not self._scheduler.policy.allows_edge_to(url)]
        if unlinked:
            page = self._graph.table.page(source)
            page.unlinked = {url: (links.anchors.pop(url), links.tags.get(url, 0)) for url in unlinked}
            self._graph.put_page(source, page)
        return unlinked


def _completed(edge: "Edge", fields: dict[str, Any]) -> "Edge":
    """With whatever a factory did not take or pass on."""
    vars(edge).update({name: value for name, value in fields.items() if not getattr(edge, name)})
    return edge
