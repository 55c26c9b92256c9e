"""The OpenAPI description of bodies, from the types that the library already has."""

from dataclasses import fields
from typing import Annotated, Any, Literal

import msgspec

from graph_crawler.application.services.hosting.requests import DRIVERS, MOST, OPEN_OPTIONS, SECRETS
from graph_crawler.domain.built_in import BUILT_IN_PLUGINS
from graph_crawler.domain.dto.service_dto import ErrorBody
from graph_crawler.domain.value_objects.config import CrawlerConfig

COMPONENTS: dict[str, Any] = {}

_REFUSALS = {
    401: "The token is missing or wrong",
    404: "No such crawl or page",
    409: "Not possible in the crawl's present state",
    413: "The body is too large",
    422: "A parameter or option cannot be used",
}


class Rule(msgspec.Struct, forbid_unknown_fields=True):
    """What to do with URLs in which a regular expression is found."""

    pattern: str
    should_scan: bool | None = None
    should_follow_links: bool | None = None
    create_edge: bool | None = None
    priority: int = 0


# Where an option's default does not show its type.
_TYPES: dict[str, Any] = {
    "timeout": float | None,
    "base_url": str | None,
    "allowed_domains": list[str],
    "url_rules": list[Rule],
    "driver": Literal[DRIVERS],
    "plugins": list[Literal[BUILT_IN_PLUGINS] | dict[str, Any]],  # type: ignore[valid-type]
    "headers": dict[str, str] | None,
    "cookies": dict[str, str] | None,
    "auth": tuple[str, str] | None,
}


def _options(names: tuple[str, ...]) -> list[tuple[str, Any, Any]]:
    described = []
    for option in fields(CrawlerConfig):
        if option.name in names:
            about = option.metadata["about"] + (f" (at most {MOST[option.name]:,})" if option.name in MOST else "")
            kind = Annotated[_TYPES.get(option.name, type(option.default)), msgspec.Meta(description=about)]  # type: ignore[valid-type]
            described.append((option.name, kind, option.default))
    return described


_URL = Annotated[str | list[str], msgspec.Meta(description="where to start", examples=["https://example.com/"])]
CrawlRequest = msgspec.defstruct("CrawlRequest", [("url", _URL), *_options(OPEN_OPTIONS)], forbid_unknown_fields=True)
Credentials = msgspec.defstruct("Credentials", [("url", _URL, ""), *_options(SECRETS)], forbid_unknown_fields=True)


def _content(kind: Any) -> dict[str, Any]:
    (schema,), components = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
    COMPONENTS.update(components)
    return {"application/json": {"schema": schema}}


def gives(kind: Any, *refusals: int, status: int = 200, takes: Any = None) -> dict[str, Any]:
    """A route's settings. `kind` is the type of its JSON, or a media type, or None."""
    content = kind and ({kind: {}} if isinstance(kind, str) else _content(kind))
    responses = {
        code: {"description": _REFUSALS[code], "content": _content(ErrorBody)} for code in (401, 422, *refusals)
    }
    body = takes and {"requestBody": {"required": takes is CrawlRequest, "content": _content(takes)}}
    return {
        "status_code": status,
        "responses": responses | {status: {"content": content} if content else {}},
        "openapi_extra": body,
    }
