"""Named, replaceable parts. They are read when a crawl is put together, never while it runs."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

from graph_crawler.domain.entities import change_strategies, merge_strategies
from graph_crawler.domain.errors import ConfigError, unknown_name
from graph_crawler.domain.lazy import default


class BaseRegistry:
    """Each subclass has names of its own, starting from its `built_in`. Letter case does not matter."""

    kind: ClassVar[str] = "name"
    built_in: ClassVar[Mapping[str, Any]] = {}
    _registry: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        cls.reset()

    @classmethod
    def register(cls, name: str, item: Any) -> None:
        if not isinstance(name, str) or not name.strip():
            raise ConfigError(f"a {cls.kind} is registered under a name, not under {name!r}")
        cls._registry[name.lower()] = item

    @classmethod
    def unregister(cls, name: str) -> None:
        cls._registry.pop(name.lower(), None)

    @classmethod
    def get(cls, name: str) -> Any | None:
        return cls._registry.get(name.lower())

    @classmethod
    def require(cls, name: str) -> Any:
        """Like `get`, but an unknown name is an error that lists the known ones."""
        if (item := cls.get(name)) is None:
            raise unknown_name(cls.kind, name, cls.get_all_names())
        return item

    @classmethod
    def get_all_names(cls) -> list[str]:
        return list(cls._registry)

    @classmethod
    def is_registered(cls, name: str) -> bool:
        return name.lower() in cls.get_all_names()

    @classmethod
    def clear(cls) -> None:
        cls._registry.clear()

    @classmethod
    def reset(cls) -> None:
        """Back to the built-in names."""
        cls._registry = dict(cls.built_in)


class CrawlModeRegistry(BaseRegistry):
    """A mode is a spider class, or a function without arguments that returns one."""

    kind = "mode"
    built_in: ClassVar = {mode: partial(default, mode) for mode in ("sequential", "multiprocessing", "celery")}


class MergeStrategyRegistry(BaseRegistry):
    """A merge strategy is a function from the left and right Node of one URL to the Node to keep."""

    kind = "merge strategy"
    built_in = merge_strategies.BUILT_IN


class ChangeDetectionStrategyRegistry(BaseRegistry):
    """A change strategy is a function from the old and new Node of one URL to whether it changed."""

    kind = "change strategy"
    built_in = change_strategies.BUILT_IN
