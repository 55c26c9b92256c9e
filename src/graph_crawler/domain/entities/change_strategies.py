"""Whether a page changed between two crawls."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from graph_crawler.domain.value_objects.page import encode_text

if TYPE_CHECKING:
    from graph_crawler.domain.entities.node import Node

ChangeFunction = Callable[["Node", "Node"], bool]


def hash_text(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()


class DefaultHashStrategy:
    """SHA-256 of the node's text."""

    def compute_hash(self, node: Node) -> str:
        return hash_text(encode_text(node.text or ""))


BUILT_IN: dict[str, ChangeFunction] = {
    "hash": lambda old, new: old.content_hash != new.content_hash,
    "metadata": lambda old, new: old.metadata != new.metadata,
}
