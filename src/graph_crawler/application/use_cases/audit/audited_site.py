from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from graph_crawler.application.use_cases.analysis.link_columns import Flags, where
from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.application.use_cases.audit.findings import Problem
from graph_crawler.application.use_cases.audit.soft_404 import says_not_found
from graph_crawler.domain.entities.change_strategies import hash_text
from graph_crawler.domain.value_objects.outcome import GONE, NOT_FOR_US, REDIRECT_LOOP, SHELL, Outcome

_EMPTY = hash_text(b"")
_NOINDEX = re.compile(r"(?:^|,)(?:[^:,]*\s)?(?:noindex|none)(?![^\s,])", re.IGNORECASE)


class AuditedPage(Struct, gc=False):
    position: int  # in the graph's table
    url: str
    depth: int | None
    content_hash: str | None
    title: str
    description: str
    h1: str
    canonical: str | None
    noindex: bool
    hreflang: Any  # pairs of a language and a URL
    has_fragments: bool
    unusable_hrefs: Sequence[str]
    follows_links: bool

    @property
    def translations(self) -> frozenset[str]:
        return frozenset(url for _, url in self.hreflang)


class AuditedSite(Site):
    """What checks read. Each fact is worked out once, and only if a check asks."""

    @cached_property
    def pages(self) -> list[AuditedPage]:
        """One for each set of aliases, by URL."""
        return [self._read(page) for page in sorted(where(self.is_page), key=self.urls.__getitem__)]

    @cached_property
    def page_at(self) -> dict[int, AuditedPage]:
        return {page.position: page for page in self.pages}

    @cached_property
    def soft_404s(self) -> set[int]:
        return {page.position for page in self.pages if says_not_found(page.title, page.h1, self.table, page.position)}

    @cached_property
    def indexable(self) -> list[AuditedPage]:
        """The pages that a search engine is meant to list."""
        soft_404s = self.soft_404s
        return [page for page in self.pages if not (page.noindex or page.position in soft_404s or self.defers(page))]

    @cached_property
    def by_text(self) -> list[list[AuditedPage]]:
        """The indexable pages, grouped by their text. Empty ones, shells and a group's translations are left out."""
        groups = dict[str | None, list[AuditedPage]]()
        for page in self.indexable:
            if page.content_hash != _EMPTY and self.table.reasons[page.position] != SHELL:
                group = groups.setdefault(page.content_hash, [])
                if not (group and page.hreflang and page.translations == group[0].translations):
                    group.append(page)
        return list(groups.values())

    def defers(self, page: AuditedPage) -> bool:
        """Whether its canonical link names another page of this crawl."""
        other = self.table.ids.get(page.canonical) if page.canonical else None
        return other is not None and bool(self.is_page[main := self.main[other]]) and main != page.position

    def text(self, page: AuditedPage) -> str:
        return (self.table.text(page.position) or b"").decode(errors="replace")

    @cached_property
    def is_in_loop(self) -> Flags:
        in_loop = self.ended(Outcome.FAILED)
        in_loop[in_loop] = [self.table.reasons[node] == REDIRECT_LOOP for node in where(in_loop)]
        return in_loop | self.ended(Outcome.REDIRECT)[self.stops]

    @cached_property
    def has_failed(self) -> Flags:
        """Surely so. A page that answered but was too large to read, or was behind a bot filter, is not."""
        statuses = self.statuses
        refused = self.ended(Outcome.FETCHED) & (statuses >= 400) & ~np.isin(statuses, NOT_FOR_US)
        return refused | (self.ended(Outcome.FAILED) & ((statuses == 0) | (statuses // 100 == 3)))  # type: ignore[no-any-return]

    @cached_property
    def is_broken(self) -> Flags:
        """Of another site, only what is gone counts."""
        statuses, outside = self.statuses, self.ended(Outcome.EXTERNAL) | ~self.is_internal
        broken = np.where(outside, np.isin(statuses, GONE), self.has_failed)
        if statuses[outside].any():  # else it may be we who are offline
            for node in where(outside & (statuses == 0)):
                broken[node] = self.table.has_page(node) and self.table.page(node).was_unreachable
        return broken

    def edges_to(self, ends: Flags, among: Flags | bool = True) -> Iterator[tuple[int, Problem]]:
        """For each edge from a page that leads to one of `ends`, after redirects: its target, and a problem."""
        links = self.links
        edges = np.flatnonzero(ends[self.stops][links.targets] & self.is_scanned[links.sources] & among)
        if len(edges):
            columns = self.main[links.sources[edges]], links.targets[edges], self.is_template[edges]
            for source, target, in_template in zip(*(column.tolist() for column in columns), strict=True):
                yield target, Problem(self.urls[source], self.urls[target], in_template=in_template)

    def fate(self, node: int) -> str:
        """What became of a request for it, in a few words."""
        end = int(self.stops[node])
        reason = (self.table.reasons[end] or "").removeprefix("it answered ")
        way = "" if end == node else f"redirects to {self.path(self.urls[end]):.200}"
        return ": ".join(filter(None, (way, reason)))

    def _read(self, position: int) -> AuditedPage:
        page = self.table.page(position)
        about = page.metadata.get
        return AuditedPage(
            position,
            self.urls[position],
            self.table.depth(position),
            page.content_hash,
            str(about("title") or ""),
            str(about("description") or ""),
            str(about("h1") or ""),
            about("canonical"),
            forbids_indexing(about("robots")),
            about("hreflang", ()),
            bool(page.fragments),
            page.unusable_hrefs or (),
            page.can_create_edges,
        )


def forbids_indexing(robots: object) -> bool:
    return bool(robots and _NOINDEX.search(str(robots)))
