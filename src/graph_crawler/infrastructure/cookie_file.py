"""A login saved by a browser: a Netscape cookies.txt, or Playwright's storage state."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects.cookie import Cookie
from graph_crawler.infrastructure.config_file import read_text

_NEITHER = "is neither a Netscape cookies.txt nor a Playwright storage state"


class SavedLogin(NamedTuple):
    cookies: list[Cookie]
    local_storage: dict[str, dict[str, str]]  # by origin


def read_cookie_file(path: str | os.PathLike[str]) -> SavedLogin:
    """Its errors never quote the file."""
    text = read_text(path)
    if not text.lstrip().startswith(("{", "[")):
        return SavedLogin(_netscape_cookies(text, path), {})
    try:
        state = json.loads(text)
        cookies, origins = (state, []) if isinstance(state, list) else (state["cookies"], state.get("origins", []))
        stored = {each["origin"]: {item["name"]: item["value"] for item in each["localStorage"]} for each in origins}
        return SavedLogin(list(map(from_browser, cookies)), stored)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise ConfigError(f"{path} {_NEITHER}") from None


def from_browser(cookie: Mapping[str, Any]) -> Cookie:
    domain, expires = cookie["domain"].lower(), cookie.get("expires") or cookie.get("expirationDate") or 0
    scope = domain.lstrip("."), domain.startswith("."), cookie.get("path") or "/", bool(cookie.get("secure"))
    return Cookie(str(cookie["name"]), str(cookie["value"]), *scope, max(int(expires), 0), bool(cookie.get("httpOnly")))


def _netscape_cookies(text: str, path: str | os.PathLike[str]) -> list[Cookie]:
    cookies = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and (not line.startswith("#") or line.startswith("#HttpOnly_")):
            try:  # an editor may have made spaces of the tabs
                cookies.append(Cookie.from_line(line if "\t" in line else re.sub(" +", "\t", line, count=6)))
            except (ValueError, OverflowError):
                raise ConfigError(f"{path} {_NEITHER}: line {number} does not have a cookie's seven fields") from None
    return cookies
