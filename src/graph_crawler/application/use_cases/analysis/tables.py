"""A graph as rows: one table of its URLs, and one of its links."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from graph_crawler.application.use_cases.analysis.link_columns import Flags, where
from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.domain.dto.values import is_plain, to_json
from graph_crawler.domain.value_objects.links import Tag, tag_names
from graph_crawler.domain.value_objects.table import Table

_METADATA = ("title", "h1", "description", "canonical", "robots", "lang")
_LINKS_AT_ONCE = 100_000

NODE_COLUMNS: dict[str, type] = {
    "url": str,
    "outcome": str,
    "reason": str,
    "status_code": int,
    "depth": int,
    "internal": bool,
    "content_type": str,
    **dict.fromkeys(_METADATA, str),
    "pagerank": float,
    "links_in": int,
    "links_out": int,
    "size": int,
    "response_time": float,
    "fetched_at": str,
    "content_hash": str,
}
LINK_COLUMNS: dict[str, type] = {
    "source_url": str,
    "target_url": str,
    "anchor_text": str,
    "link_type": str,
    "target_status": int,
}


class Tables(NamedTuple):
    site: Site
    is_shown: Flags

    def nodes(self, user_data: bool = True, text: bool = False) -> Table:
        columns = NODE_COLUMNS | ({"user_data": dict} if user_data else {}) | ({"text": str} if text else {})
        return Table(columns, self._node_rows(user_data, text))

    def links(self, both_ends_shown: bool = False) -> Table:
        links = self.site.links
        wanted = self.is_shown[links.sources] & (self.is_shown[links.targets] if both_ends_shown else True)
        return self.these_links(wanted)

    def these_links(self, wanted: Flags) -> Table:
        return Table(LINK_COLUMNS, self._link_rows(wanted))

    def _node_rows(self, user_data: bool, text: bool) -> Iterator[list[Any]]:
        site, table = self.site, self.site.table
        scores = site.ranking().pagerank(site.is_page).tolist()
        links_in, links_out = (
            np.bincount(site.links.targets, minlength=site.size).tolist(),
            np.diff(site.links.starts).tolist(),
        )
        for node in where(self.is_shown):
            page = table.page(node)
            row = [
                site.urls[node],
                str(table.outcomes[node]),
                table.reasons[node],
                table.statuses[node] or None,
                table.depth(node),
                bool(table.internal[node]),
                page.content_type,
                *[None if value is None else str(value) for value in map(page.metadata.get, _METADATA)],
                scores[node] or None,
                links_in[node],
                links_out[node],
                page.size,
                page.response_time,
                page.fetched_at and page.fetched_at.isoformat(),
                page.content_hash,
            ]
            if user_data:
                row.append(page.user_data if is_plain(page.user_data) else to_json(page.user_data, "user_data", str))
            if text:
                row.append(None if (held := table.text(node)) is None else held.decode(errors="replace"))
            yield row

    def _link_rows(self, wanted: Flags) -> Iterator[tuple[Any, ...]]:
        site, links, anchors = self.site, self.site.links, self.site.table.anchors.strings
        names = cache(lambda kind: " ".join(sorted(tag_names(kind >> 1, bool(kind & 1)))))
        for first in range(0, len(wanted), _LINKS_AT_ONCE):
            edges = first + np.flatnonzero(wanted[first : first + _LINKS_AT_ONCE])
            targets = links.targets[edges]
            kinds = (links.tags[edges] | Tag.TEMPLATE * site.is_template[edges]) << 1 | site.is_internal[targets]
            yield from zip(
                map(site.urls.__getitem__, links.sources[edges].tolist()),
                map(site.urls.__getitem__, targets.tolist()),
                map(anchors.__getitem__, links.anchors[edges].tolist()),
                map(names, kinds.tolist()),
                [status or None for status in site.statuses[targets].tolist()],
                strict=True,
            )
