"""A crawl's Markdown, less what the site repeats. Pages are read one at a time, and none is held."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from heapq import nsmallest
from typing import NamedTuple
from zlib import crc32

from graph_crawler.application.use_cases.content.blocks import heading_level, heading_text, split_blocks
from graph_crawler.application.use_cases.content.repetition import Template
from graph_crawler.domain import urls
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import ConfigError

_SAMPLE = 100  # pages of a host or a section, which tell a share to within a few percent
_SMALLEST_SECTION = 8  # pages; fewer may share real content by chance


class MarkdownPage(NamedTuple):
    url: str
    title: str
    description: str
    markdown: str


class SiteMarkdown:
    """A template is learnt for each host, and for each top folder, since /blog/ and /de/ have their own."""

    def __init__(self, graph: Graph) -> None:
        graph.absorb_edits()
        self._table = table = graph.table
        self._scopes: dict[str, list[int]] = defaultdict(list)
        self._templates: dict[str, Template] = {}
        self._has_markdown = bytearray(len(table))
        for index, url in enumerate(table.urls):
            if table.may_have(index, "markdown") and isinstance(table.page(index).user_data.get("markdown"), str):
                self._has_markdown[index] = True
                for scope in _scopes_of(url):
                    self._scopes[scope].append(index)
        if not self._scopes:
            raise ConfigError('this crawl has no Markdown: crawl again with --markdown, or plugins=["markdown"]')

    def in_order(self, pages: Iterable[int]) -> list[int]:
        """Those that have Markdown, nearest the start first, however the crawl came upon them."""
        table = self._table
        return sorted(filter(self._has_markdown.__getitem__, pages), key=lambda at: (table.depths[at], table.urls[at]))

    def pages(self, pages: Iterable[int]) -> Iterator[MarkdownPage]:
        return map(self.page, self.in_order(pages))

    def page(self, index: int) -> MarkdownPage:
        url, page = self._table.urls[index], self._table.page(index)
        markdown = page.user_data["markdown"]
        if not page.user_data.get("markdown_kept"):
            markdown = self._template(_scopes_of(url)[-1]).remove_from(markdown)
        title = str(page.metadata.get("title") or _first_heading(markdown) or url)
        return MarkdownPage(url, title, str(page.metadata.get("description") or ""), markdown)

    def _template(self, scope: str) -> Template:
        host = urls.origin_of(scope) + "/"
        if len(self._scopes[scope]) < _SMALLEST_SECTION:
            scope = host
        if scope not in self._templates:
            learnt = Template.learn(self._sample(scope))
            self._templates[scope] = learnt if scope == host else learnt.joined(self._template(host))
        return self._templates[scope]

    def _sample(self, scope: str) -> Iterator[tuple[str, str]]:
        """Chosen by URL, so that the order of the crawl cannot matter."""

        def lot(index: int) -> tuple[int, str]:
            rest = self._table.urls[index][len(scope) :]
            return crc32(rest.encode()), rest

        for page in map(self._table.page, nsmallest(_SAMPLE, self._scopes[scope], key=lot)):
            yield str(page.metadata.get("title")), page.user_data["markdown"]


class MarkdownByUrl(Mapping[str, str]):
    """Each page is cleaned when it is read, so a large site is never in memory at once."""

    def __init__(self, graph: Graph, pages: Iterable[int]) -> None:
        self._site = SiteMarkdown(graph)
        self._positions = {graph.table.urls[index]: index for index in self._site.in_order(pages)}

    def __getitem__(self, url: str) -> str:
        return self._site.page(self._positions[url]).markdown

    def __contains__(self, url: object) -> bool:
        return url in self._positions

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __repr__(self) -> str:
        return f"<Markdown of {len(self):,} pages>"


def _scopes_of(url: str) -> list[str]:
    """The host's root, then the top folder if the page is in one."""
    root = urls.origin_of(url) + "/"
    folder, slash, _ = urls.folder_of(url)[len(root) :].partition("/")
    return [root, root + folder + slash] if slash else [root]


def _first_heading(markdown: str) -> str:
    return next(map(heading_text, filter(heading_level, split_blocks(markdown))), "")
