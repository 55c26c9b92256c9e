from collections.abc import Callable
from inspect import Parameter, signature
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class KeywordFactory(Generic[T]):
    """Calls a user's node or edge factory with just those keywords that it takes."""

    def __init__(self, factory: Callable[..., T]) -> None:
        self.factory = factory
        parameters = signature(factory).parameters
        takes_any = isinstance(factory, type) or any(p.kind is Parameter.VAR_KEYWORD for p in parameters.values())
        self._names = None if takes_any else set(parameters)

    def __call__(self, **keywords: Any) -> T:
        names = self._names
        return self.factory(**{name: value for name, value in keywords.items() if names is None or name in names})
