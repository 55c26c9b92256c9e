"""Checks for option values. Each returns the value in its normal form. None of them repeats a secret."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any

from graph_crawler.domain import urls
from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.url_rule import URLRule

Check = Callable[[Any], Any]

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")  # RFC 9110, section 5.6.2
_CONTROL = re.compile(r"[\0-\x08\n-\x1f\x7f\ud800-\udfff]")


class Unacceptable(Exception):
    """Its text completes a sentence that begins with the option's name."""


def _require(holds: object, expected: str) -> None:
    if not holds:
        raise Unacceptable(f"must be {expected}")


def optional(check: Check) -> Check:
    return lambda value: None if value is None else check(value)


def each(check: Check) -> Check:
    """A list of values, one value on its own, or None."""

    def check_all(values: Any) -> tuple[Any, ...]:
        many = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
        return tuple(map(check, values if many else [] if values is None else [values]))

    return check_all


def whole(least: int, most: float = math.inf) -> Check:
    def check(value: Any) -> Any:
        bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        is_whole = isinstance(value, int) and not isinstance(value, bool)
        _require(is_whole and least <= value <= most, f"a whole number {bounds}, not {value!r}")
        return value

    return check


def seconds(zero: bool = False) -> Check:
    def check(value: Any) -> float:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        in_range = is_number and (0 < value <= 1e8 or (zero and value == 0))
        _require(in_range, f"a number of seconds{'' if zero else ' above 0'}, not {value!r}")
        return float(value)

    return check


def having(method: str, or_name: bool = False) -> Check:
    def check(value: Any) -> Any:
        if isinstance(value, type):
            raise Unacceptable(f"takes an instance, not a class: write {value.__name__}()")
        usable = callable(getattr(value, method, None)) or (or_name and isinstance(value, str))
        _require(usable, f"{'a name or ' * or_name}an object with a {method}() method, not a {type(value).__name__}")
        return value

    return check


def plugins(values: Any) -> tuple[Any, ...]:
    """A name that comes twice is one plugin, with the later settings over the earlier."""
    merged: dict[object, Any] = {}
    for value in each(_plugin)(values):
        key = value["name"] if isinstance(value, dict) else value if isinstance(value, str) else id(value)
        earlier = merged.setdefault(key, value)
        if isinstance(value, dict):
            merged[key] = layered(earlier, value) if isinstance(earlier, dict) else value
    return tuple(merged.values())


def layered(base: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """`given` over `base`. Tables are united and lists joined, with rules in the order in which they win."""
    result = {**base, **given}
    for name in base.keys() & given.keys():
        below, above = base[name], given[name]
        if isinstance(below, Mapping) and isinstance(above, Mapping):
            result[name] = {**below, **above}
        elif name in ("url_rules", "plugins", "allowed_domains"):
            result[name] = [*above, *below] if name == "url_rules" else [*below, *above]
    return result


def _plugin(value: Any) -> Any:
    if isinstance(value, Mapping):
        _require(isinstance(value.get("name"), str), 'named, as in {"name": "phones", "region": "UA"}')
        return dict(value)
    return having("execute", or_name=True)(value)


def subclass(of: str) -> Check:
    def check(value: Any) -> Any:
        _require(isinstance(value, type) and issubclass(value, default(of)), f"a subclass of {default(of).__name__}")
        return value

    return check


def flag(value: Any) -> Any:
    _require(isinstance(value, bool), f"True or False, not {value!r}")
    return value


def text(value: Any) -> Any:
    _require(isinstance(value, str), f"text, not {value!r}")
    return value


def function(value: Any) -> Any:
    _require(callable(value), "a function")
    return value


def mapping(value: Any) -> dict[Any, Any]:
    _require(isinstance(value, Mapping), f"a dict, not a {type(value).__name__}")
    return dict(value)


def graph_or_path(value: Any) -> Any:
    _require(isinstance(value, str | PathLike) or hasattr(value, "table"), "a Graph or a saved crawl's path")
    return value


def header_value(value: Any) -> str:
    _require(isinstance(value, str) and not _CONTROL.search(value), "text without line breaks or control codes")
    return str(value).strip()


def headers(value: Any) -> dict[str, str]:
    named = mapping(value)
    _require(all(isinstance(name, str) and _TOKEN.fullmatch(name) for name in named), "keyed by plain names")
    return {name: header_value(content) for name, content in named.items()}


def cookies(value: Any) -> Any:
    if isinstance(value, str | PathLike):
        _require("=" not in str(value) or os.path.exists(value), "a dict, or the path of a cookie file")  # noqa: PTH110
        return value
    named = {header_value(name): header_value(content) for name, content in mapping(value).items()}
    _require(all(re.fullmatch(r"[^\s;=]+", name) for name in named), "keyed by plain names")
    _require(not any(";" in content for content in named.values()), "given one by one, with no ';' in a value")
    return named


def login(value: Any) -> tuple[str, str]:
    is_pair = isinstance(value, tuple | list) and len(value) == 2
    _require(is_pair and all(isinstance(part, str) for part in value), "a pair: (user, password)")
    _require(not _CONTROL.search("".join(value)), "text without line breaks or control codes")
    return value[0], value[1]


def domain(value: Any) -> str:
    """`host`, `host:port` or `*.host`; a URL stands for its host."""
    name = text(value).strip()
    wildcard = "*." if name.startswith(("*.", ".")) else ""
    url = urls.normalize(name if "://" in name else "http://" + name.lstrip("*."))
    if url is None or not re.fullmatch(r"[\w.:\[\]-]+", urls.authority_of(url)):
        raise Unacceptable(f"must list hosts such as 'docs.example.com', not {urls.without_credentials(name)!r}")
    return wildcard + urls.authority_of(url)


def folder_url(value: Any) -> str:
    url = urls.normalize(text(value))
    if url is None or "?" in url:
        shown = urls.without_credentials(value)
        raise Unacceptable(f"must be an address such as 'https://example.com/docs/', not {shown!r}")
    return url.removesuffix("/") + "/"


def rule(value: Any) -> URLRule:
    if isinstance(value, Mapping):
        try:
            return URLRule(**value)
        except TypeError as error:
            raise Unacceptable(f"has a malformed rule: {error}") from None
    if not isinstance(value, URLRule):
        raise Unacceptable(f"must list rules such as URLRule('/admin/', should_scan=False), not {value!r}")
    return value
