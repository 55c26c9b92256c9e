from contextvars import ContextVar
from typing import Self

from graph_crawler.application.context.dependency_registry import DependencyRegistry
from graph_crawler.domain.entities.merge_strategies import MergeFunction
from graph_crawler.domain.entities.registries import MergeStrategyRegistry

_entered: ContextVar[tuple[MergeFunction, ...]] = ContextVar("merge_strategies", default=())


class MergeContext:
    """Within `with MergeContext("newest"):`, graph operators use that strategy, in this thread or task alone."""

    def __init__(self, strategy: str | MergeFunction = "last", custom: MergeFunction | None = None) -> None:
        self._merge = custom or (MergeStrategyRegistry.require(strategy) if isinstance(strategy, str) else strategy)

    def __enter__(self) -> Self:
        _entered.set((*_entered.get(), self._merge))
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.set(_entered.get()[:-1])


def current_merge_strategy(of_graph: str | None) -> str | MergeFunction:
    entered = _entered.get()
    return entered[-1] if entered else of_graph or DependencyRegistry.get_default_merge_strategy()
