"""Microdata by the HTML standard, in the shape of JSON-LD.

turbohtml's reader is not used: it ignores `content` outside <meta>, where schema.org's own examples put prices,
and one cycle of `itemref` loses the whole page.
"""

from functools import cached_property
from typing import Any

from turbohtml import Element

from graph_crawler.domain.interfaces.parsing import IDocument
from graph_crawler.extensions.plugins.element_values import absolute, text_of

MAX_DEPTH = 40  # of JSON; MongoDB refuses a document that is nested 100 deep
_MAX_GROWTH = 8  # times the page's size; nested properties and `itemref` repeat what they hold
_STEP_COST = 10  # characters
_URL_ATTRIBUTES = (
    dict.fromkeys(["a", "area", "link"], "href")
    | dict.fromkeys(["audio", "embed", "iframe", "img", "source", "track", "video"], "src")
    | {"object": "data"}
)
_VALUE_ATTRIBUTES = {"data": "value", "input": "value", "meter": "value", "time": "datetime"}


class _TooMuch(Exception):
    pass


def microdata(document: IDocument, errors: list[str]) -> list[dict[str, Any]]:
    scopes = document.tree.select("[itemscope]")
    if not scopes:
        return []
    reader, items = _Reader(document), []
    try:
        for scope in scopes:
            if not reader.is_property(scope):
                items.append(reader.item(scope, ()))
    except _TooMuch:
        errors.append(f"Microdata is cut short: it repeats itself to more than {_MAX_GROWTH} times the page's size")
    if reader.is_too_deep:
        errors.append(f"Microdata is cut short: items are nested more than {MAX_DEPTH // 2} deep")
    return items


def collapsed(properties: dict[str, list[Any]]) -> dict[str, Any]:
    """As in JSON-LD, only a repeated property is a list."""
    return {name: values[0] if len(values) == 1 else values for name, values in properties.items()}


class _Reader:
    def __init__(self, document: IDocument) -> None:
        self.is_too_deep = False
        self._document = document
        self._budget = _MAX_GROWTH * len(document.tree.html) + 100_000
        self._properties: dict[Element | None, list[Element]] = {}
        for element in document.tree.select("[itemprop]"):
            self._properties.setdefault(_owner(element), []).append(element)

    def is_property(self, scope: Element) -> bool:
        """One that says so, but that no item holds or refers to, is taken as an item of its own."""
        if not (scope.attr("itemprop") or "").strip():
            return False
        return _owner(scope) is not None or any(each in self._referred_to for each in (scope, *scope.ancestors))

    def item(self, scope: Element, outer: tuple[Element, ...]) -> dict[str, Any]:
        found: dict[str, list[Any]] = {}
        if types := (scope.attr("itemtype") or "").split():
            found["@type"] = list(types)
        if identifier := scope.attr("itemid"):
            found["@id"] = [absolute(self._document, identifier)]
        self._spend(len(str(found)) + len(scope.attr("itemref") or ""))
        path = (*outer, scope)
        for element in dict.fromkeys([*self._properties.get(scope, ()), *self._borrowed_by(scope)]):
            names = element.attr("itemprop") or ""
            self._spend(len(names))
            for name in dict.fromkeys(names.split()):
                if element.attr("itemscope") is None:
                    found.setdefault(name, []).append(value := self._value(element))
                    self._spend(max(len(value), len(element.html)))
                elif len(path) >= MAX_DEPTH // 2:
                    self.is_too_deep = True
                elif element not in path:
                    found.setdefault(name, []).append(self.item(element, path))
        return collapsed(found)

    def _value(self, element: Element) -> str:
        if (name := _URL_ATTRIBUTES.get(element.tag)) and (href := element.attr(name)) is not None:
            return absolute(self._document, href)
        for name in ("content", _VALUE_ATTRIBUTES.get(element.tag)):
            if name and (value := element.attr(name)) is not None:
                return value.strip()
        return text_of(element)

    def _borrowed_by(self, scope: Element) -> list[Element]:
        borrowed = []
        for root in self._references(scope):
            inner = root.select("[itemprop]")
            self._spend(len(root.html))
            owner = _owner(root)
            borrowed += [root, *(element for element in inner if _owner(element) == owner)]
        return borrowed

    def _references(self, scope: Element) -> list[Element]:
        return [self._by_id[name] for name in (scope.attr("itemref") or "").split() if name in self._by_id]

    @cached_property
    def _by_id(self) -> dict[str | None, Element]:
        return {element.attr("id"): element for element in reversed(self._document.tree.select("[id]"))}

    @cached_property
    def _referred_to(self) -> set[Element]:
        return {
            root for scope in self._document.tree.select("[itemscope][itemref]") for root in self._references(scope)
        }

    def _spend(self, characters: int) -> None:
        self._budget -= characters + _STEP_COST
        if self._budget < 0:
            raise _TooMuch


def _owner(element: Element) -> Element | None:
    return parent.closest("[itemscope]") if isinstance(parent := element.parent, Element) else None
