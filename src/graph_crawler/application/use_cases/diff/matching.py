"""Which page of the new crawl each page of the old one has become."""

from collections.abc import Callable, Iterator

import numpy as np

from graph_crawler.application.use_cases.analysis.link_columns import Flags, Ints, where
from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.application.use_cases.audit.grouping import grouped
from graph_crawler.application.use_cases.diff.changes import Move
from graph_crawler.application.use_cases.diff.page_edits import PageEdits
from graph_crawler.domain.value_objects.outcome import Outcome

NONE = -1


class Matching:
    """By path, then by redirect, then by content. It hands each pair to `edits`."""

    def __init__(self, old: Site, new: Site, edits: PageEdits) -> None:
        self.old, self.new = old, new
        self.to_new, self.to_old = _same_paths(old, new), _same_paths(new, old)
        self.successors: Ints = np.full(old.size, NONE, np.int32)  # of old pages
        self.is_fresh: Flags = new.is_page.copy()  # new pages that are nobody's successor
        self.moves: dict[int, Move] = {}

        kept = np.flatnonzero(old.is_scanned & self.in_new(new.is_scanned))
        kept = kept[old.is_page[kept].argsort(kind="stable")]  # a page's own URL is written last, and stands
        self.successors[old.main[kept]] = new.main[self.to_new[kept]]
        self.is_fresh[new.main[self.to_new[kept]]] = False
        for page in where(self.is_lost & self.in_new(new.ended(Outcome.REDIRECT))):
            if self.is_fresh[target := int(new.main[self.to_new[page]])]:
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
        self.moves[page] = Move(self.old.urls[page], self.new.urls[target], redirects)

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


def _same_paths(site: Site, other: Site) -> Ints:
    """For each node, the other crawl's with its path, on whatever host that site is."""
    ids, root, urls = other.table.ids, site.root_url, site.urls
    if root == other.root_url:
        return np.fromiter((ids.get(url, NONE) for url in urls), np.int32, site.size)
    there = (other.root_url + url.removeprefix(root) if url.startswith(root) else url for url in urls)
    return np.fromiter(
        (ids.get(moved, ids.get(url, NONE)) for moved, url in zip(there, urls, strict=True)), np.int32, site.size
    )
