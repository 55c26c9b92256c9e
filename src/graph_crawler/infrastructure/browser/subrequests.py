import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from graph_crawler.domain import urls
from graph_crawler.domain.addresses import PRIVATE_ADDRESS, is_private_host
from graph_crawler.domain.interfaces.middleware import MiddlewareContext
from graph_crawler.domain.value_objects.request import Reach, Request
from graph_crawler.domain.value_objects.response import Failure, FetchResponse

_OURS_TO_SET = ("cookie", "user-agent", "accept-encoding", "host", "connection", "content-length", "sec-ch-ua")
_ASSET_BYTES = 64 * 1024 * 1024


class Subrequests:
    """Makes the requests of a page's scripts. Scripts and styles are fetched once, for all pages."""

    def __init__(self, fetch: Callable[[str, Request], Awaitable[FetchResponse]]) -> None:
        self._fetch = fetch
        self._assets = dict[tuple[str, str | None], asyncio.Future[FetchResponse]]()
        self._asset_bytes = 0

    async def send(
        self,
        page_url: str,
        page: Request,
        url: str,
        method: str,
        headers: dict[str, str],
        body: bytes | None,
        kind: str,
    ) -> FetchResponse:
        headers = {name: value for name, value in headers.items() if not name.lower().startswith(_OURS_TO_SET)}
        if kind not in ("Script", "Stylesheet"):
            return await self._send(page_url, page, url, method, headers, body)
        key = url, headers.get("Origin")
        if key not in self._assets:
            self._assets[key] = asyncio.ensure_future(self._send(page_url, page, url, method, headers, body))
            self._assets[key].add_done_callback(lambda fetched: self._keep(key, fetched))
        return await asyncio.shield(self._assets[key])

    def close(self) -> None:
        for fetching in self._assets.values():
            fetching.cancel()

    def _keep(self, key: tuple[str, str | None], fetched: asyncio.Future[FetchResponse]) -> None:
        if fetched.cancelled() or fetched.exception() or not _lasts(fetched.result()):
            self._assets.pop(key, None)
            return
        self._asset_bytes += len(fetched.result().markup)
        if self._asset_bytes > _ASSET_BYTES:
            self._assets, self._asset_bytes = {}, 0

    async def _send(
        self, page_url: str, page: Request, url: str, method: str, headers: dict[str, str], body: bytes | None
    ) -> FetchResponse:
        if isinstance(page, MiddlewareContext) and page.fetch_file:
            return await page.fetch_file(url, page.max_body_bytes, headers, method=method, body=body)
        # With no crawl at hand, as on a Celery worker, the page's own origin gets what the page got.
        request = replace(page, is_page=False, method=method, body=body, headers=headers | page.headers)
        if urls.origin_of(url) != urls.origin_of(page_url):
            request.headers = headers | {"User-Agent": page.header("user-agent") or ""}
            request.reach = Reach.ANY if page.reach is Reach.ANY else Reach.PUBLIC
            if request.reach is Reach.PUBLIC and is_private_host(urls.host_of(url)):
                return FetchResponse(url, error=f"its host is {PRIVATE_ADDRESS}", failure=Failure.PRIVATE)
        return await self._fetch(url, request)


def _lasts(asset: FetchResponse) -> bool:
    return asset.ok and "no-store" not in asset.headers.get("cache-control", "") and "set-cookie" not in asset.headers
