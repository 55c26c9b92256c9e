"""A login saved by a browser: a Netscape cookies.txt, or Playwright's storage state."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects.cookie import Cookie
from graph_crawler.infrastructure.text_file import read_text

_NEITHER = "is neither a Netscape cookies.txt nor a Playwright storage state"


class SavedLogin(NamedTuple):
    cookies: list[Cookie]
    local_storage: dict[str, dict[str, str]]  # by origin


def read_cookie_file(path: str | os.PathLike[str]) -> SavedLogin:
    """Its errors never quote the file."""
    text = read_text(path)
    is_json = text.lstrip().startswith(("{", "["))
    login = _storage_state(text, path) if is_json else SavedLogin(_netscape_cookies(text, path), {})
    for number, cookie in enumerate(login.cookies, 1):
        if not (cookie.name + cookie.value).isprintable():
            raise ConfigError(f"cookie {number} of {path} holds a tab or control character: save the file again")
    return login


def _storage_state(text: str, path: str | os.PathLike[str]) -> SavedLogin:
    try:
        state = json.loads(text)
        cookies, origins = (state, []) if isinstance(state, list) else (state["cookies"], state.get("origins", []))
        stored = {each["origin"]: {item["name"]: item["value"] for item in each["localStorage"]} for each in origins}
        return SavedLogin(list(map(from_browser, cookies)), stored)
    except json.JSONDecodeError as error:
        cause = f"its JSON breaks at line {error.lineno}, column {error.colno}"
    except KeyError as error:
        cause = f"the key {error} is missing"
    except (ValueError, TypeError, AttributeError, OverflowError):
        cause = "a name, value or domain is not text, or an expiry is not a number"
    raise ConfigError(f"{path} {_NEITHER}: {cause}")


def from_browser(cookie: Mapping[str, Any]) -> Cookie:
    domain, expires = cookie["domain"].strip().lower(), cookie.get("expires") or cookie.get("expirationDate") or 0
    scope = domain.lstrip("."), domain.startswith("."), cookie.get("path") or "/", bool(cookie.get("secure"))
    return Cookie(
        cookie["name"].strip(), cookie["value"].strip(), *scope, max(int(expires), 0), bool(cookie.get("httpOnly"))
    )


def _netscape_cookies(text: str, path: str | os.PathLike[str]) -> list[Cookie]:
    cookies = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and (not line.startswith("#") or line.startswith("#HttpOnly_")):
            try:  # an editor may have made spaces of the tabs
                cookies.append(Cookie.from_line(line if "\t" in line else re.sub(" +", "\t", line, count=6)))
            except (ValueError, OverflowError):
                raise ConfigError(f"{path} {_NEITHER}: line {number} does not have a cookie's seven fields") from None
    return cookies
