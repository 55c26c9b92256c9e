"""Who may call, with how much, and how a refusal reads."""

import secrets
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

import msgspec
from fastapi import Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.exceptions import HTTPException

from graph_crawler.domain import errors
from graph_crawler.domain.dto.service_dto import ErrorBody

MOST_BODY_BYTES = 1024 * 1024
SAFE_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}

_STATUSES = {
    errors.AccessDenied: 401,
    errors.UnknownCrawl: 404,
    errors.UnknownPage: 404,
    errors.WrongState: 409,
    errors.ConfigError: 422,
}
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def is_token(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())


def requiring(token: str) -> Callable[..., Awaitable[None]]:
    """It goes in a header and never a cookie, so no other website can make a browser send it."""

    async def check(bearer: Bearer) -> None:
        if not (bearer and is_token(bearer.credentials, token)):
            raise errors.AccessDenied("the token is missing or wrong: the server prints it when it starts")

    return check


async def refuse_unknown_parameters(request: Request) -> None:
    """A misspelt filter would otherwise give every row."""
    known = [parameter.name for parameter in request.scope["route"].dependant.query_params]
    for name in request.query_params.keys() - known:
        raise errors.unknown_name("parameter", name[:80], known or ["none"])


async def read_body(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BODY_BYTES:
            raise HTTPException(413, f"a request may have at most {MOST_BODY_BYTES:,} bytes")
    try:
        return msgspec.json.decode(body or b"{}", type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise errors.ConfigError(f"the body must be a JSON object: {error}") from None


def reply(value: object, status: int = 200) -> Response:
    """Bytes are JSON already."""
    return Response(
        value if isinstance(value, bytes) else msgspec.json.encode(value), status, SAFE_HEADERS, "application/json"
    )


async def refusal(request: Request, error: Exception) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, errors.AccessDenied) else {}
    if isinstance(error, RequestValidationError):  # its own form repeats what was sent
        status, name, message = (
            422,
            "ConfigError",
            "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()),
        )
    elif isinstance(error, HTTPException):
        status, name, message, headers = error.status_code, "ConfigError", error.detail, dict(error.headers or {})
    else:
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 500)
        name, message = type(error).__name__, str(error)
    response = reply(ErrorBody(name, message), status)
    response.headers.update(headers)
    return response
