from __future__ import annotations

import re
from enum import StrEnum
from functools import lru_cache

# The MIME Sniffing standard's "unknown type": the body decides.
_UNKNOWN_TYPES = frozenset({"", "unknown/unknown", "application/unknown", "*/*"})


class ContentType(StrEnum):
    """The kind of a response. Only `HTML` is a page."""

    HTML = "html"
    XML = "xml"
    JSON = "json"
    TEXT = "text"
    CSS = "css"
    JAVASCRIPT = "javascript"
    IMAGE = "image"
    AUDIO = "audio"
    VIDEO = "video"
    PDF = "pdf"
    BINARY = "binary"
    UNKNOWN = "unknown"

    @staticmethod
    @lru_cache(maxsize=256)
    def from_header(header: str) -> ContentType:
        media_type = media_type_of(header)
        family, _, subtype = media_type.partition("/")
        if media_type in _UNKNOWN_TYPES or not subtype:
            return ContentType.UNKNOWN
        if media_type in ("text/html", "application/xhtml+xml"):
            return ContentType.HTML
        if family in ("image", "audio", "video"):
            return ContentType(family)
        suffix = subtype.rpartition("+")[2].removeprefix("x-")
        if suffix in ("xml", "json", "css", "javascript", "pdf"):
            return ContentType(suffix)
        return ContentType.TEXT if family == "text" else ContentType.BINARY

    @staticmethod
    def of(header: str, body: bytes) -> ContentType:
        """The header's word; without one, markup or an empty body is a page."""
        declared = ContentType.from_header(header)
        if declared is not ContentType.UNKNOWN:
            return declared
        start = body[:1024]
        is_utf16 = start.startswith((b"\xff\xfe", b"\xfe\xff"))
        is_markup = b"<" in start and b"\0" not in start and not start.startswith((b"%PDF-", b"{", b"["))
        return ContentType.HTML if is_utf16 or is_markup or not start.strip() else ContentType.UNKNOWN


@lru_cache(maxsize=256)
def media_type_of(header: str) -> str:
    """`text/html` from `Text/HTML; charset=x`."""
    return re.split(r"[;,\s]", header.strip())[0].lower()
