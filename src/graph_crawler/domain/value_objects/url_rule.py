from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from time import thread_time
from typing import TYPE_CHECKING
from urllib.parse import unquote

from graph_crawler.domain.errors import ConfigError

if TYPE_CHECKING:
    import regex

MATCH_SECONDS = 1.0
_USUAL_SECONDS = 50e-6  # generous, for one URL
_MOST_UNROLLED = 200_000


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
        for name in ("should_scan", "should_follow_links", "create_edge"):
            if not isinstance(getattr(self, name), bool | None):
                raise ConfigError(f"a rule's {name} is True or False, not {getattr(self, name)!r}")
        if not isinstance(self.priority, int):
            raise ConfigError(f"a rule's priority is a whole number, not {self.priority!r}")
        if isinstance(self.pattern, str) and _unrolled(self.pattern) > _MOST_UNROLLED:
            raise ConfigError(f"the pattern {self.pattern!r:.80} is too long, or repeats too much: simplify it")
        try:
            object.__setattr__(self, "_compiled", regex.compile(self.pattern))
        except (regex.error, TypeError, ValueError, KeyError, RecursionError) as error:
            raise ConfigError(
                f"bad pattern {self.pattern!r}: {error}. It is a regular expression: "
                "write .* for any text, and a backslash before ( [ ? * + to mean the character"
            ) from None

    def matches(self, url: str) -> bool:
        """Raises TimeoutError if the pattern backtracks for longer than MATCH_SECONDS."""
        return self._compiled.search(url if self.pattern.isascii() else unquote(url), timeout=MATCH_SECONDS) is not None

    def finds(self, urls: Iterable[str]) -> Iterator[bool]:
        """`matches` for many. Raises ConfigError once it has spent far longer than their number warrants."""
        deadline = thread_time() + 2 * MATCH_SECONDS
        try:
            for number, url in enumerate(urls):
                yield self.matches(url)
                if not number % 4 and thread_time() > deadline + number * _USUAL_SECONDS:
                    raise TimeoutError
        except TimeoutError:
            raise ConfigError(f"the pattern {self.pattern!r:.80} takes too long: simplify it") from None


def _unrolled(pattern: str) -> float:
    """A bound on its size once compiled, which writes out each counted repeat and has no time limit."""
    is_verbose = re.search(r"\(\?[\w-]*x", pattern)
    bare = re.sub(r"\s|#[^{}()\n]*", "", pattern) if is_verbose else pattern
    repeats = [(before, float(least)) for before, least in re.findall(r"(?s)(?<=(.))\{(\d+)", bare)]
    of_groups = math.prod(max(least, 1) for before, least in repeats if is_verbose or before in ")}")
    return of_groups * (len(pattern) + sum(least for before, least in repeats if before not in ")}"))
