"""The compact form of a graph: a column per fact, a position per node. The library's own code reads this."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from copy import copy
from itertools import count, repeat
from typing import Any, Self

from msgspec.structs import replace

from graph_crawler.domain.dto.page_json import page_from_json, page_to_json, plain_page_json
from graph_crawler.domain.dto.values import detached
from graph_crawler.domain.interfaces.shelf import IShelf, Ticket
from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.links import BYTES_PER_LINK, Links, pack_row, unpack_row
from graph_crawler.domain.value_objects.outcome import Outcome
from graph_crawler.domain.value_objects.page import Page

NO_DEPTH = 2**31 - 1  # deeper than any path, so that finding one always lowers it

_COLUMNS = ("depths", "outcomes", "reasons", "statuses", "internal", "rows", "_pages", "_texts")


class Interner(dict[str, int]):
    """Numbers strings in order of first lookup, so that a page's are numbered in one C-level pass."""

    def __init__(self, strings: Iterable[str] = ()) -> None:
        self.strings: list[str] = []
        self.extend(list(strings))

    def extend(self, strings: list[str]) -> None:
        """Number many at once, if they are all new. Otherwise it changes nothing."""
        numbers = dict(zip(strings, count(len(self.strings)), strict=False))
        if len(numbers) == len(strings) and self.keys().isdisjoint(numbers):
            self.update(numbers)
            self.strings += strings

    def __missing__(self, string: str) -> int:
        number = self[string] = len(self.strings)
        self.strings.append(string)
        return number


class NodeTable:
    """Each URL and anchor text is held once. Pages and texts are on a shelf, and are read on demand."""

    def __init__(self) -> None:
        self.ids = Interner()
        self.urls = self.ids.strings
        self.anchors = Interner()
        self.depths = array("i")
        self.outcomes: list[Outcome] = []
        self.reasons: list[str | None] = []
        self.statuses = array("H")  # 0 for none
        self.internal = bytearray()
        self.rows: list[bytes] = []  # each node's links, packed
        self.links_version = 0  # tells an index of the links that it is out of date
        self._pages: list[Ticket | Page | None] = []
        self._texts: list[Ticket | None] = []
        self._shared_reasons: dict[str, str] = {}
        self.shelf: IShelf = default("shelf")()

    def __len__(self) -> int:
        return len(self.depths)

    def __getstate__(self) -> dict[str, Any]:
        """A shelf may be a file, so a pickle or deep copy takes the data off it."""
        state = {name: value for name, value in vars(self).items() if name != "shelf"}
        for name in ("_pages", "_texts"):
            state[name] = [self.shelf.get(held) if isinstance(held, int) else held for held in state[name]]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, shelf=default("shelf")())

    def copy(self) -> Self:
        twin = type(self)()
        twin.ids, twin.anchors, twin.shelf = Interner(self.urls), Interner(self.anchors.strings), self.shelf
        twin.urls = twin.ids.strings
        for name in _COLUMNS:
            setattr(twin, name, copy(getattr(self, name)))
        return twin

    def intern(self, urls: Iterable[str]) -> list[int]:
        """The ids of these normal URLs. New ones become pending nodes at the end of the table."""
        ids = list(map(self.ids.__getitem__, urls))
        if added := len(self.urls) - len(self.depths):
            self.depths.extend([NO_DEPTH] * added)
            self.outcomes += [Outcome.PENDING] * added
            self.statuses.frombytes(bytes(2 * added))
            self.internal += b"\1" * added
            self.rows += [b""] * added
            nothing = [None] * added
            self.reasons += nothing
            self._pages += nothing
            self._texts += nothing
        return ids

    def depth(self, index: int) -> int | None:
        depth = self.depths[index]
        return None if depth == NO_DEPTH else depth

    def set_reason(self, index: int, reason: str | None) -> None:
        self.reasons[index] = reason and self._shared_reasons.setdefault(reason, reason)

    def has_page(self, index: int) -> bool:
        return self._pages[index] is not None

    def page(self, index: int) -> Page:
        """A copy that the caller may change."""
        held = self._pages[index]
        if held is None:
            return Page()
        if isinstance(held, Page):
            names = held.__struct_fields__
            return replace(held, **{name: detached(getattr(held, name)) for name in names})
        return page_from_json(self.shelf.get(held))

    def set_page(self, index: int, page: Page) -> None:
        """A page that holds more than plain data stays in memory as it is."""
        data = plain_page_json(page)
        if data is None:
            self._pages[index] = page
        else:
            self.set_page_json(index, data)

    def page_json(self, index: int) -> bytes:
        held = self._pages[index]
        if isinstance(held, Page):
            return page_to_json(held, self.urls[index])
        return b"" if held is None else self.shelf.get(held)

    def set_page_json(self, index: int, data: bytes) -> None:
        self._pages[index] = self.shelf.put(data) if len(data) > len(b"{}") else None

    def may_have(self, index: int, field: str) -> bool:
        """False if the page surely leaves this field at its default. Far cheaper than reading the page."""
        held = self._pages[index]
        return held is not None and (isinstance(held, Page) or f'"{field}":'.encode() in self.shelf.get(held))

    def is_scanned(self, index: int) -> bool:
        return self._texts[index] is not None

    def is_sitemap(self, index: int) -> bool:
        return not self.is_scanned(index) and self.may_have(index, "sitemap") and "sitemap" in self.page(index).metadata

    def scanned(self) -> list[bool]:
        return [ticket is not None for ticket in self._texts]

    def text_ticket(self, index: int) -> Ticket | None:
        return self._texts[index]

    def text(self, index: int) -> bytes | None:
        ticket = self._texts[index]
        return None if ticket is None else self.shelf.get(ticket)

    def set_text(self, index: int, text: bytes | None) -> None:
        self._texts[index] = None if text is None else self.shelf.put(text)

    def links(self, index: int) -> Links:
        targets, anchors, tags = unpack_row(self.rows[index])
        urls = list(map(self.urls.__getitem__, targets))
        return Links(
            dict(zip(urls, map(self.anchors.strings.__getitem__, anchors), strict=True)),
            {url: bits for url, bits in zip(urls, tags, strict=True) if bits},
        )

    def set_links(self, index: int, links: Links) -> list[int]:
        """Replace a node's links, and return the ids of their targets."""
        targets = self.intern(links.anchors)
        anchors = list(map(self.anchors.__getitem__, links.anchors.values()))
        tags = list(map(links.tags.get, links.anchors, repeat(0))) if links.tags else bytes(2 * len(targets))
        self.rows[index] = pack_row(targets, anchors, tags)
        self.links_version += 1
        return targets

    def count_links(self) -> int:
        return sum(map(len, self.rows)) // BYTES_PER_LINK

    def take_node(self, index: int, source: NodeTable, there: int) -> None:
        """Make a node a copy of one in another table, all but its links."""
        for name in _COLUMNS:
            if name != "rows":
                value = getattr(source, name)[there]
                if name[0] == "_" and isinstance(value, int) and source.shelf is not self.shelf:
                    value = self.shelf.put(source.shelf.get(value))
                getattr(self, name)[index] = value
