"""Starting, following and ending crawls."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response, WebSocket, WebSocketDisconnect

from graph_crawler.api.rest.guard import is_token, read_body, reply
from graph_crawler.api.rest.schemas import CrawlRequest, Credentials, gives
from graph_crawler.application.services.hosting.crawl_host import CrawlHost
from graph_crawler.domain.dto.service_dto import CrawlList, CrawlState, CrawlStatus
from graph_crawler.domain.errors import UnknownCrawl

Offset = Annotated[int, Query(ge=0, lt=2**31, description="how many to skip")]
Limit = Annotated[int, Query(ge=1, le=10_000, description="the most to give")]


def add_crawl_routes(router: APIRouter, host: CrawlHost) -> None:
    @router.post("", **gives(CrawlStatus, 409, 413, status=201, takes=CrawlRequest))
    async def start_crawl(request: Request) -> Response:
        """It is queued if the server runs as many as it may. Credentials are never stored or shown."""
        return reply(host.start(await read_body(request)), 201)

    @router.get("", **gives(CrawlList))
    async def list_crawls(offset: Offset = 0, limit: Limit = 100, state: CrawlState | None = None) -> Response:
        """The newest first."""
        found = [status for status in host.statuses() if state in (None, status.state)]
        return reply(CrawlList(len(found), offset, found[offset : offset + limit]))

    @router.get("/{crawl_id}", **gives(CrawlStatus, 404))
    async def get_status(
        crawl_id: str,
        wait: Annotated[float, Query(ge=0, le=20, description="seconds to wait for it to end or pause")] = 0,
    ) -> Response:
        """To follow it, open a WebSocket at `/events` under this path, with the same header or `?token=`.

        Each message has `crawl` (this status), `events`, and how many events were `skipped`.
        """
        return reply(await host.wait(crawl_id, wait) if wait else host.get(crawl_id).status)

    @router.post("/{crawl_id}/pause", **gives(CrawlStatus, 404, 409))
    async def pause_crawl(crawl_id: str) -> Response:
        """It answers once all is saved. A paused crawl holds no slot."""
        return reply(await host.pause(crawl_id))

    @router.post("/{crawl_id}/resume", **gives(CrawlStatus, 404, 409, 413, takes=Credentials))
    async def resume_crawl(crawl_id: str, request: Request) -> Response:
        """Continue one that is paused or has failed. After a restart, it needs its credentials again."""
        return reply(host.resume(crawl_id, await read_body(request)))

    @router.post("/{crawl_id}/stop", **gives(CrawlStatus, 404))
    async def stop_crawl(crawl_id: str) -> Response:
        """End it for good, and keep what it has."""
        return reply(await host.stop(crawl_id))

    @router.delete("/{crawl_id}", **gives(None, 404, status=204))
    async def delete_crawl(crawl_id: str) -> Response:
        """Stop it, and delete all that it saved."""
        await host.delete(crawl_id)
        return Response(status_code=204)


def add_event_route(router: APIRouter, host: CrawlHost, token: str) -> None:
    @router.websocket("/{crawl_id}/events")
    async def follow_crawl(socket: WebSocket, crawl_id: str) -> None:
        given = socket.query_params.get("token") or socket.headers.get("authorization", "").partition(" ")[2]
        try:
            feed = host.get(crawl_id).feed if is_token(given, token) else None
        except UnknownCrawl:
            feed = None
        if feed is None:
            await socket.close()
            return

        async def tell() -> None:
            with suppress(WebSocketDisconnect):
                async for message in feed.messages():
                    await socket.send_text(message.decode())
                await socket.close()

        await socket.accept()
        telling = asyncio.create_task(tell())
        try:
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
        finally:
            telling.cancel()
