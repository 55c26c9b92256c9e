"""The user's classes and functions, named for workers. Only names and plain attributes travel, never code."""

from collections.abc import Iterable
from importlib import import_module
from types import FunctionType
from typing import Any

from graph_crawler.domain.dto.values import from_json, to_json
from graph_crawler.domain.errors import ConfigError, StorageError
from graph_crawler.infrastructure.messaging.messages import Part

_BUILT_IN = ("graph_crawler.extensions.plugins.", "graph_crawler.infrastructure.adapters.tree_parsers:")
_DEFAULT_HASH = "graph_crawler.domain.entities.change_strategies:DefaultHashStrategy"


def name_of(code: type | FunctionType) -> str:
    return f"{code.__module__}:{code.__qualname__}"


def to_part(value: Any) -> Part | None:
    if value is None:
        return None
    is_code = isinstance(value, type | FunctionType)
    name = name_of(value if is_code else type(value))
    if name.startswith("__main__:") or "<" in name:
        raise ConfigError(f"workers cannot import {name}: define it at the top of a module that they have installed")
    try:
        return Part(name, None if is_code else to_json(getattr(value, "__dict__", {}), name))
    except StorageError as error:
        cause = str(error).partition(", which")[0]
        raise ConfigError(f"{cause}, which cannot be sent to workers: make it in setup(), not in __init__") from None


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
        vars(instance).update(from_json(part.state))
        return instance


def _built_in(name: str) -> Any:
    module, _, attribute = name.partition(":")
    if not name.startswith(_BUILT_IN) and name != _DEFAULT_HASH:
        return None
    code = getattr(import_module(module), attribute, None)
    return code if isinstance(code, type) and name_of(code) == name else None
