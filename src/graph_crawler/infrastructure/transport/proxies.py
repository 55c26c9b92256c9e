import os
from contextlib import suppress
from ipaddress import ip_address, ip_network

from graph_crawler.domain import urls


class ProxyVariables:
    """http_proxy, https_proxy, all_proxy and no_proxy. We read them so that the address guard knows of a proxy."""

    def __init__(self) -> None:
        self._proxies: dict[str, str] = {}
        if any(name.lower().endswith("_proxy") for name in os.environ):
            from urllib.request import getproxies_environment

            self._proxies = getproxies_environment()

    def proxy_for(self, url: str) -> str | None:
        proxy = self._proxies and (self._proxies.get(url.partition(":")[0]) or self._proxies.get("all"))
        return proxy if proxy and not self._is_exempt(urls.authority_of(url)) else None

    def _is_exempt(self, authority: str) -> bool:
        host = urls.split_authority(authority)[0].strip("[]")
        for entry in self._proxies.get("no", "").lower().replace(",", " ").split():
            name = entry.lstrip("*.")
            if entry == "*" or name in (host, authority) or host.endswith(f".{name}"):
                return True
            with suppress(ValueError):
                if ip_address(host) in ip_network(entry, strict=False):
                    return True
        return False
