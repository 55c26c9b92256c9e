from __future__ import annotations

import re
from collections.abc import Mapping
from enum import StrEnum

from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.content_type import ContentType
from graph_crawler.domain.value_objects.page import Visit

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})

_CHARSET = re.compile(r""";\s*charset\s*=\s*["']?([^\s"';,]+)""", re.IGNORECASE)


class Failure(StrEnum):
    """Why a request has no usable answer."""

    DNS = "dns"
    CONNECT = "connect"
    TLS = "tls"
    PROXY = "proxy"
    TIMEOUT = "timeout"
    DROPPED = "dropped"
    UNREADABLE = "unreadable"  # malformed, or past a limit: asking again would not help
    PRIVATE = "private"
    ROBOTS = "robots"
    REFUSED = "refused"  # by middleware


HOST_FAILURES = frozenset({Failure.DNS, Failure.CONNECT, Failure.TLS, Failure.PROXY})  # no request got there
TRANSIENT_FAILURES = frozenset({Failure.DNS, Failure.CONNECT, Failure.PROXY, Failure.TIMEOUT, Failure.DROPPED})


class FetchResponse:
    """The answer to one request. Give it `body` as bytes, or `html` already decoded.

    Header names are lower case, and the values of a repeated header are joined by newlines.
    """

    warning: str | None = None  # a flaw that leaves the answer usable
    rendered_from: str | None = None  # if a browser ran its scripts: the charset that the page came in
    moved_to: str | None = None  # where one of those scripts sent it
    scanned: Visit | None = None  # in place of the body, from a worker that scanned it

    def __init__(
        self,
        url: str,
        html: str | None = None,
        status_code: int | None = None,
        headers: Mapping[str, str] | None = None,
        error: str | None = None,
        *,
        body: bytes = b"",
        failure: Failure | None = None,
        elapsed: float | None = None,
    ) -> None:
        self.url = url
        self.status_code = status_code
        self.headers = {name.lower(): value for name, value in headers.items()} if headers else {}
        self.body = body
        self.error = error
        self.failure = failure or (Failure.DROPPED if error else None)
        self.elapsed = elapsed
        self._html = html

    def __repr__(self) -> str:
        return f"FetchResponse({self.url!r}, status_code={self.status_code}, error={self.error!r})"

    @property
    def html(self) -> str:
        """The body, decoded as a browser would."""
        if self._html is None:
            return str(default("decode")(self))
        return self._html

    @html.setter
    def html(self, html: str) -> None:
        self._html = html

    @property
    def markup(self) -> str | bytes:
        """What to parse: bytes where they are all we have, since the parser decodes them best."""
        return self.body if self._html is None else self._html

    @property
    def type_header(self) -> str:
        return self.headers.get("content-type", "").rpartition("\n")[2]

    @property
    def charset(self) -> str | None:
        found = _CHARSET.search(self.headers.get("content-type", ""))
        return found[1] if found else None

    @property
    def content_type(self) -> ContentType:
        return ContentType.of(self.type_header, self.body if self._html is None else b"<")

    @property
    def ok(self) -> bool:
        """Whether this is a 2xx, or an answer from a driver that knows no statuses."""
        return self.failure is None and (self.status_code is None or 200 <= self.status_code < 300)

    @property
    def location(self) -> str | None:
        """Where a redirect points, as written. Bytes beyond ASCII are escaped, as browsers do."""
        if self.status_code not in REDIRECT_STATUSES:
            return None
        location = self.headers.get("location", "").partition("\n")[0]
        return re.sub("[\x80-\xff]", lambda byte: f"%{ord(byte[0]):02X}", location) or None


def content_length(headers: Mapping[str, str]) -> int | None:
    declared = headers.get("content-length", "")
    return int(declared) if declared.isdecimal() and len(declared) < 19 else None
