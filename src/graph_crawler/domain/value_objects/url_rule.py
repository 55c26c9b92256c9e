from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from graph_crawler.domain.errors import ConfigError

if TYPE_CHECKING:
    import regex

MATCH_SECONDS = 1.0


@dataclass(frozen=True)
class URLRule:
    """What to do with URLs in which the regular expression `pattern` is found. The first match wins."""

    pattern: str
    should_scan: bool | None = None  # True also overrules the trap check
    should_follow_links: bool | None = None
    create_edge: bool | None = None
    priority: int = 0  # higher is fetched sooner
    _compiled: regex.Pattern[str] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        import regex

        pattern: object = self.pattern
        if isinstance(pattern, re.Pattern):
            flags = "".join(letter for letter in "imsx" if pattern.flags & re.RegexFlag[letter.upper()])
            object.__setattr__(self, "pattern", (f"(?{flags})" if flags else "") + pattern.pattern)
        if not isinstance(self.priority, int):
            raise ConfigError(f"a rule's priority is a whole number, not {self.priority!r}")
        try:
            object.__setattr__(self, "_compiled", regex.compile(self.pattern))
        except (regex.error, TypeError) as error:
            raise ConfigError(
                f"bad pattern {self.pattern!r}: {error}. It is a regular expression: "
                "write .* for any text, and a backslash before ( [ ? * + to mean the character"
            ) from None

    def matches(self, url: str) -> bool:
        """Raises TimeoutError if the pattern backtracks for longer than MATCH_SECONDS."""
        return self._compiled.search(url, timeout=MATCH_SECONDS) is not None
