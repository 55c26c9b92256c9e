"""A node as one row of a SQL table. Its links are JSON, since a row for each would be thirty times the rows."""

from collections.abc import Sequence
from typing import Any

import msgspec

from graph_crawler.domain.dto.graph_dto import NO_PAGE, EdgeDTO, NodeDTO
from graph_crawler.domain.errors import StorageError
from graph_crawler.domain.value_objects.outcome import Outcome

COLUMNS = ("id", "url", "outcome", "depth", "reason", "status_code", "internal", "page", "links", "text")
ROWS_AT_ONCE = 1000

_OUTCOMES = {outcome.value: outcome for outcome in Outcome}
_encode = msgspec.json.Encoder().encode
_decode_links = msgspec.json.Decoder(list[tuple[int, int, int]]).decode


def to_row(node: NodeDTO) -> tuple[Any, ...]:
    page = str(node.page, "utf-8") or None
    edges = node.links
    links = edges and _encode(list(zip(edges.to, edges.anchor, edges.tags, strict=True))).decode()
    return (
        node.id,
        node.url,
        str(node.outcome),
        node.depth,
        node.reason,
        node.status_code,
        node.internal,
        page,
        links,
        node.text,
    )


def from_row(row: Sequence[Any]) -> NodeDTO:
    index, url, outcome, depth, reason, status, internal, page, links, text = row
    if outcome not in _OUTCOMES:
        raise StorageError(f"the saved crawl is damaged: {url} has the outcome {outcome!r}")
    triples = _decode_links(links) if links else None
    edges = EdgeDTO(*zip(*triples, strict=True)) if triples else None
    raw_page = msgspec.Raw(page) if page else NO_PAGE
    return NodeDTO(index, url, _OUTCOMES[outcome], depth, reason, status, bool(internal), raw_page, text, edges)
