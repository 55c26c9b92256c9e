"""Python values as JSON that every storage accepts, and back without loss.

NUL and lone surrogates, which databases refuse, become U+FFFF and four hex digits. A value that JSON
lacks becomes an object with one key, such as `{"$set": [1, 2]}`.
"""

import math
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from copy import copy
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Any

from graph_crawler.domain.errors import StorageError

MARK = "\uffff"

_MAX_DEPTH = 16  # to which data is copied, as it may contain itself
_UNSTORABLE = re.compile(f"[\0\ud800-\udfff{MARK}]")
_ESCAPED = re.compile(f"{MARK}([0-9a-f]{{4}})")
_READERS: dict[str, Callable[[Any], Any]] = {
    "$bytes": b64decode,
    "$date": date.fromisoformat,
    "$datetime": datetime.fromisoformat,
    "$decimal": Decimal,
    "$dict": dict,
    "$float": float,
    "$frozenset": frozenset,
    "$int": lambda digits: int(digits, 16),
    "$set": set,
    "$tuple": tuple,
}


def escape(text: str) -> str:
    return _UNSTORABLE.sub(lambda found: f"{MARK}{ord(found[0]):04x}", text)


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text) if MARK in text else text


def is_plain(value: Any) -> bool:
    """Whether JSON has this value's exact types."""
    kind = type(value)
    if kind is dict:
        for key, item in value.items():
            if type(key) is not str or (type(item) is not str and not is_plain(item)):
                return False
        return True
    if kind is list:
        return all(map(is_plain, value))
    if kind is float:
        return math.isfinite(value)
    return kind is str or kind is bool or value is None or (kind is int and value.bit_length() < 64)


def detached(value: Any, depth: int = 0) -> Any:
    """A copy that shares no container with `value`, and no parse tree: a soup's strings point into theirs."""
    kind = type(value)
    if kind is str or depth > _MAX_DEPTH:
        return value
    if isinstance(value, dict):
        twin = {} if kind is dict else copy(value)
        twin.clear()
        for key, item in value.items():
            twin[detached(key, depth + 1)] = value if item is value else detached(item, depth + 1)
        return twin
    if kind in (list, tuple, set):
        return kind(value if item is value else detached(item, depth + 1) for item in value)
    return "".join(value) if isinstance(value, str) and not isinstance(value, Enum) else value


def to_json(value: Any, path: str, fallback: Callable[[Any], Any] | None = None) -> Any:
    """`path` names the value in an error. `fallback` may turn one of an unknown type into plain data."""

    def items(values: Any) -> list[Any]:
        return [to_json(item, f"{path}[{index}]", fallback) for index, item in enumerate(values)]

    match value:
        case Enum():
            return to_json(value.value, path, fallback)
        case str():
            return escape("".join(value) if type(value) is not str else value)
        case None | bool():
            return value
        case int():
            return int(value) if value.bit_length() < 64 else {"$int": hex(value)}
        case float():
            return float(value) if math.isfinite(value) else {"$float": str(float(value))}
        case list():
            return items(value)
        case Mapping() if all(isinstance(key, str) and key not in _READERS for key in value):
            return {escape(str(key)): to_json(item, f"{path}[{key!r}]", fallback) for key, item in value.items()}
        case Mapping():
            return {"$dict": items(map(list, value.items()))}
        case tuple():
            return {"$tuple": items(value)}
        case set() | frozenset():
            return {"$set" if isinstance(value, set) else "$frozenset": items(value)}
        case bytes() | bytearray():
            return {"$bytes": b64encode(value).decode()}
        case date():
            return {"$datetime" if isinstance(value, datetime) else "$date": value.isoformat()}
        case Decimal():
            return {"$decimal": str(value)}
    if fallback and (plain := fallback(value)) is not None:
        return to_json(plain, path)
    raise StorageError(
        f"{path} is a {type(value).__name__}, which cannot be stored: use text, numbers, dates, lists and dicts"
    )


def from_json(value: Any) -> Any:
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, list):
        return [from_json(item) for item in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and (tag := next(iter(value))) in _READERS:
        return _READERS[tag](from_json(value[tag]))
    return {unescape(key): from_json(item) for key, item in value.items()}
