from collections.abc import Awaitable, Callable, Iterable, Iterator
from inspect import isawaitable

from graph_crawler.application.use_cases.crawling.awaiting import call_hook
from graph_crawler.domain.errors import GraphCrawlerError, describe, unknown_name
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext, MiddlewareType, StepResult
from graph_crawler.domain.value_objects.response import Failure, FetchResponse

_Step = tuple[str, Callable[[MiddlewareContext], StepResult]]


class MiddlewareChain:
    """Middleware in order: by `order`, then as added."""

    def __init__(self, middleware: Iterable[BaseMiddleware] = ()) -> None:
        self._middleware: list[BaseMiddleware] = []
        self._before: list[_Step] = []
        self._after: list[_Step] = []
        for each in middleware:
            self.add(each)

    def __iter__(self) -> Iterator[BaseMiddleware]:
        return iter(self._middleware)

    def __len__(self) -> int:
        return len(self._middleware)

    def add(self, middleware: BaseMiddleware) -> None:
        self._middleware = sorted([*self._middleware, middleware], key=lambda each: getattr(each, "order", 50))
        self._before, self._after = [], []
        for each in self._middleware:
            name = getattr(each, "name", type(each).__name__)
            kind = getattr(each, "middleware_type", MiddlewareType.PRE_REQUEST)
            if kind not in tuple(MiddlewareType):
                raise unknown_name(f"middleware_type of {name}", kind, MiddlewareType)
            (self._before if kind == MiddlewareType.PRE_REQUEST else self._after).append((name, each.process))
            if overrides_on_response(each):
                self._after.append((name, each.on_response))

    async def setup(self) -> None:
        for each in self._middleware:
            await call_hook(each, "setup")

    async def teardown(self) -> None:
        for each in reversed(self._middleware):
            await call_hook(each, "teardown")

    async def execute(
        self, context: MiddlewareContext, send: Callable[[MiddlewareContext], Awaitable[FetchResponse]]
    ) -> FetchResponse:
        """One try: the steps before, `send` unless one of them answered, then the steps after."""
        name = None
        try:
            for name, step in self._before:  # noqa: B007  (names the culprit below)
                if (result := step(context)) is not None and result is not context and isawaitable(result):
                    await result
                if context.response is not None:
                    break
            else:
                name = None
                context.response, context.sent = await send(context), True
            for name, step in self._after:  # noqa: B007
                if (result := step(context)) is not None and result is not context and isawaitable(result):
                    await result
                if context.response is None or not isinstance(context.retry_in, int | float | None):
                    raise TypeError("it must leave a response, and a number of seconds or None in retry_in")
        except Exception as error:
            if name is None or isinstance(error, GraphCrawlerError):
                raise
            context.publish(EventType.MIDDLEWARE_FAILED, url=context.url, middleware=name, error=describe(error))
            context.retry_in = None
            context.refuse(f"the middleware {name} raised {describe(error)}", Failure.UNREADABLE)
        assert context.response is not None
        return context.response


def overrides_on_response(middleware: BaseMiddleware) -> bool:
    return getattr(type(middleware), "on_response", None) not in (None, BaseMiddleware.on_response)
