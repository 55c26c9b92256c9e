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
_decode_numbers = msgspec.json.Decoder(list[int]).decode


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
    # Read as one flat list, the triples take half the time.
    numbers = _decode_numbers(f"[{links.replace('[', '').replace(']', '')}]") if links else None
    edges = EdgeDTO(numbers[::3], numbers[1::3], numbers[2::3]) if numbers else None
    raw_page = msgspec.Raw(page) if page else NO_PAGE
    return NodeDTO(index, url, _OUTCOMES[outcome], depth, reason, status, bool(internal), raw_page, text, edges)
