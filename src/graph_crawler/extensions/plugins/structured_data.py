import json
import math
import re
from typing import Any

from graph_crawler.domain.interfaces.parsing import IDocument
from graph_crawler.domain.interfaces.plugin import NodePluginContext
from graph_crawler.extensions.plugins.element_values import absolute
from graph_crawler.extensions.plugins.extractor import ExtractorPlugin
from graph_crawler.extensions.plugins.microdata import MAX_DEPTH, collapsed, microdata

_WRAPPER = re.compile(r"(?:[\s\ufeff]|<!--|(?://|/\*)\s*<!\[CDATA\[(?:\s*\*/)?|<!\[CDATA\[)*+")
_TRAILER = re.compile(r"(?:[\s;,]|-->|\]\]>|//|/\*|\*/)*+")
# A string, to be kept, or what people write that JSON lacks: a comment or a last comma.
_SLIPS = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)|,(?=\s*+[}\]])', re.DOTALL)
_ESCAPE = re.compile(r'\\(?:(["\\/bfnrt]|u[0-9a-fA-F]{4})|(\'))?')
_PREFIXES = ("og:", "article:", "book:", "profile:", "music:", "video:", "product:", "twitter:")
_URL_PROPERTY = re.compile(r"\w+:(?:url|(?:image|video|audio)(?::url|:secure_url|:src)?)").fullmatch


class StructuredDataPlugin(ExtractorPlugin):
    """`user_data["structured_data"]`: `json_ld`, `microdata` and `opengraph`, and `errors` for what was unreadable."""

    name = "structured_data"

    def extract(self, context: NodePluginContext) -> dict[str, Any]:
        document = context.document
        errors: list[str] = []
        return {
            "json_ld": _json_ld(document, errors),
            "microdata": microdata(document, errors),
            "opengraph": _opengraph(document),
            "errors": errors,
        }


def _json_ld(document: IDocument, errors: list[str]) -> list[dict[str, Any]]:
    """turbohtml's own reader drops a block with a slip in it, and does not say so."""
    items: list[dict[str, Any]] = []
    for number, script in enumerate(document.tree.select('script[type*="ld+json" i]'), 1):
        try:
            items += _items(_decode(script.text))
        except (ValueError, RecursionError) as error:
            reason = error if isinstance(error, ValueError) else _TOO_DEEP
            errors.append(f"JSON-LD block {number} is unreadable: {reason}")
    return items


def _number(text: str) -> float | str:
    """One that a database could not hold stays text."""
    if text.lstrip("-").isdigit():
        return int(text) if len(text) < 19 else text
    return number if math.isfinite(number := float(text)) else text


_TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"
_decoder = json.JSONDecoder(strict=False, parse_int=_number, parse_float=_number, parse_constant=str)


def _decode(text: str) -> list[Any]:
    text = text[_skip(_WRAPPER, text, 0) :]
    try:
        return _values(text)
    except json.JSONDecodeError:
        return _values(_SLIPS.sub(lambda found: _ESCAPE.sub(_valid_escape, found[1] or ""), text).lstrip())


def _valid_escape(found: re.Match[str]) -> str:
    return found[0] if found[1] else found[2] or "\\\\"


def _values(text: str) -> list[Any]:
    """Templates put several values in one block."""
    values, position = [], 0
    while position < len(text):
        value, position = _decoder.raw_decode(text, position)
        _check_depth(value, 0)
        values.append(value)
        position = _skip(_TRAILER, text, position)
    return values


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    return found.end() if (found := pattern.match(text, position)) else position


def _check_depth(value: Any, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(_TOO_DEEP)
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, depth + 1)


def _items(value: Any) -> list[dict[str, Any]]:
    """The objects, out of the arrays and the `@graph` that only hold them together."""
    if isinstance(value, list):
        return [item for inner in value for item in _items(inner)]
    if not isinstance(value, dict) or not value:
        return []
    if value.keys() - {"@context"} != {"@graph"}:
        return [value]
    context = value.get("@context")
    if context is None:
        return _items(value["@graph"])
    is_short = len(str(context)) < 200  # a long one stays where it is, rather than be repeated for each item
    return [{"@context": context} | item for item in _items(value["@graph"])] if is_short else [value]


def _opengraph(document: IDocument) -> dict[str, Any]:
    found: dict[str, list[str]] = {}
    for meta in document.tree.iter_elements("meta"):
        for name in dict.fromkeys(f"{meta.attr('property') or ''} {meta.attr('name') or ''}".lower().split()[:4]):
            if name.startswith(_PREFIXES) and (content := (meta.attr("content") or "").strip()):
                found.setdefault(name, []).append(absolute(document, content) if _URL_PROPERTY(name) else content)
    # A tag that two plugins both wrote is one value. Otherwise repeats stay, so that each image keeps its width.
    return collapsed({name: values[:1] if len(set(values)) == 1 else values for name, values in found.items()})
