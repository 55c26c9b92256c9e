"""HTTP/1.1 and HTTP/2 over libcurl."""

import asyncio
import os
import ssl
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar

import pycurl

from graph_crawler.domain import urls
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects import option_checks as check
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.domain.value_objects.response import Failure, FetchResponse
from graph_crawler.domain.value_objects.settings import checked, settings
from graph_crawler.infrastructure.transport.driver import BaseDriver
from graph_crawler.infrastructure.transport.proxies import ProxyVariables
from graph_crawler.infrastructure.transport.pump import Pump
from graph_crawler.infrastructure.transport.transfer import Transfer

_CHECKS = {
    "proxy": check.optional(check.header_value),
    "max_connections": check.whole(1, 100_000),
    "connect_timeout": check.optional(check.seconds()),
}


class HTTPDriver(BaseDriver):
    """Keeps connections and cookies until it is closed. docs/crawling.md lists its settings."""

    defaults: ClassVar[dict[str, Any]] = {
        "verify": True,
        "proxy": None,
        "max_connections": 128,
        "connect_timeout": None,
    }

    def __init__(self, config: Mapping[str, Any] | None = None, **more: Any) -> None:
        self.config = checked(settings("driver", self.defaults, config, more), _CHECKS)
        verify = self.config["verify"]
        if not isinstance(verify, bool) and not (isinstance(verify, str | os.PathLike) and Path(verify).is_file()):
            raise ConfigError(f"verify must be True, False or a file of CA certificates, not {verify!r}")
        self._session: _Session | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_session": None}

    async def fetch(self, url: str, request: Request | None = None) -> FetchResponse:
        if request is None:
            request, given = Request(), url
            if not (url := urls.normalize(given) or ""):
                return FetchResponse(given, error="it is not an http(s) URL", failure=Failure.UNREADABLE)
        session = self._open_session()
        transfer = session.idle.pop() if session.idle else session.new_transfer()
        proxy = request.proxy or self.config["proxy"] or session.proxy_variables.proxy_for(url)
        response = await transfer.perform(session.pump, url, request, proxy)
        session.idle.append(transfer)
        return response

    def cookies(self) -> list[str]:
        """The cookies that servers have set, as lines of a Netscape cookie file."""
        return self._session.transfers[0].cookies() if self._session else []

    def add_cookies(self, lines: Iterable[str]) -> None:
        self._open_session().transfers[0].add_cookies(lines)

    def _open_session(self) -> "_Session":
        if self._session is None or self._session.loop is not asyncio.get_running_loop():
            self._session = _Session(self.config)
        return self._session

    async def close(self) -> None:
        session, self._session = self._session, None
        if session and session.loop is asyncio.get_running_loop():
            await session.pump.close()
            for transfer in session.transfers:
                transfer.close()


class _Session:
    """All that is bound to one event loop."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.loop = asyncio.get_running_loop()
        self.pump = Pump(config["max_connections"])
        self.proxy_variables = ProxyVariables()
        self.transfers: list[Transfer] = []
        self.idle: list[Transfer] = []
        self._public_hosts: set[str] = set()
        self._share = share = pycurl.CurlShare()
        share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_COOKIE)
        share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_SSL_SESSION)
        self._options = {
            pycurl.CONNECTTIMEOUT_MS: int((config["connect_timeout"] or 0) * 1000),
            **_tls_options(config["verify"]),
        }
        self.idle.append(self.new_transfer())  # the cookie jar is reached through one

    def new_transfer(self) -> Transfer:
        self.transfers.append(Transfer(self._options, self._share, self._public_hosts))
        return self.transfers[-1]


def _tls_options(verify: bool | str | os.PathLike[str]) -> dict[int, Any]:
    if verify is False:
        return {pycurl.SSL_VERIFYPEER: 0, pycurl.SSL_VERIFYHOST: 0}
    bundle = ssl.get_default_verify_paths().cafile if verify is True else os.fspath(verify)
    if bundle is None:
        import certifi

        bundle = certifi.where()
    # With a folder of certificates as well, libcurl would parse the bundle again for each connection.
    return {pycurl.CAINFO: bundle, pycurl.CAPATH: os.environ.get("SSL_CERT_DIR")}
