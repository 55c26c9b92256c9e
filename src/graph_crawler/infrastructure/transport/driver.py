import asyncio
from abc import ABC, abstractmethod
from typing import ClassVar, Self

from graph_crawler.domain.value_objects.response import FetchResponse


class BaseDriver(ABC):
    """All of IDriver but `fetch`."""

    concurrency: ClassVar[int] = 32  # requests at once, unless the crawl's options say otherwise

    @abstractmethod
    async def fetch(self, url: str) -> FetchResponse: ...

    async def fetch_many(self, urls: list[str]) -> list[FetchResponse]:
        slots = asyncio.Semaphore(self.concurrency)

        async def fetch(url: str) -> FetchResponse:
            async with slots:
                return await self.fetch(url)

        return await asyncio.gather(*map(fetch, urls))

    async def close(self) -> None:
        return None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
