"""Assets and outside links: asked for their status once the pages are done, and never scanned."""

from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.value_objects.links import Links, Tag
from graph_crawler.domain.value_objects.outcome import Outcome

_EMBEDDED = Tag.ASSET | Tag.UNCLICKABLE


class LinkChecks:
    """Knows the nodes that are only embedded or lie outside. A page's `check_only` keeps that for a resume."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        table = graph.table
        self.nodes = {index for index in range(len(table)) if table.may_have(index, "check_only")}

    def note(self, source: int, links: Links, known: int) -> list[int]:
        """Mark the new nodes, from `known` on, that `source` only embeds. Returns those that it shows to be pages."""
        ids, pages = self._graph.table.ids, []
        for url in links.anchors:
            index = ids[url]
            if index >= known or index in self.nodes:
                is_embedded = source in self.nodes or links.tags.get(url, 0) & _EMBEDDED == _EMBEDDED
                if is_embedded and index >= known:
                    self.mark(index, True)
                elif not is_embedded and index < known and self._graph.table.outcomes[index] is not Outcome.EXTERNAL:
                    self.mark(index, False)
                    pages.append(index)
        return pages

    def due(self, outside_too: bool) -> list[int]:
        table = self._graph.table
        due = [index for index in sorted(self.nodes) if table.outcomes[index] is Outcome.PENDING]
        for index, outcome in enumerate(table.outcomes if outside_too else ()):
            if outcome is Outcome.EXTERNAL and not table.statuses[index]:
                self.mark(index, True)
                due.append(index)
        return due

    def mark(self, index: int, check_only: bool) -> None:
        (self.nodes.add if check_only else self.nodes.discard)(index)
        page = self._graph.table.page(index)
        page.check_only = check_only
        self._graph.put_page(index, page)
