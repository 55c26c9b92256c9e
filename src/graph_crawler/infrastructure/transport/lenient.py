"""A second way to ask, for servers whose headers libcurl refuses and browsers accept.

libcurl still connects, so TLS, proxies and the address guard hold. We speak HTTP/1.0 over that connection.
"""

import asyncio
import re
from collections.abc import Mapping
from time import time

import pycurl

from graph_crawler.domain import urls
from graph_crawler.domain.value_objects.cookie import Cookie
from graph_crawler.domain.value_objects.response import content_length
from graph_crawler.infrastructure.transport.curl_errors import TOO_LARGE
from graph_crawler.infrastructure.transport.receiver import Receiver

_MAX_HEADER_BYTES = 300 * 1024
_POLL_SECONDS = 0.002


async def ask_leniently(
    curl: pycurl.Curl, jar: pycurl.Curl, url: str, header_lines: Mapping[str, bytes], timeout: float, receiver: Receiver
) -> None:
    curl.setopt(pycurl.URL, url)
    curl.setopt(pycurl.CONNECT_ONLY, 1)
    curl.setopt(pycurl.HTTPPROXYTUNNEL, 1)
    curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_0)
    curl.setopt(pycurl.TIMEOUT_MS, int(timeout * 1000))
    await asyncio.to_thread(curl.perform)  # a multi handle would take the connection away again
    try:
        async with asyncio.timeout(timeout):
            await _send(curl, _request(jar, url, header_lines))
            await _receive(_Stream(curl), receiver)
    except TimeoutError:
        raise pycurl.error(pycurl.E_OPERATION_TIMEDOUT, "timed out") from None
    finally:
        curl.close()
        host = urls.host_of(url)
        for cookie in filter(None, receiver.headers.get("set-cookie", "").split("\n")):
            jar.setopt(pycurl.COOKIELIST, f"Set-Cookie: {cookie}; Domain={host}".encode("latin-1"))


def _request(jar: pycurl.Curl, url: str, header_lines: Mapping[str, bytes]) -> bytes:
    path = url.removeprefix(urls.origin_of(url)).partition("#")[0]
    lines = {"host": f"Host: {urls.authority_of(url)}".encode(), **header_lines, "connection": b"Connection: close"}
    given = lines.pop("cookie", b"").partition(b": ")[2]
    if cookies := b"; ".join(filter(None, [*_cookies_for(jar, url), given])):
        lines["cookie"] = b"Cookie: " + cookies
    return b"\r\n".join([f"GET {path} HTTP/1.0".encode(), *lines.values(), b"\r\n"])


def _cookies_for(jar: pycurl.Curl, url: str) -> list[bytes]:
    cookies = (Cookie.from_line(line.decode("latin-1")) for line in jar.getinfo_raw(pycurl.INFO_COOKIELIST))
    return [f"{cookie.name}={cookie.value}".encode("latin-1") for cookie in cookies if cookie.is_for(url, time())]


async def _send(curl: pycurl.Curl, data: bytes) -> None:
    while data:
        try:
            data = data[curl.send(data) :]
        except BlockingIOError:
            await asyncio.sleep(_POLL_SECONDS)


class _Stream:
    def __init__(self, curl: pycurl.Curl) -> None:
        self._curl = curl
        self._data = b""

    async def read(self, most: int | None = None) -> bytes:
        """Empty at the end."""
        while not self._data:
            try:
                self._data = self._curl.recv(64 * 1024)
                break
            except BlockingIOError:
                await asyncio.sleep(_POLL_SECONDS)
        taken = self._data[:most]
        self._data = self._data[len(taken) :]
        return taken

    async def line(self) -> bytes:
        data = b""
        while b"\n" not in data:
            if len(data) > _MAX_HEADER_BYTES:
                raise pycurl.error(TOO_LARGE, "too large")
            if not (more := await self.read()):
                raise pycurl.error(pycurl.E_PARTIAL_FILE, "it closed too early")
            data += more
        line, _, self._data = data.partition(b"\n")
        return line.replace(b"\0", b" ").replace(b"\r", b" ").strip()


async def _receive(stream: _Stream, receiver: Receiver) -> None:
    status_line = await stream.line() or await stream.line()
    if not re.match(rb"HTTP/\S+\s+\d{3}\b", status_line, re.IGNORECASE):
        raise pycurl.error(pycurl.E_UNSUPPORTED_PROTOCOL, "its answer is not HTTP")
    receiver.on_header(status_line)
    room = _MAX_HEADER_BYTES
    while not receiver.has_headers:
        receiver.on_header(line := await stream.line())
        if (room := room - len(line) - 2) < 0:
            raise pycurl.error(TOO_LARGE, "too large")
    if "chunked" not in receiver.headers.get("transfer-encoding", "").lower():
        return await _pass_on(stream, receiver, content_length(receiver.headers))
    while not receiver.stopped:
        if not (size := re.match(rb"[0-9a-fA-F]{1,15}", await stream.line() or await stream.line())):
            raise pycurl.error(pycurl.E_FTP_WEIRD_SERVER_REPLY, "its chunks are malformed")
        if not int(size[0], 16):
            break
        await _pass_on(stream, receiver, int(size[0], 16))
    return None


async def _pass_on(stream: _Stream, receiver: Receiver, size: int | None) -> None:
    """So many bytes, or all until the connection ends."""
    while size != 0 and not receiver.stopped and (data := await stream.read(size)):
        size = size and size - len(data)
        receiver.on_body(data)
    if size and not receiver.stopped:
        raise pycurl.error(pycurl.E_PARTIAL_FILE, f"{size} bytes are missing")
