from dataclasses import dataclass, field
from enum import Enum

from graph_crawler.domain.version import __version__

USER_AGENT = f"graph-crawler/{__version__}"
REQUEST_TIMEOUT = 30.0
MAX_BODY_BYTES = 32 * 1024 * 1024


class Reach(Enum):
    """Which addresses a request may connect to."""

    PUBLIC = "public"
    TYPED = "typed"  # the user typed this host: it may be private, but may not turn private
    ANY = "any"


@dataclass(slots=True, kw_only=True)
class Request:
    """How a driver is to fetch one URL."""

    headers: dict[str, str] = field(default_factory=dict, repr=False)
    proxy: str | None = field(default=None, repr=False)
    timeout: float = REQUEST_TIMEOUT
    max_body_bytes: int = MAX_BODY_BYTES
    reach: Reach = Reach.TYPED
    method: str = "GET"  # anything else comes from a rendered page's scripts
    body: bytes | None = field(default=None, repr=False)
    local_storage: dict[str, str] | None = field(default=None, repr=False)
    is_page: bool = True  # if not, a body of any type is read, and is cut at the limit instead of refused

    def header(self, name: str) -> str | None:
        """In any letter case. Of two spellings, the one added last is sent."""
        name = name.lower()
        return next((value for key, value in reversed(self.headers.items()) if key.lower() == name), None)

    @property
    def too_large(self) -> str:
        return f"its body is larger than the limit of {self.max_body_bytes:,} bytes; raise max_body_bytes"
