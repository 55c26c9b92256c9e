from __future__ import annotations

import asyncio
import io
from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self, TypeVar
from urllib.parse import parse_qs, quote, urlsplit

import msgspec

from graph_crawler.application.use_cases.analysis.explanation import Explanation
from graph_crawler.application.use_cases.audit.findings import Audit
from graph_crawler.application.use_cases.crawling.tally import Progress
from graph_crawler.application.use_cases.diff.changes import Diff
from graph_crawler.domain.dto.graph_dto import GraphDTO, check_format
from graph_crawler.domain.dto.graph_mapper import GraphMapper
from graph_crawler.domain.dto.service_dto import CrawlList, CrawlState, CrawlStatus, ErrorBody, News, Rows
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import ConfigError, MissingExtra, ServiceError, WrongState, describe, error_named
from graph_crawler.domain.events.events import CrawlerEvent, EventType
from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.config import plain
from graph_crawler.domain.value_objects.url_rule import URLRule

try:
    import httpx
    from websockets.asyncio.client import connect
    from websockets.exceptions import WebSocketException
except ImportError:
    raise MissingExtra("the client", "client") from None

T = TypeVar("T")
Crawl = str | CrawlStatus  # or its id

_LONGEST_WAIT = 20.0


class AsyncGraphCrawlerClient:
    """A `graph-crawler serve`. `url` may be the link that it prints, which holds the token."""

    def __init__(self, url: str, token: str | None = None) -> None:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        token = token or parse_qs(parts.fragment).get("token", [""])[0]
        if parts.scheme not in ("http", "https") or not token or not (token.isascii() and token.isprintable()):
            raise ConfigError("a client needs the server's http address and its token, as it prints them")
        self._url = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}/api/v1/crawls"
        self._headers = {"Authorization": f"Bearer {token}"}
        # With no connection kept there is nothing to close, and any event loop will do.
        self._http = httpx.AsyncClient(
            headers=self._headers,
            timeout=httpx.Timeout(None, connect=10),
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._http.aclose()

    async def crawl(self, /, url: str | Sequence[str], **options: Any) -> Graph:
        """Start a crawl, wait for it, and get its graph."""
        return await self.graph(await self.wait(await self.start(url, **options)))

    async def start(self, /, url: str | Sequence[str], **options: Any) -> CrawlStatus:
        return await self._json(CrawlStatus, "POST", "", body={"url": url} | options)

    async def status(self, crawl: Crawl) -> CrawlStatus:
        return await self._json(CrawlStatus, "GET", _path(crawl))

    async def crawls(self, /, **filters: Any) -> list[CrawlStatus]:
        """The newest first. The filters are `state`, `offset` and `limit`."""
        return (await self._json(CrawlList, "GET", "", **filters)).items

    async def pause(self, crawl: Crawl) -> CrawlStatus:
        return await self._json(CrawlStatus, "POST", _path(crawl, "pause"))

    async def resume(self, /, crawl: Crawl, **credentials: Any) -> CrawlStatus:
        return await self._json(CrawlStatus, "POST", _path(crawl, "resume"), body=credentials)

    async def stop(self, crawl: Crawl) -> CrawlStatus:
        return await self._json(CrawlStatus, "POST", _path(crawl, "stop"))

    async def delete(self, crawl: Crawl) -> None:
        await self._request("DELETE", _path(crawl))

    async def wait(self, crawl: Crawl, timeout: float | None = None) -> CrawlStatus:
        """Until it has ended. Raises the error that it failed with, WrongState if it is paused, or TimeoutError."""
        async with asyncio.timeout(timeout):
            while (status := await self._json(CrawlStatus, "GET", _path(crawl), wait=_LONGEST_WAIT)).is_active:
                pass
        if status.error:
            raise error_named(status.error.error, status.error.message)
        if status.state is CrawlState.PAUSED:
            raise WrongState(
                f"the crawl {status.id} is paused: resume it{', with its credentials' * status.needs_credentials}"
            )
        return status

    async def events(self, crawl: Crawl) -> AsyncGenerator[CrawlerEvent]:
        """Until it has ended. If a slow reader misses some, a crawl_progress event says how many were `skipped`."""
        await self.status(crawl)  # a refused WebSocket would not say why
        address = "ws" + self._url.removeprefix("http") + _path(crawl, "events")
        with self._translated_errors():
            async with connect(
                address, additional_headers=self._headers, max_size=None, ping_interval=None, close_timeout=1
            ) as socket:
                async for message in socket:
                    news = msgspec.json.decode(message, type=News)
                    if news.skipped:
                        counts = {name: getattr(news.crawl, name) for name in Progress._fields}
                        yield CrawlerEvent(EventType.CRAWL_PROGRESS, counts | {"skipped": news.skipped})
                    for event in msgspec.convert(news.events, list[CrawlerEvent]):
                        yield event

    async def graph(self, crawl: Crawl) -> Graph:
        """What it has saved so far."""
        body = (await self._request("GET", _path(crawl, "graph"))).content
        return GraphMapper.to_domain(_batches(body), default("dependencies")())

    async def nodes(self, /, crawl: Crawl, **filters: Any) -> Rows:
        return await self._json(Rows, "GET", _path(crawl, "nodes"), **filters)

    async def edges(self, /, crawl: Crawl, **filters: Any) -> Rows:
        return await self._json(Rows, "GET", _path(crawl, "edges"), **filters)

    async def explain(self, /, crawl: Crawl, url: str, **options: Any) -> Explanation:
        return await self._json(Explanation, "GET", _path(crawl, "explain"), url=url, **options)

    async def audit(self, /, crawl: Crawl, **options: Any) -> Audit:
        return await self._json(Audit, "GET", _path(crawl, "audit"), **options)

    async def diff(self, /, old: Crawl, new: Crawl, **options: Any) -> Diff:
        return await self._json(Diff, "GET", _path(new, "diff"), old=getattr(old, "id", old), **options)

    async def report(self, /, crawl: Crawl, **options: Any) -> str:
        return (await self._request("GET", _path(crawl, "report"), **options)).text

    async def export(self, /, crawl: Crawl, format: str, **options: Any) -> bytes:
        return (await self._request("GET", _path(crawl, "export"), format=format, **options)).content

    async def _json(self, kind: type[T], method: str, path: str, /, **more: Any) -> T:
        with self._translated_errors():
            return msgspec.json.decode((await self._request(method, path, **more)).content, type=kind)

    async def _request(
        self, method: str, path: str, /, body: Mapping[str, Any] | None = None, **query: Any
    ) -> httpx.Response:
        try:
            content = (
                None if body is None else msgspec.json.encode({name: plain(value) for name, value in body.items()})
            )
        except TypeError as error:
            raise ConfigError(f"a server takes only plain data as options: {error}") from None
        given = {
            name: URLRule(value).pattern if hasattr(value, "pattern") else value
            for name, value in query.items()
            if value is not None
        }
        with self._translated_errors():
            response = await self._http.request(method, self._url + path, content=content, params=given)
            if not response.is_success:
                refusal = msgspec.json.decode(response.content, type=ErrorBody)
                raise error_named(refusal.error, refusal.message)
        return response

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        try:
            yield
        except msgspec.DecodeError:
            raise ServiceError(f"{self._url} does not answer as a graph-crawler service does") from None
        except (httpx.HTTPError, httpx.InvalidURL, WebSocketException, ConnectionError) as error:
            raise ServiceError(f"cannot reach {self._url}: {describe(error)}") from error


def _path(crawl: Crawl, *more: str) -> str:
    return "/".join(
        ["", quote(crawl if isinstance(crawl, str) else crawl.id, safe="").replace(".", "%2E") or "-", *more]
    )


def _batches(body: bytes) -> Iterator[GraphDTO]:
    for line in io.BytesIO(body):
        batch = msgspec.json.decode(line, type=GraphDTO)
        check_format(batch.format, batch.version, "the server's crawl")
        yield batch
