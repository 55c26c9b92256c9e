import asyncio
import re

from graph_crawler.application.use_cases.crawling.answers import read_answer
from graph_crawler.application.use_cases.crawling.committer import Committer
from graph_crawler.application.use_cases.crawling.fetcher import Fetcher
from graph_crawler.application.use_cases.crawling.mount import Mount
from graph_crawler.application.use_cases.crawling.scope import Scope
from graph_crawler.domain import urls
from graph_crawler.domain.errors import PageRejected
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.lazy import default
from graph_crawler.domain.limits import (
    MAX_REDIRECTS,
    MAX_SITEMAP_BYTES,
    MAX_SITEMAP_NESTING,
    MAX_SITEMAP_URLS,
)
from graph_crawler.domain.robots_file import download_robots
from graph_crawler.domain.value_objects.links import Links, Tag
from graph_crawler.domain.value_objects.outcome import Outcome
from graph_crawler.domain.value_objects.page import Page, Visit
from graph_crawler.domain.value_objects.response import FetchResponse
from graph_crawler.domain.value_objects.sitemap import Sitemap

USUAL_PLACES = (
    "sitemap.xml",
    "sitemap_index.xml",
    "sitemap-index.xml",
    "wp-sitemap.xml",
    "sitemap.xml.gz",
    "sitemap.txt",
)

_SITEMAP_LINE = re.compile(r"(?:^|(?<=\r))[ \t\ufeff]*sitemap[ \t]*:[ \t]*([^\s#]+)", re.IGNORECASE | re.MULTILINE)
_AT_ONCE = 4  # each may be 64 MiB


class SitemapReader:
    """Adds a site's sitemaps to the graph, with an edge to each URL that they list. They give no depth."""

    def __init__(
        self,
        fetcher: Fetcher,
        committer: Committer,
        scope: Scope,
        mount: Mount | None,
        per_host: int,
        publish: Publisher,
    ) -> None:
        self._fetcher = fetcher
        self._committer = committer
        self._scope = scope
        self._mount = mount
        self._publish = publish
        self._slots = asyncio.Semaphore(min(per_host, _AT_ONCE))
        self._seen: set[str] = set()
        self._room = MAX_SITEMAP_URLS
        self.found = 0
        self.last_failure: str | None = None

    async def read_site(self, url: str, may_be_one: bool = False) -> None:
        """The sitemap at `url` if it is one, else those that robots.txt names, else the first in a usual place."""
        root = self._mount.public if self._mount else urls.origin_of(url) + "/"
        if may_be_one and url != root and await self._read(url, is_guess=True):
            return
        named = await self._named_by_robots(root + "robots.txt")
        if any(await asyncio.gather(*map(self._read, named))):
            return
        for guess in dict.fromkeys([urls.folder_of(url) + USUAL_PLACES[0], *(root + name for name in USUAL_PLACES)]):
            if await self._read(guess, is_guess=True):
                return

    async def _named_by_robots(self, url: str) -> list[str]:
        response, final_url = await download_robots(self._source(url), self._fetcher.fetch)
        named = _SITEMAP_LINE.findall(response.html) if response.ok else []
        return list(dict.fromkeys(self._public(found) for href in named if (found := urls.resolve(final_url, href))))

    async def _read(self, url: str, level: int = 0, hops: int = 0, is_guess: bool = False) -> bool:
        """Tells whether a sitemap was there. A guess that finds none leaves no node."""
        if url in self._seen:
            return False
        self._seen.add(url)
        visit, sitemap = await self._fetch(url, level, hops)
        links, dates, is_found = Links(), dict[str, str | None](), sitemap is not None
        if target := visit.redirect_to and self._public(visit.redirect_to):
            links.add(target, "", Tag.REDIRECT)
            if level == 0 or self._may_read(target, url):
                is_found = await self._read(target, level, hops + 1, is_guess)
        elif sitemap:
            if hops and level == 0 and self._scope.awaits_landing:
                self._scope.land(urls.origin_of(url) + "/")
            dates = self._listed(url, sitemap)
            links = Links(dict.fromkeys(dates, ""), dict.fromkeys(dates, Tag.SITEMAP))
            self.found += 1
            self._publish(EventType.SITEMAP_READ, url=url, kind=sitemap.kind, urls=len(dates))
            if sitemap.kind == "index":
                await asyncio.gather(*(self._read(child, level + 1) for child in dates if self._may_read(child, url)))
        elif not is_guess or visit.outcome is not Outcome.FETCHED:
            self.last_failure = f"{url}: {visit.reason}"
        if is_guess and not is_found:
            self._seen.remove(url)
            return False
        if not is_found and not target:
            self._publish(EventType.SITEMAP_FAILED, url=url, reason=visit.reason)
        visit.page.metadata["sitemap"], visit.links = sitemap.kind if sitemap else "unread", links
        await self._committer.commit_sitemap(url, visit, dates)
        return is_found

    async def _fetch(self, url: str, level: int, hops: int) -> tuple[Visit, Sitemap | None]:
        if limit := self._passed_limit(level, hops):
            return Visit(Outcome.FAILED, Page(), f"it lies beyond the limit of {limit}"), None
        async with self._slots:
            response = await self._fetcher.fetch(self._source(url), MAX_SITEMAP_BYTES + 1)
            page = Page()
            visit = read_answer(page, self._source(url), response) or Visit(
                Outcome.FETCHED, page, None, response.status_code
            )
            return visit, self._parse(visit, response) if visit.outcome is Outcome.FETCHED and response.ok else None

    def _passed_limit(self, level: int, hops: int) -> str | None:
        if level > MAX_SITEMAP_NESTING:
            return f"{MAX_SITEMAP_NESTING} sitemap indexes within each other"
        if hops > MAX_REDIRECTS:
            return f"{MAX_REDIRECTS} redirects in a row"
        return f"{MAX_SITEMAP_URLS:,} URLs in sitemaps" if self._room <= 0 else None

    def _parse(self, visit: Visit, response: FetchResponse) -> Sitemap | None:
        try:
            sitemap: Sitemap | None = default("sitemap")(response.markup)
        except PageRejected as rejection:
            visit.outcome, visit.reason = Outcome.FAILED, str(rejection)
            return None
        visit.reason = response.warning if sitemap else "it is not a sitemap or a feed"
        self._room -= len(sitemap.entries) if sitemap else 0
        return sitemap

    def _listed(self, url: str, sitemap: Sitemap) -> dict[str, str | None]:
        resolver, listed = urls.resolver_for(url, "utf-8"), dict[str, str | None]()
        for href, lastmod in sitemap.entries.items():
            if (target := resolver.resolve(url, href)) and target != url:
                listed[self._public(target)] = lastmod
        return listed

    def _may_read(self, url: str, named_by: str) -> bool:
        return self._scope.is_internal(url) or urls.authority_of(url) == urls.authority_of(named_by)

    def _source(self, url: str) -> str:
        return self._mount.to_source(url) if self._mount else url

    def _public(self, url: str) -> str:
        return self._mount.to_public(url) if self._mount else url
