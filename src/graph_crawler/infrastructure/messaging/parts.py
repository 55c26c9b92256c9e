"""The user's classes and functions, named for workers. Only names and plain attributes travel, never code."""

import copyreg
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from importlib import import_module
from types import FunctionType
from typing import Any

from graph_crawler.domain.dto.values import from_json, to_json
from graph_crawler.domain.errors import ConfigError
from graph_crawler.infrastructure.messaging.messages import Part

_BUILT_IN = ("graph_crawler.extensions.plugins.", "graph_crawler.infrastructure.adapters.tree_parsers:")
_SENDABLE = (str, bytes, int, float, bool, type(None), date, datetime, Decimal)
_DEFAULT_HASH = "graph_crawler.domain.entities.change_strategies:DefaultHashStrategy"


def name_of(code: type | FunctionType) -> str:
    return f"{code.__module__}:{code.__qualname__}"


def to_part(value: Any) -> Part | None:
    if value is None:
        return None
    is_code = isinstance(value, type | FunctionType)
    name = _importable_name(value if is_code else type(value))
    if is_code:
        return Part(name)
    slots = {slot: getattr(value, slot) for slot in copyreg._slotnames(type(value)) if hasattr(value, slot)}  # type: ignore[attr-defined]
    state = getattr(value, "__dict__", {}) | slots
    functions = {key: _importable_name(state.pop(key)) for key in list(state) if isinstance(state[key], FunctionType)}
    for attribute, held in state.items():
        if (kind := _unsendable_type(held)) is not None:
            raise ConfigError(
                f"{name}.{attribute} holds a {kind.__name__}, which cannot be sent to workers: make it in setup()"
            )
    return Part(name, to_json(state, name), functions)


def _importable_name(code: type | FunctionType) -> str:
    name = name_of(code)
    if name.startswith("__main__:") or "<" in name:
        raise ConfigError(f"workers cannot import {name}: define it at the top of a module that they have installed")
    return name


def _unsendable_type(value: Any) -> type | None:
    """The first type in it that would not arrive as itself."""
    if type(value) in (dict, list, tuple, set, frozenset):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return next(filter(None, map(_unsendable_type, items)), None)
    return None if type(value) in _SENDABLE else type(value)


class Allowed:
    """What a worker's operator lets it run, beside the built-in plugins and parsers."""

    def __init__(self, code: Iterable[type | FunctionType]) -> None:
        self._code = {name_of(each): each for each in code}

    def build(self, part: Part | None) -> Any:
        if part is None:
            return None
        code: Any = self._code.get(part.name) or _built_in(part.name)
        if code is None:
            raise ConfigError(
                f"it does not allow {part.name}: install that there, and start it with --allow {part.name}"
            )
        if part.state is None:
            return code
        instance = code.__new__(code)
        functions = {attribute: self.build(Part(name)) for attribute, name in part.functions.items()}
        for attribute, value in (from_json(part.state) | functions).items():
            object.__setattr__(instance, attribute, value)
        return instance


def _built_in(name: str) -> Any:
    module, _, attribute = name.partition(":")
    if not name.startswith(_BUILT_IN) and name != _DEFAULT_HASH:
        return None
    code = getattr(import_module(module), attribute, None)
    return code if isinstance(code, type) and name_of(code) == name else None
