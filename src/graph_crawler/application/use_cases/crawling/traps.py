"""Signs of an endless site. They are read from the URL alone, so the order of a crawl cannot matter."""

import re
from collections import Counter
from datetime import date
from urllib.parse import unquote

_MAX_SEGMENTS = 40
_MAX_REPEATED_PARAMETER = 100
_THRICE_IN_A_ROW = re.compile(r"(/[^/]*[^/\d][^/]*)\1\1(?=/|$)")

_CALENDAR_WORD = re.compile(r"[ck]alend|agenda|/cal\b", re.IGNORECASE)
_EVENT_WORD = re.compile(r"event|[?&;_](?:date|day|week|month|year)=", re.IGNORECASE)
_YEAR = re.compile(
    r"[/=]((?:19|2\d)\d\d)[-/](?:0[1-9]|1[0-2])(?!\d)"
    r"|[?&;_](?:year|yr|y)=(\d{4})(?!\d)"
    r"|[?&;_](?:date|day|month|week)=((?:19|2\d)\d\d)(?:-\d|[01]\d(?:[0-3]\d)?(?!\d))",
    re.IGNORECASE,
)
# Walls that "next" and "previous" cannot jump. Years beyond them may belong to another era's calendar.
_YEARS_AHEAD = range(11, 110)
_YEARS_BEHIND = range(31, 130)


def trap_reason(url: str) -> str | None:
    """Why this URL looks machine-made without end, or None."""
    path, _, query = url[url.index("/", 8) :].partition("?")
    if reason := _growing_path(path) or (query and _growing_query(query)):
        return reason
    return _far_calendar(path + "?" + query) if "20" in url or "19" in url or "21" in url else None


def _growing_path(path: str) -> str | None:
    segments = path[1:].split("/")
    if len(segments) > _MAX_SEGMENTS:
        return f"its path has more than {_MAX_SEGMENTS} segments"
    if len(segments) - len(set(segments)) < 2:
        return None
    # Numbers repeat by chance, as in /2011/11/11/, so they count half.
    repeats = sum((count - 1) / (1 + name.isdigit()) for name, count in Counter(segments).items() if name)
    return "its path keeps repeating itself" if repeats >= 3 or _THRICE_IN_A_ROW.search(path) else None


def _growing_query(query: str) -> str | None:
    pairs = [pair for pair in query.split("&") if pair]
    if len(pairs) > 2:
        names = Counter(pair.partition("=")[0] for pair in pairs)
        if len(pairs) - len(set(pairs)) >= 2 or max(names.values()) > _MAX_REPEATED_PARAMETER:
            return "its query keeps repeating itself"
    if "amp;amp;" in query or "amp%3Bamp%3B" in query or "%25252525" in query:
        return "its query is escaped again on every page"
    if unquote(unquote(unquote(query))).count("?") >= 3 and query.count("=") + query.count("3D") >= 4:
        return "its query holds URLs within URLs"
    return None


def _far_calendar(address: str) -> str | None:
    for found in _YEAR.finditer(address):
        year = int(found[found.lastindex or 0])
        ahead = year - date.today().year
        if _CALENDAR_WORD.search(address):
            is_far = ahead in _YEARS_AHEAD or -ahead in _YEARS_BEHIND
        else:
            is_far = ahead in _YEARS_AHEAD and _EVENT_WORD.search(address) is not None
        if is_far:
            return f"it is a calendar page for the year {year}"
    return None
