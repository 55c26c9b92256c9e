"""A field's selector: CSS or XPath, then what to take of a match, then `::all` for every match."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import turbohtml
from turbohtml import Element, Node

from graph_crawler.domain.interfaces.parsing import IDocument
from graph_crawler.extensions.plugins.element_values import absolute, text_of

_ENDING = re.compile(r"""::(?:(text|html|all)|(attr|url)\( ?["']?([^\s"'()]+)["']? ?\))\Z""")
# No CSS begins with a slash, a bracket, a function or an axis.
_XPATH = re.compile(r"\.{0,2}/|\(|[\w-]+\(|(?:descendant|child)(?:-or-self)?::")
_LITERAL = re.compile(r""""[^"]*"|'[^']*'""")
_CALL = re.compile(r"(?<![\w:-])(?!(?:and|or|div|mod)\b(?!-))[a-zA-Z][\w-]*+(?::[\w-]++)?\s*\(|\$")
_ENDINGS = "a selector may end with one of ::text, ::html, ::attr(NAME) and ::url(NAME), and with ::all"


@dataclass(frozen=True)
class FieldSelector:
    query: str
    is_xpath: bool
    take: str
    attribute: str
    is_all: bool

    def read(self, document: IDocument) -> Any:
        """The first match's value or None, or a list of them all. An element that lacks the attribute is no match."""
        found = document.tree.xpath(self.query) if self.is_xpath else document.tree.select(self.query)
        matches = found if isinstance(found, list) else [found]
        values = (value for match in matches if (value := self._value(match, document)) is not None)
        return list(values) if self.is_all else next(values, None)

    def _value(self, match: Node | str | float, document: IDocument) -> str | float | None:
        if isinstance(match, str):
            return " ".join(match.split()) or None
        if isinstance(match, float):
            return (
                None if not math.isfinite(match) else int(match) if match.is_integer() and abs(match) < 2**53 else match
            )
        if not isinstance(match, Node):
            return match
        if not self.attribute:
            return match.html if self.take == "html" else text_of(match)
        value = match.attr(self.attribute) if isinstance(match, Element) else None
        return absolute(document, value) if value and self.take == "url" else value


@lru_cache(maxsize=1024)
def field_selector(text: str) -> FieldSelector:
    """Raises ValueError for one that could not be used."""
    query, take, attribute, is_all = text.strip(), "", "", False
    while ending := _ENDING.search(query):
        query = query[: ending.start()].rstrip()
        if ending[1] == "all":
            is_all = True
        elif take:
            raise ValueError(_ENDINGS)
        else:
            take, attribute = ending[1] or ending[2], ending[3] or ""
    is_xpath = bool(_XPATH.match(query))
    if is_xpath:
        _check_xpath(query)
        if take not in ("", "text") and re.search(r"/(?:@[\w:*-]+|text\(\))\Z", query):
            raise ValueError(f"::{take} needs a path to an element")
    elif "::" in _LITERAL.sub("", query):
        raise ValueError(_ENDINGS)
    else:
        turbohtml.parse("").select(query)
    return FieldSelector(query, is_xpath, take, attribute, is_all)


def _check_xpath(query: str) -> None:
    """A wrong call in a predicate shows only where the path matches, so each is also tried on its own."""
    page = turbohtml.parse("")
    try:
        for expression in (query, *(f"/*[{call}]" for call in _calls(query))):
            page.xpath(expression)
    except (TypeError, NotImplementedError, re.error) as error:
        raise ValueError(str(error)) from None


def _calls(query: str) -> Iterator[str]:
    bare = _LITERAL.sub(lambda literal: " " * len(literal[0]), query)
    for call in _CALL.finditer(bare):
        if call[0] == "$":
            raise ValueError("it has a variable")
        depth = 0
        for end in range(call.end() - 1, len(bare)):
            depth += {"(": 1, ")": -1}.get(bare[end], 0)
            if depth == 0:
                yield query[call.start() : end + 1]
                break
