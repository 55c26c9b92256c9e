import asyncio
import re
import socket
from collections.abc import Iterable, Mapping
from time import monotonic, perf_counter
from typing import Any

import pycurl

from graph_crawler.domain import urls
from graph_crawler.domain.addresses import PRIVATE_ADDRESS, is_private_address
from graph_crawler.domain.interfaces.middleware import MiddlewareContext
from graph_crawler.domain.value_objects.request import USER_AGENT, Reach, Request
from graph_crawler.domain.value_objects.response import Failure, FetchResponse
from graph_crawler.infrastructure.transport.compression import ACCEPT_ENCODING
from graph_crawler.infrastructure.transport.curl_errors import STRICTNESS_ERRORS, explain
from graph_crawler.infrastructure.transport.pump import Pump
from graph_crawler.infrastructure.transport.receiver import Receiver

_DEFAULT_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": ACCEPT_ENCODING,
}
_FIXED_OPTIONS = {
    pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
    pycurl.HTTP_CONTENT_DECODING: 0,  # libcurl's decoding loses pages, and has no size limit
    pycurl.PATH_AS_IS: 1,
    pycurl.NOSIGNAL: 1,
    pycurl.NOPROXY: "",  # the proxy variables have been read already
    pycurl.BUFFERSIZE: 128 * 1024,
}
_NO_SOCKET: int = pycurl.SOCKET_BAD
_LINE_BREAK = re.compile("[\r\n\0]")


