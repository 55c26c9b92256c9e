import asyncio
from collections.abc import Mapping
from copy import copy
from time import monotonic
from typing import Any

from playwright.async_api import Error

from graph_crawler.domain import urls
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.value_objects.content_type import ContentType
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.domain.value_objects.response import Failure, FetchResponse
from graph_crawler.infrastructure.browser.chromium import Chromium
from graph_crawler.infrastructure.browser.cookie_bridge import CookieBridge
from graph_crawler.infrastructure.browser.subrequests import Subrequests
from graph_crawler.infrastructure.browser.tab import Load
from graph_crawler.infrastructure.transport.http import HTTPDriver

_GRACE_SECONDS = 5.0  # past its deadline, a page that does not answer at all is stuck


class Renderer:
    """Turns a fetched page into the page that its scripts make of it."""

    def __init__(self, driver: HTTPDriver, config: Mapping[str, Any], disguise: Any) -> None:
        self._driver = driver
        self._config = config
        self.chromium = Chromium(config, disguise)
        self._subrequests = Subrequests(driver.fetch)
        self._cookies: CookieBridge | None = None
        self._second_try = asyncio.Lock()

    async def render(self, response: FetchResponse, request: Request) -> FetchResponse:
        publish = getattr(request, "publish", None) or Publisher()
        try:
            try:
                await self._render(response, request)
            except Error:  # perhaps another page brought the browser down
                publish(EventType.BROWSER_CRASHED, url=response.url)
                async with self._second_try:
                    await self._render(response, request)
        except Error as error:
            if "is not a valid selector" in error.message:
                raise ConfigError(f"wait_for must be a CSS selector, not {self._config['wait_for']!r}") from None
            response.error = f"the browser could not render it: {error.message.splitlines()[0]}"
        except TimeoutError:
            response.error = "one of its scripts never ended"
        else:
            publish(EventType.PAGE_RENDERED, url=response.url)
        response.failure = Failure.UNREADABLE if response.error else None
        return response

    async def close(self) -> None:
        self._subrequests.close()
        await self.chromium.close()

    async def _render(self, response: FetchResponse, request: Request) -> None:
        config, refusals = self._config, list[str]()

        async def subrequest(
            url: str, method: str, headers: dict[str, str], body: bytes | None, kind: str
        ) -> FetchResponse | None:
            if (normal := urls.normalize(url)) is None:
                return None
            await cookies.pull(urls.origin_of(normal), headers.get("Cookie", ""))
            load.deadline += getattr(
                getattr(request, "host", None), "gap", 0.0
            )  # politeness is not the page's slowness
            stuck.reschedule(_loop_time(load.deadline + _GRACE_SECONDS))
            answer = await self._subrequests.send(response.url, request, normal, method, headers, body, kind)
            if answer.failure and urls.origin_of(normal) == urls.origin_of(response.url):
                refusals.append(f"its scripts could not load {normal:.200}: {answer.error}")
            return answer

        document = copy(response)
        if ContentType.from_header(response.type_header) is ContentType.UNKNOWN:
            document.headers = response.headers | {"content-type": "text/html"}  # a browser might take it for text
        async with self.chromium.tab() as tab:
            cookies = await self._cookie_bridge()
            await cookies.push(response.url, request.header("cookie"))
            load = Load(document, subrequest, monotonic() + config["settle_timeout"])
            async with asyncio.timeout_at(_loop_time(load.deadline + _GRACE_SECONDS)) as stuck:
                state = await tab.render(load, config["wait_for"], config["scroll"], request.local_storage)
            if await cookies.pull("page " + urls.origin_of(response.url), state["cookie"]):
                response.headers.setdefault("set-cookie", "")  # so that a reload counts as a cookie gate
        if destination := _destination(response.url, load, state):
            response.moved_to = destination
        elif len(state["html"]) > request.max_body_bytes:
            response.error = request.too_large
        response.html, response.rendered_from = state["html"], state["charset"]
        response.warning = response.warning or min(refusals, default=None) or self._unfinished(state)
        for validator in ("etag", "last-modified"):  # they vouch for the shell, not for what scripts put in it
            response.headers.pop(validator, None)

    def _unfinished(self, state: Mapping[str, Any]) -> str | None:
        if not state["hasSelector"]:
            return f"nothing on it matched wait_for={self._config['wait_for']!r}"
        return None if state["isSettled"] else "it was still busy at settle_timeout, and was read as it stood"

    async def _cookie_bridge(self) -> CookieBridge:
        context = await self.chromium.context()
        if self._cookies is None or self._cookies.context is not context:
            self._cookies = CookieBridge(self._driver, context)
        return self._cookies


def _destination(url: str, load: Load, state: Mapping[str, Any]) -> str | None:
    """Where a script sent the page. A meta refresh stays a link, as over HTTP, and a tidied address is no move."""
    if load.leaves_for and not state["refreshes"]:
        return load.leaves_for

    def path(address: str) -> str:
        return address.partition("#")[0].partition("?")[0].rstrip("/")

    return str(state["url"]) if path(state["url"]) != path(url) and urls.normalize(state["url"]) else None


def _loop_time(moment: float) -> float:
    return moment - monotonic() + asyncio.get_running_loop().time()
