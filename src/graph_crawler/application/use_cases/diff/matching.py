"""Which page of the new crawl each page of the old one has become."""

from collections.abc import Callable, Iterator

import numpy as np

from graph_crawler.application.use_cases.analysis.aliases import plainest
from graph_crawler.application.use_cases.analysis.link_columns import Flags, Ints, where
from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.application.use_cases.diff.changes import Move
from graph_crawler.application.use_cases.diff.page_edits import PageEdits
from graph_crawler.domain.grouped import grouped
from graph_crawler.domain.urls import origin_of
from graph_crawler.domain.value_objects.outcome import Outcome

NONE = -1
_TEMPORARY = (302, 303, 307)


class Matching:
    """By path, then by redirect, then by content. It hands each pair to `edits`."""

    def __init__(self, old: Site, new: Site, edits: PageEdits) -> None:
        self.old, self.new = old, new
        self.to_new, self.to_old = _same_paths(old, new)
        self.successors: Ints = np.full(old.size, NONE, np.int32)  # of old pages
        self.is_fresh: Flags = new.is_page.copy()  # new pages that are nobody's successor
        self.moves: dict[int, Move] = {}

        kept = np.flatnonzero(old.is_scanned & self.in_new(new.is_scanned))
        kept = kept[old.is_page[kept].argsort(kind="stable")]  # a page's own URL is written last, and stands
        self.successors[old.main[kept]] = new.main[self.to_new[kept]]
        self.is_fresh[new.main[self.to_new[kept]]] = False
        redirected = where(self.is_lost & self.in_new(new.ended(Outcome.REDIRECT)))
        for target, pages in grouped(redirected, lambda page: int(new.main[self.to_new[page]])).items():
            # Pages that all lead to one, or only for now, as to a login, have not moved there.
            is_for_good = len(pages) == 1 and new.statuses[self.to_new[pages[0]]] not in _TEMPORARY
            page = next((page for page in pages if is_for_good or old.title(page) == new.title(target)), None)
            if page is not None and self.is_fresh[target]:
                self._move(page, target, redirects=True)
        for page in where(self.successors != NONE):
            edits.add(page, int(self.successors[page]))
        for page, target in self._sharing(lambda site, page: site.table.page(page).content_hash):
            self._move(page, target, redirects=False)
        for page, target in self._sharing(Site.title):
            if edits.is_same_page(page, target):
                self._move(page, target, redirects=False)

    @property
    def is_lost(self) -> Flags:
        """The old pages with no successor."""
        return self.old.is_page & (self.successors == NONE)  # type: ignore[no-any-return]

    def in_new(self, flags: Flags) -> Flags:
        """For each old node, the flag of the new node with its path."""
        return np.append(flags, False)[self.to_new]

    def in_old(self, flags: Flags) -> Flags:
        return np.append(flags, False)[self.to_old]

    def _move(self, page: int, target: int, redirects: bool) -> None:
        self.successors[page], self.is_fresh[target] = target, False
        was, now = self.old.urls[page], self.new.urls[target]
        paths = {plainest(f"://{site.path(url)}".partition("?")[0]) for site, url in ((self.old, was), (self.new, now))}
        if len(paths) > 1 or self.to_new[page] != NONE:  # else links only spell it differently
            self.moves[page] = Move(was, now, redirects)

    def _sharing(self, key: Callable[[Site, int], str | None]) -> Iterator[tuple[int, int]]:
        """Lost and fresh pages with one value. Several of a kind pair up in the order of their URLs."""
        is_lost = self.is_lost & ~self.in_new(self.new.ended(Outcome.PENDING, Outcome.TOO_DEEP, Outcome.ROBOTS))
        if is_lost.any() and self.is_fresh.any():
            lost, fresh = (
                grouped(sorted(where(pages), key=site.urls.__getitem__), lambda page: key(site, page))  # noqa: B023
                for site, pages in ((self.old, is_lost), (self.new, self.is_fresh))
            )
            for value in filter(None, lost):
                yield from zip(lost[value], fresh.get(value, ()), strict=False)


def _same_paths(old: Site, new: Site) -> tuple[Ints, Ints]:
    """For each node of either crawl, the other's with its path: under its root, or on its host if that pairs more."""
    roots = old.root_url, new.root_url
    origins = [root and origin_of(root) + "/" for root in roots]
    ways = [
        (_moved(old, new, *pair), _moved(new, old, *reversed(pair))) for pair in dict.fromkeys([roots, tuple(origins)])
    ]
    return max(ways, key=lambda way: np.append(new.is_scanned, False)[way[0]].sum())


def _moved(site: Site, other: Site, root: str, other_root: str) -> Ints:
    ids = other.table.ids
    if root == other_root:
        return np.fromiter((ids.get(url, NONE) for url in site.urls), np.int32, site.size)
    there = (ids.get(other_root + url.removeprefix(root), ids.get(url, NONE)) for url in site.urls)
    return np.fromiter(there, np.int32, site.size)
