from typing import Protocol, runtime_checkable

from graph_crawler.domain.value_objects.response import FetchResponse


@runtime_checkable
class IDriver(Protocol):
    """Does one request at a time, follows no redirect, and reports a failure in the response.

    A driver whose `fetch` also takes `request: Request | None = None` is given headers, a proxy and limits.
    """

    async def fetch(self, url: str) -> FetchResponse: ...

    async def fetch_many(self, urls: list[str]) -> list[FetchResponse]: ...

    async def close(self) -> None: ...
