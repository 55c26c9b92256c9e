from base64 import b64encode
from collections.abc import Mapping, Sequence
from time import time

from graph_crawler.domain import urls
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext
from graph_crawler.domain.value_objects.cookie import Cookie, cookies_in

Login = tuple[str, str]


class CredentialsMiddleware(BaseMiddleware):
    """Sends the user's headers, cookies and login to the origins that they typed, and nowhere else."""

    order = 10

    def __init__(
        self,
        logins: Mapping[str, Login | None],
        headers: Mapping[str, str],
        cookies: Sequence[Cookie],
        local_storage: Mapping[str, dict[str, str]],
    ) -> None:
        """`logins` has a key for each typed origin."""
        in_headers = [cookie for name in headers if name.lower() == "cookie" for cookie in cookies_in(headers[name])]
        plain = {name: value for name, value in headers.items() if name.lower() != "cookie"}
        self._local_storage = local_storage
        self._may_be_replaced = False
        self._origins: dict[str, tuple[dict[str, str], list[Cookie]]] = {}
        for origin, login in logins.items():
            basic = {"Authorization": "Basic " + b64encode(":".join(login).encode()).decode()} if login else {}
            sent = (basic | plain, [*in_headers, *(cookie for cookie in cookies if cookie.is_for_host(origin + "/"))])
            self._origins = dict.fromkeys(urls.with_https_upgrade(origin), sent) | self._origins | {origin: sent}

    def process(self, context: MiddlewareContext) -> None:
        origin = urls.origin_of(context.url)
        if origin in self._origins:
            headers, cookies = self._origins[origin]
            context.headers.update(headers)
            context.local_storage = self._local_storage.get(origin)
            replaced = self._replaced(context)
            sent = [cookie for cookie in cookies if cookie.is_for(context.url, time()) and cookie.name not in replaced]
            if sent:
                context.headers["Cookie"] = "; ".join(f"{cookie.name}={cookie.value}" for cookie in sent)

    def on_response(self, context: MiddlewareContext) -> None:
        if context.response and (changes := context.response.headers.get("set-cookie")):
            _, cookies = self._origins.get(urls.origin_of(context.url), ({}, []))
            self._may_be_replaced |= any(f"{cookie.name}=" in changes for cookie in cookies)

    def _replaced(self, context: MiddlewareContext) -> set[str]:
        """The names under which the driver will send this URL a cookie that the server set."""
        if not self._may_be_replaced or not callable(jar := getattr(context.driver, "cookies", None)):
            return set()
        return {cookie.name for cookie in map(Cookie.from_line, jar()) if cookie.is_for(context.url, time())}
