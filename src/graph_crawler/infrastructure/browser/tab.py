import asyncio
import json
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Self

from playwright.async_api import BrowserContext, CDPSession, Error, Page

from graph_crawler.domain.value_objects.response import FetchResponse

Subrequest = Callable[[str, str, dict[str, str], bytes | None, str], Awaitable[FetchResponse | None]]

_LOADED = frozenset({"Script", "Stylesheet", "XHR", "Fetch", "Preflight", "Other"})
_NOT_PASSED_ON = ("content-encoding", "content-length", "transfer-encoding", "content-disposition", "refresh", "link")
_SLICE_SECONDS = 0.5  # between looks at whether the page has tried to leave
_OPENING_SECONDS = 15.0
_MAX_REQUESTS = 1000
_MAX_SCROLLS = 100


@dataclass
class Load:
    """One page's stay in a tab."""

    document: FetchResponse
    subrequest: Subrequest  # takes the URL, method, headers, body and resource type
    deadline: float
    is_delivered: bool = False
    leaves_for: str | None = None  # where its script tried to navigate
    requests: int = 0
    in_flight: set[asyncio.Task[None]] = field(default_factory=set)
    failure: BaseException | None = None


class Tab:
    """It is driven over the DevTools protocol, which shows every request and every hop of a redirect."""

    def __init__(self, page: Page, session: CDPSession, frame: str) -> None:
        self._page = page
        self._session = session
        self._frame = frame
        self._load: Load | None = None
        self._scripts: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._crashed = asyncio.get_running_loop().create_future()
        session.on("Fetch.requestPaused", self._on_request)
        page.on("crash", self._on_ending)
        page.on("close", self._on_ending)

    @classmethod
    async def open(cls, context: BrowserContext) -> Self:
        try:
            async with asyncio.timeout(_OPENING_SECONDS):
                page = await context.new_page()
                session = await context.new_cdp_session(page)
                tab = cls(page, session, (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"])
                await tab._send("Fetch.enable")
        except TimeoutError:  # its process died as it opened
            raise Error("a tab did not open") from None
        return tab

    async def render(
        self, load: Load, selector: str | None, scroll: bool, storage: dict[str, str] | None
    ) -> dict[str, Any]:
        """What settle.js says of the page once it and its requests are quiet, or at its deadline."""
        url = load.document.url
        if self._page.url.partition("#")[0] == url.partition("#")[0]:  # a new fragment alone would load nothing
            await self._page.goto("about:blank")
        self._load = load
        if storage:
            await self._fill_local_storage(url, storage)
        await self._send("Page.navigate", url=url)
        scrolls = 0
        while True:
            requests, left = load.requests, load.deadline - monotonic()
            state = await self._settle(
                max(min(left, _SLICE_SECONDS * 4), 0), selector, scroll and scrolls < _MAX_SCROLLS
            )
            if load.failure:
                raise load.failure
            if "html" not in state or not load.is_delivered:
                scrolls += "scrolled" in state
                await asyncio.sleep(0 if state else 0.005)
                continue
            state["isSettled"] = state["isSettled"] and not load.in_flight and load.requests == requests
            if state["isSettled"] or left <= 0 or (load.leaves_for and not state["refreshes"]):
                return state
            if load.in_flight:
                await asyncio.wait(load.in_flight, timeout=_SLICE_SECONDS)

    async def clear(self) -> bool:
        """Quieten the page, at half the cost of leaving it. Tells whether the tab is fit for another."""
        self._end_load()
        try:
            async with asyncio.timeout(5):
                await self._evaluate("window[Symbol.for('retire')]()")
        except (Error, TimeoutError):
            await self.close()
            return False
        return True

    async def close(self) -> None:
        self._end_load()
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self._page.close(), 5)

    def _on_ending(self, page: Page) -> None:
        if not self._crashed.done():
            self._crashed.set_result(None)

    def _end_load(self) -> None:
        load, self._load = self._load, None
        for task in load.in_flight if load else ():
            task.cancel()

    async def _send(self, method: str, **parameters: Any) -> Any:
        """A command to a crashed tab would never be answered."""
        sending = asyncio.ensure_future(self._session.send(method, parameters))
        sending.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.wait([sending, self._crashed], return_when=asyncio.FIRST_COMPLETED)
        if not sending.done():
            raise Error("the tab crashed")
        return sending.result()

    async def _settle(self, seconds: float, selector: str | None, scroll: bool) -> dict[str, Any]:
        return await self._evaluate(
            f"window[Symbol.for('settle')]?.(...{json.dumps([seconds * 1000, selector, scroll])})"
        )

    async def _evaluate(self, call: str) -> dict[str, Any]:
        """Empty if the page has yet to replace the one before."""
        try:
            reply = await self._send("Runtime.evaluate", expression=call, awaitPromise=True, returnByValue=True)
        except Error as error:
            if "navigated" in error.message or "context" in error.message.partition("(")[2]:
                return {}
            raise
        if details := reply.get("exceptionDetails"):
            raise Error(reply["result"].get("description") or details["text"])
        state: dict[str, Any] = reply["result"].get("value") or {}
        return state

    async def _fill_local_storage(self, url: str, items: dict[str, str]) -> None:
        """Only where an item is missing, so that a token which the app renewed stays."""
        wanted = json.dumps([url.split("/", 3)[2], items])
        script = f"""(([host, items]) => {{
            for (const [name, value] of Object.entries(location.host === host ? items : {{}}))
                if (localStorage.getItem(name) === null) localStorage.setItem(name, value);
        }})({wanted})"""
        if script not in self._scripts:
            self._scripts.add(script)
            await self._page.add_init_script(script)

    def _on_request(self, event: dict[str, Any]) -> None:
        load, kind = self._load, event["resourceType"]
        task = asyncio.ensure_future(self._answer(event, load))
        for tasks in (self._tasks, *([load.in_flight] if load and kind in _LOADED else [])):
            tasks.add(task)
            task.add_done_callback(tasks.discard)
        if load and kind in _LOADED:
            load.requests += 1

    async def _answer(self, event: dict[str, Any], load: Load | None) -> None:
        try:
            response = await self._response(event, load) if load else None
        except Exception as error:
            assert load is not None
            load.failure, response = error, None
        with suppress(Error):  # the page has moved on
            if response is None or response.failure:
                await self._send("Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")
            else:
                await self._send("Fetch.fulfillRequest", requestId=event["requestId"], **_fulfilment(response))

    async def _response(self, event: dict[str, Any], load: Load) -> FetchResponse | None:
        request, kind = event["request"], event["resourceType"]
        if kind == "Document" and event["frameId"] == self._frame:
            if not load.is_delivered:
                load.is_delivered = True
                return load.document
            if request["method"] == "GET":
                load.leaves_for = load.leaves_for or request["url"] + request.get("urlFragment", "")
            return FetchResponse(request["url"], status_code=204)  # which leaves the page as it is
        if (
            not load.is_delivered
            or kind not in _LOADED
            or load.requests > _MAX_REQUESTS
            or request["url"].endswith("/favicon.ico")
        ):
            return None
        body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
        return await load.subrequest(request["url"], request["method"], request["headers"], body or None, kind)


def _fulfilment(response: FetchResponse) -> dict[str, Any]:
    headers = [
        {"name": name, "value": value}
        for name, values in response.headers.items()
        for value in values.split("\n")
        if name not in _NOT_PASSED_ON and _is_clean(name, value)
    ]
    body = response.markup.encode() if isinstance(response.markup, str) else response.markup
    return {
        "responseCode": response.status_code or 200,
        "responsePhrase": "OK",
        "responseHeaders": headers,
        "body": b64encode(body).decode(),
    }


def _is_clean(name: str, value: str) -> bool:
    return name.replace("-", "").replace("_", "").isalnum() and name.isascii() and value.isprintable()
