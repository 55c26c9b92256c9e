from base64 import b64encode
from collections.abc import Mapping

from graph_crawler.domain import urls
from graph_crawler.domain.interfaces.middleware import BaseMiddleware, MiddlewareContext

Login = tuple[str, str]


class CredentialsMiddleware(BaseMiddleware):
    """Sends the user's headers, cookies and login to the origins that they typed, and nowhere else."""

    order = 10

    def __init__(
        self, logins: Mapping[str, Login | None], headers: Mapping[str, str], cookies: Mapping[str, str]
    ) -> None:
        """`logins` has a key for each typed origin."""
        cookies = dict(cookies)
        for name in [name for name in headers if name.lower() == "cookie"]:
            pairs = (pair.strip().partition("=") for pair in headers[name].split(";") if pair.strip())
            cookies = {key: value for key, _, value in pairs} | cookies
        plain = {name: value for name, value in headers.items() if name.lower() != "cookie"}
        self._origins: dict[str, tuple[dict[str, str], dict[str, str]]] = {}
        for origin, login in logins.items():
            basic = {"Authorization": "Basic " + b64encode(":".join(login).encode()).decode()} if login else {}
            sent = (basic | plain, dict(cookies))
            self._origins = dict.fromkeys(urls.with_https_upgrade(origin), sent) | self._origins | {origin: sent}

    def process(self, context: MiddlewareContext) -> None:
        headers, cookies = self._origins.get(urls.origin_of(context.url), ({}, {}))
        context.headers.update(headers)
        if cookies:
            context.headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())

    def on_response(self, context: MiddlewareContext) -> None:
        """A cookie that the server renews is the driver's to send from then on."""
        if context.response and (changes := context.response.headers.get("set-cookie")):
            _, cookies = self._origins.get(urls.origin_of(context.url), ({}, {}))
            for change in changes.split("\n"):
                cookies.pop(change.partition("=")[0].strip(), None)
