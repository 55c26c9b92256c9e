"""Pages as a browser shows them."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar

from graph_crawler.domain import urls
from graph_crawler.domain.errors import MissingExtra
from graph_crawler.domain.interfaces.middleware import MiddlewareContext
from graph_crawler.domain.value_objects import option_checks as check
from graph_crawler.domain.value_objects.content_type import ContentType
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.domain.value_objects.response import FetchResponse
from graph_crawler.domain.value_objects.settings import checked
from graph_crawler.infrastructure.transport.http import HTTPDriver

if TYPE_CHECKING:
    from graph_crawler.infrastructure.browser.renderer import Renderer

_CHECKS = {
    "tabs": check.whole(1, 100),
    "wait_for": check.optional(check.text),
    "scroll": check.flag,
    "settle_timeout": check.seconds(),
    "headless": check.flag,
    "sandbox": check.flag,
}


class PlaywrightDriver(HTTPDriver):
    """Fetches as HTTPDriver does, then has Chromium run the page's scripts. docs/browser.md lists its settings."""

    needs: ClassVar[tuple[str, str]] = ("playwright", "playwright")  # a module, and the extra that has it
    defaults: ClassVar[dict[str, Any]] = HTTPDriver.defaults | {
        "tabs": 6,
        "wait_for": None,
        "scroll": False,
        "settle_timeout": 10.0,
        "executable_path": None,
        "headless": True,
        "sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),  # Chromium has none for root
    }

    def __init__(self, config: Mapping[str, Any] | None = None, **more: Any) -> None:
        if find_spec(self.needs[0]) is None:
            raise MissingExtra(type(self).__name__, self.needs[1])
        super().__init__(config, **more)
        checked(self.config, _CHECKS)
        self._renderer: Renderer | None = None
        self._host_slots: dict[str, asyncio.Semaphore] = {}

    async def fetch(self, url: str, request: Request | None = None) -> FetchResponse:
        if request is None:
            url, request = urls.normalize(url, keep_route=True) or url, Request()
            if not urls.normalize(url):
                return await super().fetch(url)
        # The requests of scripts share the host's limit with those for pages.
        limit = request.host.limit if isinstance(request, MiddlewareContext) else 6
        async with self._host_slots.setdefault(urls.authority_of(url), asyncio.Semaphore(limit)):
            response = await super().fetch(url, await self._dress(request))
        return await self.render(response, request)

    async def render(self, response: FetchResponse, request: Request) -> FetchResponse:
        is_page = request.is_page and response.ok and response.content_type is ContentType.HTML
        if is_page and response.markup and self._needs_browser(response):
            return await self._open_renderer().render(response, request)
        return response

    async def close(self) -> None:
        renderer, self._renderer, self._host_slots = self._renderer, None, {}
        try:
            if renderer:
                await renderer.close()
        finally:
            await super().close()

    def _needs_browser(self, response: FetchResponse) -> bool:
        return True

    def _disguise(self) -> Any:
        return None

    async def _dress(self, request: Request) -> Request:
        return request

    def _open_renderer(self) -> Renderer:
        from graph_crawler.infrastructure.browser.renderer import Renderer

        self._renderer = self._renderer or Renderer(self, self.config, self._disguise())
        return self._renderer
