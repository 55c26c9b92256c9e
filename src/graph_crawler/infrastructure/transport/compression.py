"""Content-Encoding, undone a piece at a time so that a bomb costs no more than the body limit."""

import zlib
from collections.abc import Generator

import brotli

from graph_crawler.domain.errors import PageRejected
from graph_crawler.domain.value_objects.request import Request

ACCEPT_ENCODING = "gzip, deflate, br"

_PIECE = 1024 * 1024
_GZIP_MAGIC = b"\x1f\x8b"
_MAGICS = (_GZIP_MAGIC, b"\x78\x01", b"\x78\x9c", b"\x78\xda")  # zlib data is often labelled gzip
_MAX_LAYERS = 3

_Pieces = Generator[bytes, None, bool]  # it returns whether the stream was complete


def decompress(body: bytes, encodings: str, request: Request) -> tuple[bytes, str | None]:
    """The plain body, and a warning if it ended early. Like browsers, it ignores labels that mean nothing."""
    warning = None
    layers = encodings.lower().replace(",", " ").split()
    for layer in reversed(layers[-_MAX_LAYERS:] if body else ()):
        if layer in ("zstd", "compress"):
            raise PageRejected(f"its body is compressed with {layer}, which was not asked for")
        if layer == "br" or layer == "deflate" or (layer in ("gzip", "x-gzip") and body.startswith(_MAGICS)):
            body, is_complete = _collect(_unbrotli(body) if layer == "br" else _inflate(body), request)
            if not body and not is_complete:
                raise PageRejected(f"its body is not the {layer} data that it claims to be")
            warning = warning if is_complete else "its compressed body ends early, so it may be incomplete"
    return body, warning


def _collect(pieces: _Pieces, request: Request) -> tuple[bytes, bool]:
    collected, size = [], 0
    try:
        while size <= request.max_body_bytes:
            collected.append(next(pieces))
            size += len(collected[-1])
    except StopIteration as end:
        return b"".join(collected), end.value
    except (zlib.error, brotli.error):
        return b"".join(collected), False
    if request.is_page:
        raise PageRejected(request.too_large)
    return b"".join(collected), True


def _inflate(data: bytes) -> _Pieces:
    """gzip, zlib or raw deflate. What follows the stream is ignored, unless it is another gzip member."""
    has_header = data.startswith(_GZIP_MAGIC) or (data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0)
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32 if has_header else -zlib.MAX_WBITS)
    for start in range(0, len(data), _PIECE // 16):  # small feeds keep the leftovers cheap to copy
        feed = data[start : start + _PIECE // 16]
        while True:
            if inflater.eof:
                if not feed.startswith(_GZIP_MAGIC[: len(feed)]):
                    return True
                inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
            piece = inflater.decompress(feed, _PIECE)
            yield piece
            feed = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            if not feed and (inflater.eof or len(piece) < _PIECE):
                break
    return inflater.eof


def _unbrotli(data: bytes) -> _Pieces:
    decoder = brotli.Decompressor()
    # The library refuses bytes after the stream and drops what it had, so the last few are fed one by one.
    tail = max(len(data) - 256, 0)
    for feed in (data[:tail], *(data[at : at + 1] for at in range(tail, len(data)))):
        while not decoder.is_finished() and (piece := decoder.process(feed, output_buffer_limit=_PIECE)):
            yield piece
            feed = b""
    return bool(decoder.is_finished())
