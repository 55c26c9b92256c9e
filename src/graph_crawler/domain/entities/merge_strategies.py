"""What to keep when two graphs both have a URL."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from graph_crawler.domain.errors import ConfigError

if TYPE_CHECKING:
    from graph_crawler.domain.entities.node import Node

MergeFunction = Callable[["Node", "Node"], "Node"]


@dataclass(frozen=True)
class Pick:
    """Keeps one of the two as it is, so that graphs can be united without making a Node."""

    right: bool  # whether the right one wins a tie
    by_time: int = 0  # 1 for the newer, -1 for the older

    def __call__(self, left: Node, right: Node) -> Node:
        return right if self.prefers_right(left.fetched_at, right.fetched_at) else left

    def prefers_right(self, left: datetime | None, right: datetime | None) -> bool:
        if not self.by_time or left == right:
            return self.right
        if left is None or right is None:
            return left is None
        return (right.timestamp() - left.timestamp()) * self.by_time > 0


def merge(left: Node, right: Node) -> Node:
    """The right node's values where it has them, the keys of both in each dict, and the smaller depth."""
    merged = right.model_copy()
    for name, value in left:
        own = getattr(right, name, None)
        if isinstance(value, dict) and isinstance(own, dict):
            setattr(merged, name, value | own)
        elif own is None and name != "reason":  # a reason belongs to its outcome
            setattr(merged, name, value)
    merged.depth = min((node.depth for node in (left, right) if node.depth is not None), default=None)
    return merged


def _needs_a_function(left: Node, right: Node) -> Node:
    raise ConfigError("the custom merge strategy needs its function: pass custom=lambda left, right: ...")


BUILT_IN: dict[str, MergeFunction] = {
    "first": Pick(right=False),
    "last": Pick(right=True),
    "newest": Pick(right=True, by_time=1),
    "oldest": Pick(right=False, by_time=-1),
    "merge": merge,
    "custom": _needs_a_function,
}
