"""The contract for code that runs around each request."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar, TypeAlias

from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.value_objects.host import Host
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.domain.value_objects.response import Failure, FetchResponse


class MiddlewareType(StrEnum):
    PRE_REQUEST = "pre_request"
    POST_REQUEST = "post_request"


@dataclass(slots=True, kw_only=True)
class MiddlewareContext(Request):
    """One try at one URL. Set `response` before the request to answer it, or `retry_in` after it to repeat it."""

    url: str
    response: FetchResponse | None = None
    attempt: int = 0
    retry_in: float | None = None
    sent: bool = False  # whether the response came from the driver
    data: dict[str, Any] = field(default_factory=dict)  # for middleware's own use; it outlives retries
    host: Host = field(default_factory=Host)
    is_for_policy: bool = False  # robots.txt itself, or a probe: robots.txt has no say in it
    driver: object = None
    job: Any = None  # the node that the request is for, if any
    publish: Publisher = field(default_factory=Publisher)
    fetch_file: Callable[..., Awaitable[FetchResponse]] | None = None  # `Fetcher.fetch`, for a request of its own

    def refuse(self, reason: str, failure: Failure = Failure.REFUSED) -> MiddlewareContext:
        """Do not send this request. By default the node becomes `excluded`, with this reason."""
        self.response = FetchResponse(self.url, error=reason, failure=failure)
        return self


StepResult: TypeAlias = MiddlewareContext | Awaitable[MiddlewareContext | None] | None


class BaseMiddleware(ABC):
    """`process` runs before or after each request, as `middleware_type` says. Any method may be async."""

    order: ClassVar[int] = 50  # lower runs first

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def middleware_type(self) -> MiddlewareType:
        return MiddlewareType.PRE_REQUEST

    @abstractmethod
    def process(self, context: MiddlewareContext) -> StepResult: ...

    def on_response(self, context: MiddlewareContext) -> StepResult:
        """Lets PRE_REQUEST middleware see the answer too."""
        return None

    def setup(self) -> Awaitable[None] | None:
        """Runs before each crawl."""
        return None

    def teardown(self) -> Awaitable[None] | None:
        """Runs after each crawl, however it ended."""
        return None
