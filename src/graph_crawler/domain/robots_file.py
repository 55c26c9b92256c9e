from collections.abc import Awaitable, Callable

from graph_crawler.domain import urls
from graph_crawler.domain.limits import MAX_ROBOTS_BYTES
from graph_crawler.domain.value_objects.response import FetchResponse

_MAX_HOPS = 5  # RFC 9309, section 2.3.1.2


async def download_robots(url: str, fetch: Callable[..., Awaitable[FetchResponse]]) -> tuple[FetchResponse, str]:
    """The last answer, and its URL. One that still redirects counts as no file."""
    for _ in range(_MAX_HOPS):
        response = await fetch(url, MAX_ROBOTS_BYTES + 1, is_for_policy=True)
        if not (target := response.location and urls.resolve(url, response.location)):
            return response, url
        url = target
    return await fetch(url, MAX_ROBOTS_BYTES + 1, is_for_policy=True), url
