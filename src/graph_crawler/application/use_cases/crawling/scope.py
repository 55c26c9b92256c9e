from collections.abc import Sequence
from typing import NamedTuple

from graph_crawler.application.use_cases.crawling.mount import Mount
from graph_crawler.domain import urls
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.domain.value_objects.outcome import Outcome


class Verdict(NamedTuple):
    outcome: Outcome
    reason: str | None = None


_OTHER_SITE = Verdict(Outcome.EXTERNAL, "it is on another site")
_OUTSIDE_BASE = Verdict(Outcome.EXTERNAL, "it is outside base_url")
_NOT_GIVEN = Verdict(Outcome.EXCLUDED, "follow_links is off, and it is not a start URL")
_NOT_UNDER = Verdict(Outcome.EXCLUDED, "stay_under is on, and it is outside the start URL's folder")


class Scope:
    """Which URLs belong to the site, and which of those a crawl may fetch."""

    def __init__(self, config: CrawlerConfig, start_urls: Sequence[str], mount: Mount | None = None) -> None:
        self._config = config
        self._mount = mount
        self._roams = not config.same_domain and not config.allowed_domains
        self._sites: set[tuple[str, str]] = set()
        self._folders: tuple[str, ...] = ()
        self._known: dict[str, bool] = {}
        self._start = _place(start_urls[0]).partition("?")[0] if start_urls else ""
        # Until a lone start URL lands, its redirects are followed wherever they lead.
        self.awaits_landing = len(start_urls) == 1 and mount is None
        self._include([mount.public] if mount and not start_urls else start_urls)

    def land(self, url: str) -> bool:
        """The lone start URL's redirects ended here. Tells whether that widened the site."""
        was_inside = self.is_internal(url)
        self.awaits_landing = False
        typed, landed = self._folders[0], _place(urls.folder_of(url))
        self._include([url])
        typed_there = landed.partition("/")[0] + "/" + typed.partition("/")[2]
        if _place(url).partition("?")[0] != self._start + "/":  # which would only show that the start was a folder
            is_nested = landed.startswith(typed_there) or typed_there.startswith(landed)
            self._folders = (typed, typed_there) if is_nested else (typed, typed_there, landed)
        return not was_inside

    def is_internal(self, url: str) -> bool:
        if self._mount and ((covered := self._mount.covers(url)) or self._mount.shares_host_with(url)):
            return covered
        authority = urls.authority_of(url)
        inside = self._known.get(authority)
        if inside is None:
            inside = self._known[authority] = self._is_site(*urls.split_authority(authority))
        return inside

    def refusal(self, url: str, depth: int, internal: bool) -> Verdict | None:
        if depth == 0 and self.awaits_landing:
            return None
        if not internal and not self._roams:
            return _OUTSIDE_BASE if self._mount and self._mount.shares_host_with(url) else _OTHER_SITE
        if depth and not self._config.follow_links:
            return _NOT_GIVEN
        if depth and self._config.stay_under and not _place(url).startswith(self._folders):
            return _NOT_UNDER
        return None

    def _include(self, start_urls: Sequence[str]) -> None:
        self._sites.update(urls.split_authority(_place(url).partition("/")[0]) for url in start_urls)
        self._folders = tuple({_place(urls.folder_of(url)) for url in start_urls})
        self._known.clear()

    def _is_site(self, host: str, port: str) -> bool:
        labels = host.split(".")
        parents = [".".join(labels[start:]) for start in range(1, len(labels))]
        names = [host, host.removeprefix("www."), *(parents if self._config.subdomains else ())]
        if any((name, port) in self._sites for name in names):
            return True
        for allowed in self._config.allowed_domains:
            name, allowed_port = urls.split_authority(allowed.removeprefix("*.").removeprefix("www."))
            if allowed_port in ("", port) and (name in names or (allowed[0] == "*" and name in parents)):
                return True
        return False


def _place(url: str) -> str:
    """A URL without the two parts that do not change its site: the scheme and `www.`."""
    return url.partition("://")[2].removeprefix("www.")
