from typing import Any

from playwright.async_api import BrowserContext, Error

from graph_crawler.domain import urls
from graph_crawler.domain.value_objects.cookie import Cookie, cookies_in
from graph_crawler.infrastructure.cookie_file import from_browser
from graph_crawler.infrastructure.transport.http import HTTPDriver


class CookieBridge:
    """The HTTP driver's jar is the one that is sent. This shows it to scripts, and brings back what they set."""

    def __init__(self, jar: HTTPDriver, context: BrowserContext) -> None:
        self._jar = jar
        self.context = context
        self._shown: set[Cookie] = set()
        self._last_seen: dict[str, str] = {}
        self._given: set[tuple[str, str]] = set()  # the user's own, which go by middleware and not by the jar

    async def push(self, url: str, given: str | None) -> None:
        own = cookies_in(given or "")
        self._given.update(cookie[:2] for cookie in own)
        host = urls.host_of(url)
        for cookie in (*map(Cookie.from_line, self._jar.cookies()), *(each._replace(domain=host) for each in own)):
            if cookie not in self._shown:
                self._shown.add(cookie)
                try:
                    await self.context.add_cookies([_for_browser(cookie)])
                except Error:  # one that browsers refuse
                    continue

    async def pull(self, place: str, seen: str) -> bool:
        """`seen` is what the browser has for `place`. Tells whether scripts had set any cookie."""
        if self._last_seen.get(place, "") == seen:
            return False
        self._last_seen[place] = seen
        theirs = list(map(from_browser, await self.context.cookies()))
        ours = {(cookie.identity, cookie.value) for cookie in map(Cookie.from_line, self._jar.cookies())}
        known = ours | {(cookie.identity, cookie.value) for cookie in self._shown}
        news = [each for each in theirs if (each.identity, each.value) not in known and each[:2] not in self._given]
        self._shown.update(news)
        self._jar.add_cookies(cookie.to_line().encode().decode("latin-1") for cookie in news)
        return bool(news)


def _for_browser(cookie: Cookie) -> Any:
    return {
        "name": cookie.name,
        "value": cookie.value,
        "domain": "." * cookie.for_subdomains + cookie.domain,
        "path": cookie.path,
        "secure": cookie.is_secure,
        "httpOnly": cookie.is_http_only,
        "expires": cookie.expires or -1,
    }
