import asyncio
from collections.abc import Awaitable, Callable, Mapping
from inspect import signature
from typing import Any

from graph_crawler.application.use_cases.crawling.middleware_chain import MiddlewareChain
from graph_crawler.domain import urls
from graph_crawler.domain.errors import ConfigError, GraphCrawlerError, describe
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.interfaces.driver import IDriver
from graph_crawler.domain.interfaces.middleware import MiddlewareContext
from graph_crawler.domain.limits import MAX_ATTEMPTS
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.domain.value_objects.host import Hosts
from graph_crawler.domain.value_objects.request import USER_AGENT, Request
from graph_crawler.domain.value_objects.response import Failure, FetchResponse

_VALIDATORS = ("If-None-Match", "If-Modified-Since")  # a driver may drop these and still be right


class Fetcher:
    """Gets one URL's final answer: through the middleware to the driver, as often as middleware asks."""

    def __init__(
        self,
        driver: IDriver,
        chain: MiddlewareChain,
        hosts: Hosts,
        config: CrawlerConfig,
        publish: Publisher,
        read_file: Callable[[str, Request], Awaitable[FetchResponse | None]] | None = None,
    ) -> None:
        """`read_file` answers for a folder's URLs. They skip the middleware: there is no host to be polite to."""
        self._read_file = read_file
        self._driver = driver
        self._fetch = fetch_function(driver)
        self._chain = chain
        self._hosts = hosts
        self._config = config
        self._publish = publish

    async def fetch(
        self, url: str, file_limit: int | None = None, headers: Mapping[str, str] | None = None, **more: Any
    ) -> FetchResponse:
        """With `file_limit`, the URL is no page: that much of its body is read, whatever its type.

        `more` sets further fields of the context.
        """
        config, host = self._config, self._hosts[urls.authority_of(url)]
        data: dict[str, Any] = {}
        for attempt in range(MAX_ATTEMPTS):
            context = MiddlewareContext(
                url=url,
                headers={"User-Agent": config.user_agent, **(headers or {})},
                timeout=config.request_timeout,
                max_body_bytes=file_limit or config.max_body_bytes,
                is_page=file_limit is None,
                attempt=attempt,
                data=data,
                host=host,
                driver=self._driver,
                publish=self._publish,
                fetch_file=self.fetch,
                **more,
            )
            if self._read_file and (file := await self._read_file(url, context)):
                return file
            response = await self._chain.execute(context, self._send)
            if context.retry_in is None:
                break
            self._publish(EventType.REQUEST_RETRIED, url=url, attempt=attempt + 1, delay=context.retry_in)
            await asyncio.sleep(context.retry_in)
        return response

    async def _send(self, context: MiddlewareContext) -> FetchResponse:
        url = context.url
        self._publish(EventType.REQUEST_SENT, url=url, attempt=context.attempt)
        try:
            response = await self._fetch(url, context)
        except GraphCrawlerError:
            raise
        except Exception as error:
            response = FetchResponse(url, error=f"the driver raised {describe(error)}")
        if not isinstance(response, FetchResponse):
            raise ConfigError(f"a driver's fetch() must return a FetchResponse, not a {type(response).__name__}")
        if response.failure:
            self._publish(EventType.REQUEST_FAILED, url=url, error=response.error)
        else:
            self._publish(EventType.RESPONSE_RECEIVED, url=url, status_code=response.status_code)
        return response


def fetch_function(driver: Any) -> Callable[[str, Request], Awaitable[FetchResponse]]:
    """The driver's `fetch`, made to take a request if it takes only a URL."""
    if "request" in signature(driver.fetch).parameters:
        return lambda url, request: driver.fetch(url, request=request)

    async def fetch(url: str, request: Request) -> FetchResponse:
        sent_anyway = {("User-Agent", USER_AGENT), *((name, request.headers.get(name)) for name in _VALIDATORS)}
        lost = [f"the {name} header" for name, _ in request.headers.items() - sent_anyway]
        if lost or request.proxy:
            raise ConfigError(
                f"the driver {type(driver).__name__} cannot send {min(lost, default='through a proxy')}: "
                "drop that option, or give its fetch() a `request` parameter"
            )
        try:
            async with asyncio.timeout(request.timeout):
                response: FetchResponse = await driver.fetch(url)
        except TimeoutError:
            return FetchResponse(url, error=f"no answer within {request.timeout:g} s", failure=Failure.TIMEOUT)
        if request.is_page and len(getattr(response, "markup", "")) > request.max_body_bytes:
            return FetchResponse(url, error=request.too_large, failure=Failure.UNREADABLE)
        return response

    return fetch
