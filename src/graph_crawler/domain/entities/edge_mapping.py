"""Between packed links and the Edge that a user sees."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from graph_crawler.domain.entities.node_mapping import extra_fields, rebuilt, trusted_model
from graph_crawler.domain.entities.node_table import NodeTable
from graph_crawler.domain.lazy import default
from graph_crawler.domain.urls import node_id_of
from graph_crawler.domain.value_objects.links import tag_bits, tag_names

if TYPE_CHECKING:
    from graph_crawler.domain.entities.edge import Edge


def edge_fields(table: NodeTable, source: int, target: int, anchor: int, tags: int) -> dict[str, Any]:
    source_url, target_url = table.urls[source], table.urls[target]
    return {
        "source_url": source_url,
        "target_url": target_url,
        "source_node_id": node_id_of(source_url),
        "target_node_id": node_id_of(target_url),
        "anchor_text": table.anchors.strings[anchor],
        "link_type": tag_names(tags, bool(table.internal[target])),
    }


def make_edge(fields: dict[str, Any], extra: dict[str, Any], dependencies: Mapping[str, Any]) -> Edge:
    if "link_type" in extra:
        fields["link_type"] = frozenset(extra.pop("link_type"))
    base: type[Edge] = default("edge_class")
    edge_class: type[Edge] = dependencies.get("edge_class") or base
    if edge_class is not base:
        return rebuilt(edge_class, extra | fields, {})
    return trusted_model(base, fields, extra)


def edge_extra(edge: Edge, internal: bool) -> dict[str, Any]:
    """What packed links cannot hold: a subclass's fields, and tags of the user's own."""
    extra = extra_fields(edge, "edge_class")
    derived_type = tag_names(tag_bits(edge.link_type), internal)
    if not edge.link_type <= derived_type:
        sides = {"internal", "external"}
        extra["link_type"] = sorted(edge.link_type | (set() if edge.link_type & sides else derived_type & sides))
    return extra
