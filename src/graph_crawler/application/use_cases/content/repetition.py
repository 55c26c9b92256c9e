"""Menus, banners and footers, known by how they repeat across pages."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from itertools import pairwise
from operator import or_
from typing import NamedTuple, Self

from graph_crawler.application.use_cases.content.blocks import FENCE, heading_level, split_blocks, split_links

_FEWEST_PAGES = 3  # from which repetition means anything
_OFTEN = 0.5  # of the pages: enough to remove a block at the top or the bottom
_ALWAYS = 0.8  # enough to remove it anywhere
_LABEL = 40  # characters, under which text with no link may be a label or a value: "Returns:", "In stock"
_SIGNPOST = 200  # characters, under which a few links may be a breadcrumb or the way to the next page
_FOOTER_TOPICS = 4  # headings with prose under them; a longer run is inherited documentation, not a footer
_NO_LETTERS = re.compile(r"[\W\d_]+")

Shares = dict[int, float]  # by a block's mark, the part of the pages that hold it, where that is often


class _Kind(Enum):
    OWN = auto()
    REPEATED = auto()
    SIGNPOST = auto()  # it goes only with repeated blocks further from the edge
    RECURRING_HEADING = auto()


class _Block:
    """A block as it is compared. Link targets mostly do not count, since those of a menu vary with the page."""

    __slots__ = ("is_code", "is_links", "key", "kind", "labels", "level", "markdown", "share", "size")

    def __init__(self, markdown: str) -> None:
        self.markdown = markdown
        self.level = heading_level(markdown)
        self.is_code = FENCE.match(markdown) is not None
        pieces = [markdown] if self.is_code else split_links(markdown)
        self.labels, rest = pieces[1::2], "".join(pieces[::2])
        linked = sum(map(len, self.labels))
        self.size = len(rest) + linked
        self.is_links = bool(self.labels) and len(rest) < 20 + 4 * linked and linked >= len(_NO_LETTERS.sub("", rest))
        # A lone "Download" that leads somewhere else on each page is that page's own.
        is_lone_link = self.is_links and len(self.labels) == 1 and not self.level
        self.key = hash(markdown if is_lone_link else "".join(pieces))
        self.kind, self.share = _Kind.OWN, 0.0

    def entries(self) -> list[int]:
        """Links are counted too: a menu may unfold around the current page, and "Prev, Up, Next" stand among titles."""
        if len(self.labels) < 3:
            return []
        if self.is_links:
            return [hash((label,)) for label in self.labels]
        return [hash(tuple(self.labels))] if self.size < 2 * _SIGNPOST else []

    def judge(self, shares: Shares) -> None:
        self.share = shares.get(self.key, 0)
        if not self.share and (entries := self.entries()) and sum(map(shares.__contains__, entries)) * 2 > len(entries):
            self.share = _OFTEN
        if self.level:
            self.kind = _Kind.RECURRING_HEADING if self.share else _Kind.OWN
        elif not self.is_code and self.share >= (_OFTEN if self.is_substantial else _ALWAYS):
            self.kind = _Kind.REPEATED
        elif self.is_links:
            self.kind = _Kind.SIGNPOST

    @property
    def is_substantial(self) -> bool:
        return self.size >= _LABEL or bool(self.labels)


class Template(NamedTuple):
    """What pages have in common. Those with links above their title are also counted apart: on most pages of a
    site the plugin may have found the content unaided, which would make the rest's menus seem rare."""

    everywhere: Shares
    framed: Shares

    @classmethod
    def learn(cls, pages: Iterable[tuple[str, str]]) -> Self:
        """From each page's title and Markdown."""
        marks: dict[int, tuple[bool, set[int]]] = {}
        for title, markdown in pages:
            if blocks := _read(markdown):
                # Versions of one page, as under `?sort=` or /v2/, must not make its text look like a template.
                longest = max(blocks, key=lambda block: block.size)
                identity = hash((title, longest.key, *(block.key for block in blocks if block.level)))
                found = {mark for block in blocks for mark in (block.key, *block.entries())}
                marks.setdefault(identity, (_is_framed(blocks), found))
        everywhere = _shares([found for _, found in marks.values()])
        return cls(everywhere, _higher(everywhere, _shares([found for framed, found in marks.values() if framed])))

    def joined(self, other: "Template") -> "Template":
        return Template(*map(_higher, self, other))

    def remove_from(self, markdown: str) -> str:
        if not self.framed:
            return markdown
        blocks = _read(markdown)
        shares = self.framed if _is_framed(blocks) else self.everywhere
        for block in blocks:
            block.judge(shares)
        for heading, first in pairwise(blocks):
            if heading.level > 1 and first.kind is _Kind.OWN and not first.level:  # as "Synopsis" is
                heading.kind = _Kind.OWN
        start = _header_length(blocks)
        end = len(blocks) - _footer_length(blocks[start:])
        gone = [block.kind is not _Kind.OWN for block in blocks]
        gone[start:end] = _banners(blocks[start:end])
        _settle_headings(blocks, gone, start)
        return "\n\n".join(block.markdown for block, is_gone in zip(blocks, gone, strict=True) if not is_gone)


