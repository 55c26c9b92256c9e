"""A page's links: as a scan finds them, and as the graph packs them."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Final

from msgspec import Struct


class Tag:
    """The bits of an edge. Saved files hold these numbers. Plain ints, since enum flags are slow."""

    NOFOLLOW: Final = 1
    REDIRECT: Final = 2
    FRAME: Final = 4
    REFRESH: Final = 8
    CANONICAL: Final = 16
    ALTERNATE: Final = 32
    PAGINATION: Final = 64
    UNCLICKABLE: Final = 128  # named only by a <link> or as an asset
    SITEMAP: Final = 256
    TEMPLATE: Final = 512  # it stands only in menus, sidebars, the header or the footer
    ASSET: Final = 1024
    ESCAPING: Final = 2048  # a relative href that leaves base_url


TAG_BITS = {name.lower(): bit for name, bit in vars(Tag).items() if name.isupper()}
# These describe an edge only if they hold for every link behind it.
_IF_ALL = Tag.NOFOLLOW | Tag.UNCLICKABLE | Tag.TEMPLATE


def combine_tags(first: int, second: int) -> int:
    """The tags of the one edge that stands for two links. What cannot be clicked has no say in the others."""
    common = first & second & _IF_ALL
    if (first ^ second) & Tag.UNCLICKABLE:
        common = (second if first & Tag.UNCLICKABLE else first) & _IF_ALL
    return common | ((first | second) & ~_IF_ALL)


@cache
def tag_names(tags: int, internal: bool) -> frozenset[str]:
    names = {name for name, bit in TAG_BITS.items() if tags & bit}
    return frozenset({"internal" if internal else "external", *names})


def tag_bits(names: Iterable[str]) -> int:
    return sum(TAG_BITS.get(name, 0) for name in set(names))


class Links(Struct, array_like=True, gc=False):
    """One entry per target, in page order."""

    anchors: dict[str, str] = {}  # URL -> anchor text
    tags: dict[str, int] = {}  # only for URLs that have any

    def add(self, url: str, anchor: str = "", tags: int = 0) -> None:
        known = self.anchors.get(url)
        if known is not None:
            tags = combine_tags(self.tags.pop(url, 0), tags)
        self.anchors[url] = known or anchor
        if tags:
            self.tags[url] = tags


# A row is one node's links in one bytes object: all target ids, then all anchor ids, then all tags.
BYTES_PER_LINK = 4 + 4 + 2


def pack_row(targets: Sequence[int], anchors: Iterable[int], tags: Iterable[int]) -> bytes:
    return b"".join((array("I", targets), array("I", anchors), array("H", tags)))


def row_targets(row: bytes) -> memoryview:
    return memoryview(row)[: len(row) // BYTES_PER_LINK * 4].cast("I")


def unpack_row(row: bytes) -> tuple[list[int], list[int], list[int]]:
    count = len(row) // BYTES_PER_LINK
    view = memoryview(row)
    ids = view[: 8 * count].cast("I").tolist()
    return ids[:count], ids[count:], view[8 * count :].cast("H").tolist()
