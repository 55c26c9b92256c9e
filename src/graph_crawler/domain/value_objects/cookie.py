from typing import NamedTuple, Self

from graph_crawler.domain import urls


class Cookie(NamedTuple):
    """Without a domain, it is for whatever origin the user typed."""

    name: str
    value: str
    domain: str = ""
    for_subdomains: bool = False
    path: str = "/"
    is_secure: bool = False
    expires: int = 0  # seconds since the epoch; 0 for a session cookie
    is_http_only: bool = False

    @classmethod
    def from_line(cls, line: str) -> Self:
        """From a line of a Netscape cookie file. Raises ValueError if it is not one."""
        domain, subdomains, path, secure, expires, name, *value = (
            field.strip(" ") for field in line.removeprefix("#HttpOnly_").split("\t", 6)
        )
        wide = subdomains.upper() == "TRUE" or domain.startswith(".")
        scope = domain.lstrip(".").lower(), wide, path, secure.upper() == "TRUE"
        return cls(name, "".join(value), *scope, max(int(float(expires or 0)), 0), line.startswith("#HttpOnly_"))

    def to_line(self) -> str:
        domain = "#HttpOnly_" * self.is_http_only + "." * self.for_subdomains + self.domain
        flags = str(self.for_subdomains).upper(), self.path, str(self.is_secure).upper()
        return "\t".join((domain, *flags, str(self.expires), self.name, self.value))

    @property
    def identity(self) -> tuple[str, bool, str, str]:
        return self.domain, self.for_subdomains, self.path, self.name

    def is_for_host(self, url: str) -> bool:
        host = urls.host_of(url).strip("[]")
        return self.domain in ("", host) or (self.for_subdomains and host.endswith(f".{self.domain}"))

    def is_for(self, url: str, now: float) -> bool:
        """RFC 6265, section 5.4. As in browsers, this machine counts as secure."""
        path = url.removeprefix(urls.origin_of(url)).partition("?")[0]
        is_safe = not self.is_secure or url.startswith("https") or self.domain in ("localhost", "127.0.0.1", "::1")
        is_under = path == self.path or path.startswith(self.path.removesuffix("/") + "/")
        return self.is_for_host(url) and is_under and is_safe and not 0 < self.expires < now


def cookies_in(header: str) -> list[Cookie]:
    pairs = (pair.strip().partition("=") for pair in header.split(";") if pair.strip())
    return [Cookie(name, value) for name, _, value in pairs]
