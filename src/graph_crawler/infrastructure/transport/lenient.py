"""A second way to ask, for servers whose headers libcurl refuses and browsers accept.

libcurl still connects, so TLS, proxies and the address guard hold. We speak HTTP/1.0 over that connection,
where the body simply ends with it.
"""

import asyncio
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
            await _receive(curl, receiver)
    except TimeoutError:
        raise pycurl.error(pycurl.E_OPERATION_TIMEDOUT, "timed out") from None
    finally:
        curl.close()
        host = urls.split_authority(urls.authority_of(url))[0]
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


async def _read(curl: pycurl.Curl) -> bytes:
    while True:
        try:
            return bytes(curl.recv(64 * 1024))
        except BlockingIOError:
            await asyncio.sleep(_POLL_SECONDS)


async def _receive(curl: pycurl.Curl, receiver: Receiver) -> None:
    data, size = b"", 0
    while not receiver.has_headers:
        line, newline, rest = data.partition(b"\n")
        if newline:
            receiver.on_header(line.replace(b"\0", b" ").replace(b"\r", b" "))
            data = rest
        elif size > _MAX_HEADER_BYTES:
            raise pycurl.error(TOO_LARGE, "too large")
        elif chunk := await _read(curl):
            data, size = data + chunk, size + len(chunk)
        else:
            raise pycurl.error(pycurl.E_GOT_NOTHING, "it closed within the headers")
    if "chunked" in receiver.headers.get("transfer-encoding", "").lower():
        raise pycurl.error(pycurl.E_FTP_WEIRD_SERVER_REPLY, "its headers are malformed")
    missing = content_length(receiver.headers)
    while not receiver.stopped and missing != 0 and (data := data or await _read(curl)):
        data = data[:missing]
        missing = missing and missing - len(data)
        receiver.on_body(data)
        data = b""
    if missing and not receiver.stopped:
        raise pycurl.error(pycurl.E_PARTIAL_FILE, f"{missing} bytes are missing")
