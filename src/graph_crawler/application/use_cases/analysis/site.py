from __future__ import annotations

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import Self

import numpy as np

from graph_crawler.application.use_cases.analysis.aliases import final_stops, main_pages, next_hops
from graph_crawler.application.use_cases.analysis.digraph import Digraph
from graph_crawler.application.use_cases.analysis.link_columns import Flags, Ints, LinkColumns, distinct, where
from graph_crawler.application.use_cases.analysis.template_links import template_links
from graph_crawler.domain import urls
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import ConfigError, UnknownPage
from graph_crawler.domain.value_objects.links import Tag
from graph_crawler.domain.value_objects.outcome import Outcome, StopReason
from graph_crawler.domain.value_objects.url_rule import URLRule

_CODES = {outcome: code for code, outcome in enumerate(Outcome)}
_CUT_SHORT = {
    StopReason.MAX_PAGES: "the crawl stopped at max_pages",
    StopReason.TIMEOUT: "the crawl stopped at its timeout",
    StopReason.STOPPED: "the crawl was stopped",
    StopReason.INTERRUPTED: "the crawl was interrupted",
}


class Site:
    """A graph as questions see it: arrays by position in its table, with aliases folded into one page."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.table = table = graph.table
        self.urls = table.urls
        self.root_url = graph.root_url
        self.size = len(table)
        self.links = LinkColumns(table.rows)
        self.statuses = np.array(table.statuses)
        self.depths = np.array(table.depths)
        self.is_internal: Flags = np.array(table.internal, bool)
        self.is_scanned: Flags = np.array(table.scanned(), bool)
        self._outcomes = np.fromiter(map(_CODES.__getitem__, table.outcomes), np.uint8, self.size)
        self.hops = next_hops(table, self.links)
        is_stub = self.is_scanned & (self.hops != np.arange(self.size))
        self._outcomes[is_stub], self.is_scanned[is_stub] = _CODES[Outcome.REDIRECT], False
        self.stops = final_stops(self.hops, self.ended(Outcome.REDIRECT))
        self.main = main_pages(table, self.links, self.stops, self.is_scanned)
        self.is_page: Flags = self.is_scanned & (self.main == np.arange(self.size))

    @classmethod
    def of(cls, graph: Graph) -> Self:
        if not isinstance(graph, Graph):
            raise ConfigError(f"a Graph is needed, not a {type(graph).__name__}: get one from crawl() or load()")
        graph.absorb_edits()
        return cls(graph)

    def ended(self, *outcomes: Outcome) -> Flags:
        return np.isin(self._outcomes, [_CODES[outcome] for outcome in outcomes])

    @cached_property
    def roots(self) -> Ints:
        roots = self.main[self.depths == 0]
        return distinct(roots[self.is_page[roots]])

    @cached_property
    def gap(self) -> str | None:
        """Why the graph may not be the whole site."""
        info = self.graph.info
        if info.stop_reason in _CUT_SHORT:
            return _CUT_SHORT[info.stop_reason]
        if info.stop_reason is None and info.started_at:
            return "the crawl has not finished"
        return "the crawl stopped at max_depth" if self.ended(Outcome.TOO_DEEP).any() else None

    @property
    def is_whole_folder(self) -> bool:
        """Whether every file was read, linked or not."""
        info = self.graph.info
        return (
            not self.gap and info.options.get("follow_links", True) and any("://" not in each for each in info.targets)
        )

    @cached_property
    def is_clickable(self) -> Flags:
        """Of each edge: whether a visitor can follow it from a page."""
        return self.is_scanned[self.links.sources] & ~self.links.having(Tag.UNCLICKABLE | Tag.SITEMAP)

    @cached_property
    def is_template(self) -> Flags:
        return template_links(self.links, self.is_scanned)

    @cached_property
    def is_listed(self) -> Flags:
        """By a sitemap."""
        return np.bincount(self.links.targets[self.links.having(Tag.SITEMAP)], minlength=self.size) > 0

    def ranked_links(self, content_only: bool = False) -> Flags:
        counts = self.is_clickable & ~self.links.having(Tag.NOFOLLOW)
        return counts & ~self.is_template if content_only else counts

    def between_pages(self, edges: Flags) -> Digraph:
        return self.folded(edges & self.is_page[self.main][self.links.targets])

    def folded(self, edges: Flags) -> Digraph:
        return Digraph(self.size, self.main[self.links.sources[edges]], self.main[self.links.targets[edges]])

    @cached_property
    def clicks(self) -> Digraph:
        return self.between_pages(self.is_clickable)

    @cached_property
    def click_depths(self) -> Ints:
        """Each page's fewest clicks from a start page, or UNREACHED."""
        return self.clicks.search(self.roots)[0]

    def ranking(self, content_only: bool = False) -> Digraph:
        """The links that pass rank."""
        edges = self.ranked_links(content_only)
        return self.clicks if np.array_equal(edges, self.is_clickable) else self.between_pages(edges)

    def matching(self, within: str | None, or_none: bool = False) -> Flags:
        """The nodes in whose URL the pattern is found."""
        if within is None:
            return np.ones(self.size, bool)
        found = np.fromiter(self.finds(URLRule(within), self.urls), bool, self.size)
        if not (or_none or found.any()):
            raise ConfigError(f"no URL of this crawl matches {within!r}: give a part of one, such as '/docs/'")
        return found

    def finds(self, rule: URLRule, among: Iterable[str]) -> Iterator[bool]:
        """A pattern that begins `^/` is for paths as we print them."""
        return rule.finds(map(self.path, among) if rule.pattern.startswith("^/") else among)

    def shown(self, within: str | None = None) -> list[int]:
        """The pages that an answer lists."""
        return where(self.is_page & self.matching(within))

    def title(self, index: int) -> str | None:
        title = self.table.page(index).metadata.get("title")
        return None if title is None else str(title)

    def path(self, url: str) -> str:
        """A URL as short as it can be named."""
        return urls.path_under(self.root_url, url)

    def find(self, name: str) -> int:
        """A node by its URL, or by its path alone."""
        name = name.strip()
        bases = [self.root_url, *self.graph.info.start_urls[:1]]
        guesses = [urls.resolve(base, href) for base in bases for href in (name.lstrip("/"), name, f"//{name}")]
        for url in filter(None, [urls.normalize(name, keep_route=True), *guesses]):
            for spelling in (url + urls.route_of(name), url, url + "/", url.removesuffix("index.html")):
                if (index := self.table.ids.get(spelling)) is not None:
                    return index
        raise UnknownPage(self._why_unknown(urls.without_credentials(name)))

    def _why_unknown(self, name: str) -> str:
        hint = name.rstrip("/").rpartition("/")[2].lower()[:3]
        near = [self.path(url) for url in self.urls if hint in url.lower()][:5000]
        close = get_close_matches(self.path(name)[:200], near, 1)
        cause = "no crawled page links to it" + (f", and {self.gap}" if self.gap else "")
        return f"{name:.200} is not in this crawl: {cause}" + (f". Did you mean {close[0]:.200}?" if close else "")
