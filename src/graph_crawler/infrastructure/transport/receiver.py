from graph_crawler.domain.errors import PageRejected
from graph_crawler.domain.value_objects.content_type import ContentType
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.domain.value_objects.response import Failure, FetchResponse
from graph_crawler.infrastructure.transport.compression import decompress

STOP = -1  # what a callback returns to end the transfer
_WORTH_DRAINING = 64 * 1024  # reading an unwanted body this small is cheaper than a new connection


class Receiver:
    """Collects one response, and stops as soon as it knows that the rest is not wanted."""

    def begin(self, request: Request) -> None:
        self._request = request
        self._chunks: list[bytes] = []
        self._room = request.max_body_bytes
        self._may_be_page = False
        self.status: int | None = None
        self.headers: dict[str, str] = {}
        self.has_headers = False
        self.stopped = False
        self.awaits_tunnel = False  # the first headers will be a proxy's answer to CONNECT

    @property
    def needs_body(self) -> bool:
        """If not, the headers are the whole answer, and nothing that goes wrong later matters."""
        return self._may_be_page or (not self._request.is_page and (self.status or 0) < 300)

    def on_header(self, raw: bytes) -> int | None:
        line = raw.decode("latin-1")
        if self.has_headers:  # a trailer
            return None
        if self.awaits_tunnel:
            self.awaits_tunnel = bool(line.strip())
            return None
        name, colon, value = line.partition(":")
        if line.startswith("HTTP/"):  # it may follow an interim 1xx
            code = "".join(line.split()[1:2])
            self.status, self.headers = int(code) if code.isdecimal() and len(code) == 3 else None, {}
        elif colon:
            name, value = name.strip().lower(), value.strip(" \t\r\n")
            self.headers[name] = f"{self.headers[name]}\n{value}" if name in self.headers else value
        elif not line.strip() and (self.status or 0) >= 200:
            return self._judge_headers()
        return None

    def on_body(self, chunk: bytes) -> int | None:
        is_first = not self._chunks
        self._chunks.append(chunk)
        self._room -= len(chunk)
        if is_first and self._may_be_page and "content-encoding" not in self.headers:
            self._may_be_page = ContentType.of(self._type_header(), chunk) is ContentType.HTML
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
            if encodings := self.headers.get("content-encoding"):
                response.body, response.warning = decompress(response.body, encodings, request)
        except PageRejected as rejection:
            response.body = b""
            if self.needs_body:
                response.error, response.failure = str(rejection), Failure.UNREADABLE
        if not self.needs_body and (self.status or 0) < 300 and "content-length" in self.headers:
            response.body = b"" if self._type_header() else response.body[:1024]  # enough to tell its type
        return response

    def _type_header(self) -> str:
        return self.headers.get("content-type", "").rpartition("\n")[2]

    def _judge_headers(self) -> int | None:
        self.has_headers = True
        kind = ContentType.from_header(self._type_header())
        is_markup = kind is ContentType.HTML or kind is ContentType.UNKNOWN
        is_success = (self.status or 0) < 300
        self._may_be_page = self._request.is_page and is_success and is_markup
        declared = self.headers.get("content-length", "")
        length = int(declared) if declared.isdecimal() and len(declared) < 19 else None
        if self._may_be_page and length is not None and length > self._room:
            self._room, self.stopped = -1, True
        elif not self.needs_body:
            self._room = _WORTH_DRAINING
            self.stopped = not is_markup if length is None else length > _WORTH_DRAINING
        return STOP if self.stopped and self.status != 304 else None
