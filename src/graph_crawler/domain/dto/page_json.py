"""A Page as JSON: the form in which the graph shelves it and every storage holds it."""

from typing import Any

import msgspec

from graph_crawler.domain.dto.values import MARK, from_json, is_plain, to_json
from graph_crawler.domain.errors import StorageError
from graph_crawler.domain.value_objects.page import Page

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Page).decode
_MARK = MARK.encode()


def plain_page_json(page: Page) -> bytes | None:
    """The page as JSON if that needs no escapes, as is nearly always so."""
    try:
        for data in (page.metadata, page.user_data, page.extra, page.edge_extra):
            if data and not is_plain(data):
                return None
        encoded = _encode(page)
    except (UnicodeEncodeError, RecursionError, TypeError):
        return None
    return None if _has(encoded, b"\\u0000") or _has_escapes(encoded) else encoded


def page_to_json(page: Page, url: str) -> bytes:
    blank = Page()
    fields = {name: value for name, value in msgspec.structs.asdict(page).items() if value != getattr(blank, name)}
    try:
        for name, value in fields.items():
            if name != "fetched_at":
                fields[name] = to_json(value, name, _as_pydantic_would if name.endswith("extra") else None)
    except StorageError as error:
        raise StorageError(f"{url}: {error}") from None
    except RecursionError:
        raise StorageError(f"{url}: {name} contains itself, so it cannot be stored") from None
    return _encode(fields)


def page_from_json(data: bytes) -> Page:
    try:
        if _has_escapes(data):
            return msgspec.convert(from_json(msgspec.json.decode(data)), Page)
        return _decode(data)
    except msgspec.DecodeError as error:
        raise StorageError(f"the saved crawl is damaged: {error}") from error


def _has_escapes(data: bytes) -> bool:
    return (ord("$") in data and b'"$' in data) or _has(data, _MARK) or _has(data, b"\\uffff")


def _has(data: bytes, escape: bytes) -> bool:
    return escape[0] in data and escape in data  # one byte is much the faster search


def _as_pydantic_would(value: Any) -> Any:
    """A subclass's field gets its type back when the node is validated."""
    from pydantic_core import to_jsonable_python

    is_secret = hasattr(value, "get_secret_value")  # it would be saved as stars
    return None if is_secret else to_jsonable_python(value, fallback=lambda _: None)
