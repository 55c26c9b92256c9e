from collections.abc import Callable
from typing import Any, ClassVar

from graph_crawler.domain.entities.registries import BaseRegistry
from graph_crawler.domain.errors import ConfigError, describe
from graph_crawler.domain.lazy import load_attribute


class FactoryRegistry(BaseRegistry):
    """A registry that installed packages can add to, by entry point. Those are looked up only on a miss."""

    group: ClassVar[str]

    @classmethod
    def get(cls, name: str) -> Any | None:
        if (factory := super().get(name)) is not None or (entry := cls._entry_points().get(name.lower())) is None:
            return factory
        try:
            return entry.load()
        except Exception as error:
            raise ConfigError(f"the {cls.kind} {name!r} ({entry.value}) cannot be loaded: {describe(error)}") from error

    @classmethod
    def get_all_names(cls) -> list[str]:
        return list(dict.fromkeys([*super().get_all_names(), *cls._entry_points()]))

    @classmethod
    def _entry_points(cls) -> dict[str, Any]:
        from importlib.metadata import entry_points

        return {entry.name.lower(): entry for entry in entry_points(group=cls.group)}


def lazily(reference: str) -> Callable[..., Any]:
    """A factory for one of our own classes, which is imported only if it is used."""
    return lambda *arguments: load_attribute(reference)(*arguments)
