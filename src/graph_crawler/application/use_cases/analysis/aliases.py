"""Which URLs are provably one page."""

import re
from collections.abc import Iterator
from itertools import compress

import numpy as np

from graph_crawler.application.use_cases.analysis.link_columns import Flags, Ints, LinkColumns, where
from graph_crawler.domain.entities.node_table import NodeTable
from graph_crawler.domain.limits import MAX_REDIRECTS
from graph_crawler.domain.value_objects.links import Tag

_TRACKING = re.compile(r"[?&](?:utm_\w+|gclid|fbclid|msclkid|ref|highlight)=[^&#]*")
_STUB = 400  # bytes of text
_INDEXES = ("/index", "/index.php", "/index.htm", "/default.aspx")


def next_hops(table: NodeTable, links: LinkColumns) -> Ints:
    """Where each node redirects, or itself. Static hosts redirect by a page with a refresh and next to no text."""
    hops = np.arange(len(table), dtype=np.int32)
    edges = where(links.having(Tag.REDIRECT))
    edges += [edge for edge in where(links.having(Tag.REFRESH)) if len(table.text(links.sources[edge]) or b"") < _STUB]
    hops[links.sources[edges]] = links.targets[edges]
    return hops


def final_stops(next_hops: Ints, is_redirect: Flags) -> Ints:
    """Where each node's redirects end."""
    hops = np.flatnonzero(is_redirect)
    stops = np.where(is_redirect, next_hops, np.arange(len(is_redirect), dtype=np.int32))
    for _ in range(MAX_REDIRECTS.bit_length() + 1):
        stops[hops] = stops[stops[hops]]
    return stops


def main_pages(table: NodeTable, links: LinkColumns, stops: Ints, is_page: Flags) -> Ints:
    """For each node, the one that stands for it. Twins need the same text, and a like URL or a canonical link."""
    canonical = links.having(Tag.CANONICAL)
    declared = list(zip(links.sources[canonical].tolist(), stops[links.targets[canonical]].tolist(), strict=True))
    preferred = {target for _, target in declared}
    main = np.arange(len(table), dtype=np.int32)

    def head(page: int) -> int:
        while main[page] != page:
            page, main[page] = int(main[page]), main[main[page]]
        return page

    def standing(page: int) -> tuple[bool, int, int, str]:
        return page not in preferred, table.depths[page], len(table.urls[page]), table.urls[page]

    joined = set[int]()
    for one, other in (*_alike(table, is_page), *declared):
        if is_page[one] and is_page[other] and table.text(one) == table.text(other):
            better, worse = sorted((head(one), head(other)), key=standing)
            main[worse] = better
            joined.add(worse)
    for page in joined:
        main[page] = head(page)
    return main[stops]


def _alike(table: NodeTable, is_page: Flags) -> Iterator[tuple[int, int]]:
    """Pairs with the same text among the pages whose URLs differ only in spelling."""
    pages, keys = where(is_page), list(map(plainest, compress(table.urls, is_page.tolist())))
    first = dict(zip(reversed(keys), reversed(pages), strict=True))
    if len(first) < len(pages):
        by_text = dict[tuple[str, int], int]()
        for key, page in zip(keys, pages, strict=True):
            if first[key] != page:
                by_text.setdefault((key, hash(table.text(first[key]))), first[key])
                yield by_text.setdefault((key, hash(table.text(page))), page), page


def plainest(url: str) -> str:
    place = (_TRACKING.sub("", url) if "?" in url else url).partition("://")[2].removesuffix(".html")
    return (place.rpartition("/")[0] if place.endswith(_INDEXES) else place.removesuffix("/")).removeprefix("www.")
