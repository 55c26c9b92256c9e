"""What HTTP lets a private cache keep, and for how long (RFC 9111)."""

import re
from collections.abc import Mapping

from graph_crawler.domain.value_objects.content_type import ContentType
from graph_crawler.domain.value_objects.response import FetchResponse
from graph_crawler.extensions.middleware.http_dates import parse_http_date

_STORED_STATUSES = frozenset({200, 203, 204, 301, 302, 307, 308, 404, 410})
_LASTING_STATUSES = _STORED_STATUSES - {302, 307}  # section 4.2.2: these need no word from the server


def directives(header: str | None) -> dict[str, str]:
    return dict(re.findall(r'([\w-]+)(?:\s*=\s*"?(\d*))?', (header or "").lower()))


def may_store(response: FetchResponse) -> bool:
    """One that sets a cookie is not kept: replayed, it would leave the jar without that cookie."""
    headers = response.headers
    return (
        response.failure is None
        and response.warning is None
        and response.rendered_from is None
        and response.status_code in _STORED_STATUSES
        and "no-store" not in directives(headers.get("cache-control"))
        and "*" not in headers.get("vary", "")
        and "set-cookie" not in headers
        and (bool(response.markup) or not response.ok or response.content_type is not ContentType.UNKNOWN)
    )


def fresh_until(response: FetchResponse, now: float, default_ttl: float) -> float:
    headers = response.headers
    control = directives(headers.get("cache-control"))
    if "no-cache" in control or (not control and "no-cache" in headers.get("pragma", "")):
        return 0.0
    date = parse_http_date(headers.get("date")) or now
    if "max-age" in control:
        lifetime = float(control["max-age"] or 0)
    elif "expires" in headers:
        lifetime = (parse_http_date(headers["expires"]) or 0) - date
    else:
        lifetime = default_ttl if response.status_code in _LASTING_STATUSES else 0.0
    age = headers.get("age", "")
    return now + lifetime - max(float(age) if age.isdecimal() else 0.0, now - date - 1, 0.0)


def validators(headers: Mapping[str, str]) -> dict[str, str]:
    pairs = (("If-None-Match", headers.get("etag")), ("If-Modified-Since", headers.get("last-modified")))
    return {name: value for name, value in pairs if value}
