"""Every error that the library raises on purpose. Each message names a cause and a remedy."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from graph_crawler.domain.lazy import default

if TYPE_CHECKING:
    from graph_crawler.domain.entities.graph import Graph


class GraphCrawlerError(Exception):
    """The root of the tree."""


class ConfigError(GraphCrawlerError, ValueError):
    """A target, option or name that cannot be used."""


class MissingExtra(ConfigError):
    """A feature whose optional libraries are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(f"{feature} needs an extra: run pip install '.[{extra}]' in the project's folder")


class UnknownPage(ConfigError):
    """A question names a URL that the crawl never met."""


class StartFailed(GraphCrawlerError):
    """No start URL gave a page. `graph` holds what was learnt."""

    def __init__(self, message: str, graph: Graph) -> None:
        super().__init__(message)
        self.graph = graph

    def __reduce__(self) -> tuple[type[StartFailed], tuple[str, Graph]]:
        return type(self), (str(self), self.graph)


class StorageError(GraphCrawlerError):
    """A crawl could not be saved or loaded."""


class WorkersUnavailable(GraphCrawlerError):
    """A distributed crawl has no broker, or no worker that can serve it."""


class PageRejected(GraphCrawlerError):
    """One page is past a limit or unreadable. In a crawl it fails that page alone."""


class ServiceError(GraphCrawlerError):
    """A service cannot be reached, or cannot do what it was asked."""


class AccessDenied(ServiceError):
    """The token is missing or wrong."""


class UnknownCrawl(ServiceError):
    """The service has no crawl with that id."""


class WrongState(ServiceError):
    """That cannot be done with the crawl now."""


def error_named(name: str, message: str) -> GraphCrawlerError:
    """An error as another process raised it. A StartFailed's graph stays there, so its own is empty."""
    kind = globals().get(name)
    if not (isinstance(kind, type) and issubclass(kind, GraphCrawlerError)):
        return ServiceError(message)
    return StartFailed(message, default("graph_class")()) if kind is StartFailed else kind.__new__(kind, message)


def unknown_name(kind: str, name: object, known: Iterable[str]) -> ConfigError:
    return ConfigError(f"unknown {kind} {name!r}: choose from {', '.join(sorted(known))}")


def describe(error: BaseException) -> str:
    """One line for an exception from someone else's code."""
    return f"{type(error).__name__}: {' '.join(str(error).split())}".removesuffix(": ")[:500]