def _read(markdown: str) -> list[_Block]:
    return list(map(_Block, split_blocks(markdown)))


def _is_framed(blocks: list[_Block]) -> bool:
    _, title = min(((block.level, at) for at, block in enumerate(blocks) if block.level), default=(0, 0))
    return sum(len(block.labels) for block in blocks[:title]) > 2


def _shares(pages: list[set[int]]) -> Shares:
    counts = Counter(mark for marks in pages for mark in marks)
    least = max(_FEWEST_PAGES, _OFTEN * len(pages))
    return {mark: count / len(pages) for mark, count in counts.items() if count >= least}


def _higher(one: Shares, other: Shares) -> Shares:
    return one | {mark: max(share, one.get(mark, 0)) for mark, share in other.items()}


def _header_length(blocks: list[_Block]) -> int:
    """A header ends at the first heading of the page's own, or sooner."""
    title = next((at for at, block in enumerate(blocks) if block.level and not block.share), None)
    length = _reach(blocks[:title], any_links=title is not None)
    if title is None:
        return length
    between = blocks[length:title]
    is_breadcrumb = [length > 0 and block.kind is _Kind.SIGNPOST and block.size < _SIGNPOST for block in between]
    is_site_name = [block.level == 1 for block in between]
    return title if all(map(or_, is_breadcrumb, is_site_name)) else length


def _footer_length(blocks: list[_Block]) -> int:
    footer = blocks[len(blocks) - _reach(blocks[::-1], any_links=False) :]
    topics = [at for at in range(1, len(footer)) if footer[at - 1].level and not footer[at].is_links]
    return len(footer) - (topics[-1] + 1 if len(topics) > _FOOTER_TOPICS else 0)


def _reach(from_the_edge: list[_Block], any_links: bool) -> int:
    """How many blocks are template: as far as repeated text most outweighs the page's own."""
    reach = balance = best = 0
    for count, block in enumerate(from_the_edge, 1):
        if block.kind is _Kind.SIGNPOST and block.size >= _SIGNPOST and not any_links:
            block.kind = _Kind.OWN
        if block.kind is _Kind.REPEATED:
            balance += max(block.size, _LABEL)
        elif block.kind is _Kind.OWN:
            balance -= max(block.size, _LABEL)
            if block.level or block.is_code or balance < -_SIGNPOST:
                break
        if balance > best:
            reach, best = count, balance
    return reach


def _banners(blocks: list[_Block]) -> list[bool]:
    """Amid the content, a repeated block goes only if it stands alone: it leads into nothing, and follows no
    recurring heading."""
    times = Counter(block.key for block in blocks if block.share)
    found, under_recurring = [], False
    for block in blocks:
        is_banner = block.kind is _Kind.REPEATED and block.share >= _ALWAYS and block.is_substantial
        is_part = (under_recurring and not block.is_links) or block.markdown.endswith(":") or times[block.key] > 2
        found.append(is_banner and not is_part)
        under_recurring = block.kind is _Kind.RECURRING_HEADING or (under_recurring and block.share > 0)
    return found


def _settle_headings(blocks: list[_Block], gone: list[bool], start: int) -> None:
    """Below the header, a recurring heading goes only if it had something under it and all of that went."""
    stays, went = [False] * 7, [False] * 7  # by level: under the next heading of that level, going up the page
    for at in range(len(blocks) - 1, start - 1, -1):
        if level := blocks[at].level:
            gone[at] = bool(blocks[at].share) and went[level] and not stays[level]
            stays[level:] = went[level:] = [False] * (7 - level)
        (went if gone[at] else stays)[: level or 7] = [True] * (level or 7)