class Transfer:
    """One libcurl handle, reused from request to request. An option is set only when it changes."""

    def __init__(self, options: Mapping[int, Any], share: pycurl.CurlShare, public_hosts: set[str]) -> None:
        self._public_hosts = public_hosts  # shared: a host that was public once may not turn private
        self._receiver = Receiver()
        self._sockets: list[socket.socket] = []
        self._configured: tuple[object, ...] = ()
        self._headers: dict[str, bytes] = {}
        self._url = ""
        self._reach = Reach.PUBLIC
        self._was_blocked = self._tunnels = self._has_body = False
        self._options = {**_FIXED_OPTIONS, **options, pycurl.OPENSOCKETFUNCTION: self._open_socket}
        self._curl = self._new_handle()
        self._curl.setopt(pycurl.SHARE, share)
        self._curl.setopt(pycurl.COOKIEFILE, "")  # turns the shared jar on
        self._curl.setopt(pycurl.HEADERFUNCTION, self._receiver.on_header)
        self._curl.setopt(pycurl.WRITEFUNCTION, self._receiver.on_body)

    async def perform(self, pump: Pump, url: str, request: Request, proxy: str | None) -> FetchResponse:
        began, receiver = perf_counter(), self._receiver
        self._url, self._reach, self._was_blocked = url, Reach.ANY if proxy else request.reach, False
        self._tunnels = proxy is not None and url.startswith("https") and not proxy.lower().startswith("socks")
        receiver.begin(request)
        try:
            self._configure(url, request, proxy)
            try:
                await pump.perform(self._curl)
            except pycurl.error as error:
                if error.args[0] not in STRICTNESS_ERRORS or self._has_body:
                    raise
                await self._ask_leniently(url, request, proxy)
        except pycurl.error as error:
            # Many servers end a TLS connection without saying so. Where the body ends with it, browsers accept that.
            is_whole = receiver.ends_with_connection and "close_notify" in str(error)
            if not (receiver.stopped or is_whole or (receiver.has_headers and not receiver.needs_body)):
                return self._failure(url, error, request, proxy, perf_counter() - began)
        finally:
            while self._sockets:  # libcurl has its own duplicate of each
                self._sockets.pop().close()
        return receiver.response(url, perf_counter() - began)

    def cookies(self) -> list[str]:
        return [line.decode("latin-1") for line in self._curl.getinfo_raw(pycurl.INFO_COOKIELIST)]

    def add_cookies(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._curl.setopt(pycurl.COOKIELIST, line.encode("latin-1"))

    def close(self) -> None:
        self._curl.close()

    def _new_handle(self) -> pycurl.Curl:
        curl = pycurl.Curl()
        for option, value in self._options.items():
            curl.setopt(option, value)
        return curl

    def _configure(self, url: str, request: Request, proxy: str | None) -> None:
        curl, is_https = self._curl, url[4] == "s"
        curl.setopt(pycurl.URL, url)
        if request.method != "GET" or self._has_body:
            self._set_method(request)
        if self._configured == (request.headers, request.timeout, proxy, is_https):
            return
        self._configured = ()
        self._headers = _header_lines(request.headers)
        cookie = self._headers.get("cookie")  # given as an option, it is merged with the jar's
        curl.setopt(pycurl.COOKIE, cookie and cookie.partition(b": ")[2])
        curl.setopt(pycurl.HTTPHEADER, [line for line in self._headers.values() if line is not cookie])
        curl.setopt(pycurl.TIMEOUT_MS, max(1, min(int(request.timeout * 1000), 2**31 - 1)))
        curl.setopt(pycurl.PROXY, proxy or "")
        curl.setopt(pycurl.PIPEWAIT, is_https)  # lets a cold burst share one HTTP/2 connection
        self._configured = (dict(request.headers), request.timeout, proxy, is_https)

    def _set_method(self, request: Request) -> None:
        self._has_body = request.method != "GET"
        self._curl.setopt(pycurl.HTTPGET, 1)
        self._curl.setopt(pycurl.NOBODY, request.method == "HEAD")
        self._curl.setopt(pycurl.CUSTOMREQUEST, request.method if self._has_body else None)
        if request.body is not None or request.method == "POST":
            self._curl.setopt(pycurl.POSTFIELDS, request.body or b"")

    def _open_socket(self, purpose: int, address: Any) -> socket.socket | int:
        """The address guard. It sees each address that DNS gave, just before libcurl connects to it."""
        self._receiver.awaits_tunnel = self._tunnels
        if self._reach is not Reach.ANY:
            host = urls.host_of(self._url)
            if not is_private_address(address.addr[0]):
                self._public_hosts.add(host)
            elif self._reach is Reach.PUBLIC or host in self._public_hosts:
                self._was_blocked = True
                return _NO_SOCKET
        try:
            self._sockets.append(socket.socket(address.family, address.socktype, address.protocol))
        except OSError:
            return _NO_SOCKET
        return self._sockets[-1]

    async def _ask_leniently(self, url: str, request: Request, proxy: str | None) -> None:
        from graph_crawler.infrastructure.transport.lenient import ask_leniently

        if isinstance(request, MiddlewareContext):
            await asyncio.sleep(request.host.gap)
            request.host.last_sent = monotonic()
        self._receiver.begin(request)
        self._tunnels = False  # its CONNECT is not shown to the receiver
        curl = self._new_handle()  # with no share: pycurl aborts on closing a CONNECT_ONLY handle that has one
        curl.setopt(pycurl.PROXY, proxy or "")
        await ask_leniently(curl, self._curl, url, self._headers, request.timeout, self._receiver)

    def _failure(
        self, url: str, error: pycurl.error, request: Request, proxy: str | None, elapsed: float
    ) -> FetchResponse:
        code, message = error.args
        if self._was_blocked and code == pycurl.E_COULDNT_CONNECT:
            failure, reason = Failure.PRIVATE, f"its host is {PRIVATE_ADDRESS}"
        else:
            never_connected = not self._curl.getinfo(pycurl.PRETRANSFER_TIME)
            failure, reason = explain(code, str(message), url, request, bool(proxy), never_connected)
        status = self._receiver.status if self._receiver.has_headers else None
        return FetchResponse(url, None, status, self._receiver.headers, reason, failure=failure, elapsed=elapsed)


def _header_lines(headers: Mapping[str, str]) -> dict[str, bytes]:
    lines = {}
    for name, value in (*_DEFAULT_HEADERS.items(), *headers.items()):
        line = f"{name}: {value}" if value != "" else f"{name};"  # libcurl's way to send an empty value
        if _LINE_BREAK.search(line):
            raise pycurl.error(pycurl.E_BAD_FUNCTION_ARGUMENT, f"the header {name!r} holds a line break")
        lines[name.lower()] = line.encode("latin-1" if name.startswith("If-") else "utf-8", "replace")
    return lines
