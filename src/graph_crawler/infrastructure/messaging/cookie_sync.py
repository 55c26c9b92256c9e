"""One cookie jar for a whole crawl. The crawl holds the true one, and each worker a copy.

Cookies travel as lines of a Netscape cookie file. A deletion is the same line, long expired.
"""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable

from graph_crawler.domain import urls
from graph_crawler.domain.value_objects.cookie import Cookie

_Identity = tuple[str, bool, str, str]


@runtime_checkable
class Jar(Protocol):
    def cookies(self) -> list[str]: ...

    def add_cookies(self, lines: Iterable[str]) -> None: ...


class CrawlJar:
    def __init__(self) -> None:
        self._cookies: dict[str, dict[_Identity, tuple[int, str]]] = {}  # by domain
        self._changes = 0

    def update(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._changes += 1
            identity = _identity(line)
            self._cookies.setdefault(identity[0], {})[identity] = self._changes, line

    def lines(self) -> list[str]:
        return [line for cookies in self._cookies.values() for _, line in cookies.values()]

    def for_urls(self, wanted: Iterable[str]) -> list[tuple[int, str]]:
        """The cookies of their hosts and of the domains above those. No others leave the crawl."""
        hosts = {urls.host_of(url).strip("[]") for url in wanted} if self._cookies else ()
        domains = {host.split(".", cuts)[-1] for host in hosts for cuts in range(host.count(".") + 1)}
        return [cookie for domain in domains for cookie in self._cookies.get(domain, {}).values()]


class WorkerJar:
    def __init__(self, jar: Jar) -> None:
        self._jar = jar
        self._applied: dict[_Identity, int] = {}
        self._known: dict[_Identity, str] = {}  # what the crawl has told us or been told
        self._unreported: list[str] = []

    def apply(self, cookies: list[tuple[int, str]]) -> None:
        """Batches may arrive out of order, so only news counts."""
        news = [(change, line) for change, line in cookies if change > self._applied.get(_identity(line), 0)]
        if news:
            self._unreported = self.changes()
            self._applied.update((_identity(line), change) for change, line in news)
            self._jar.add_cookies(line for _, line in news)
            self._known = self._snapshot()

    def changes(self) -> list[str]:
        """What servers have changed here since the last call."""
        before, self._known = self._known, self._snapshot()
        changed, self._unreported = self._unreported, []
        changed += [line for identity, line in self._known.items() if before.get(identity) != line]
        return changed + [_expired(before[identity]) for identity in before.keys() - self._known.keys()]

    def _snapshot(self) -> dict[_Identity, str]:
        return {_identity(line): line for line in self._jar.cookies()}


def _identity(line: str) -> _Identity:
    return Cookie.from_line(line).identity


def _expired(line: str) -> str:
    return Cookie.from_line(line)._replace(expires=1).to_line()
