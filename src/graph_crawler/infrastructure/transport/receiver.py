from collections import defaultdict
from functools import lru_cache

from graph_crawler.domain.errors import PageRejected
from graph_crawler.domain.value_objects.content_type import ContentType
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.domain.value_objects.response import Failure, FetchResponse, content_length
from graph_crawler.infrastructure.transport.compression import decompress

STOP = -1  # what a callback returns to end the transfer
_WORTH_DRAINING = 64 * 1024  # reading an unwanted body this small is cheaper than a new connection


class Receiver:
    """Collects one response, and stops as soon as it knows that the rest is not wanted."""

    def begin(self, request: Request) -> None:
        self._request = request
        self._chunks: list[bytes] = []
        self._lines: list[bytes] = []
        self._room = request.max_body_bytes
        self._may_be_page = False
        self._kind = ContentType.UNKNOWN
        self._encodings = ""
        self.status: int | None = None
        self.headers: dict[str, str] = {}
        self.has_headers = False
        self.stopped = False
        self.awaits_tunnel = False  # the first headers will be a proxy's answer to CONNECT

    @property
    def ends_with_connection(self) -> bool:
        return self.has_headers and not {"content-length", "transfer-encoding"} & self.headers.keys()

    @property
    def needs_body(self) -> bool:
        """If not, the headers are the whole answer, and nothing that goes wrong later matters."""
        return self._may_be_page or (not self._request.is_page and (self.status or 0) < 300)

    def on_header(self, line: bytes) -> int | None:
        if len(line) > 2 or line.strip():
            self._lines.append(line)
            return None
        lines, self._lines = self._lines, []
        if self.has_headers or self.awaits_tunnel or not lines:  # trailers, or the proxy's own answer
            self.awaits_tunnel = False
            return None
        self.status, self.headers = _status_of(lines[0]), _headers_of(lines[1:])
        return self._judge_headers() if self.status and self.status >= 200 else None

    def on_body(self, chunk: bytes) -> int | None:
        is_first = not self._chunks
        self._chunks.append(chunk)
        self._room -= len(chunk)
        if is_first and self._may_be_page and self._kind is ContentType.UNKNOWN and not self._encodings:
            self._may_be_page = ContentType.of("", chunk) is ContentType.HTML
            self.stopped = not self._may_be_page
        self.stopped |= self._room < 0
        return STOP if self.stopped else None

    def response(self, url: str, elapsed: float) -> FetchResponse:
        response = FetchResponse(url, None, self.status, elapsed=elapsed)
        response.headers = self.headers
        request, chunks, self._chunks = self._request, self._chunks, []
        try:
            if self._may_be_page and self._room < 0:
                raise PageRejected(request.too_large)
            response.body = b"".join(chunks)
            if self._encodings:
                response.body, response.warning = decompress(response.body, self._encodings, request)
        except PageRejected as rejection:
            response.body = b""
            if self.needs_body:
                response.error, response.failure = str(rejection), Failure.UNREADABLE
        if not self.needs_body and response.ok and self._kind is not ContentType.UNKNOWN:
            response.body = b""  # it was only drained
        return response

    def _judge_headers(self) -> int | None:
        self.has_headers = True
        self._encodings = self.headers.get("content-encoding", "").lower().removesuffix("identity")
        self._kind = kind = ContentType.from_header(self.headers.get("content-type", "").rpartition("\n")[2])
        is_markup = kind is ContentType.HTML or kind is ContentType.UNKNOWN
        is_success = (self.status or 0) < 300
        self._may_be_page = self._request.is_page and is_success and is_markup
        length = content_length(self.headers)
        if self._may_be_page and length is not None and length > self._room:
            self._room, self.stopped = -1, True
        elif not self.needs_body:
            self._room = _WORTH_DRAINING
            self.stopped = (self._request.is_page and not is_markup) if length is None else length > _WORTH_DRAINING
        return STOP if self.stopped and self.status != 304 else None


@lru_cache(maxsize=64)
def _status_of(line: bytes) -> int | None:
    code = b"".join(line.split()[1:2])
    return int(code) if code.isdigit() and len(code) == 3 else None


@lru_cache(maxsize=256)
def _header_of(line: bytes) -> tuple[str, str]:
    """Cached, since a server repeats most of its lines from answer to answer."""
    name, _, value = line.decode("latin-1").partition(":")
    return name.strip().lower(), value.strip(" \t\r\n")


def _headers_of(lines: list[bytes]) -> dict[str, str]:
    headers = dict(map(_header_of, lines))
    if len(headers) < len(lines):
        values = defaultdict[str, list[str]](list)
        for name, value in map(_header_of, lines):
            values[name].append(value)
        return {name: "\n".join(repeated) for name, repeated in values.items()}
    return headers
