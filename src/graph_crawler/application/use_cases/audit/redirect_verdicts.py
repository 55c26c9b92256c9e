"""Whether old URLs lead where they should."""

from enum import StrEnum
from urllib.parse import unquote

from msgspec import Struct

from graph_crawler.application.use_cases.analysis.explanation import Hop, redirect_chain
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.domain import urls
from graph_crawler.domain.value_objects.outcome import Outcome

_PERMANENT = (301, 308)


class Verdict(StrEnum):
    RIGHT = "right"
    WRONG_TARGET = "wrong target"
    TEMPORARY = "temporary"
    CHAIN = "chain"
    LOOP = "loop"
    BROKEN = "broken"
    UNCHECKED = "unchecked"


class RedirectRow(Struct):
    line: int  # in the file, or the place in the list
    url: str
    expected: str | None = None  # a URL, or a path on whatever host it ends at
    verdict: Verdict = Verdict.UNCHECKED
    detail: str = ""
    final_url: str | None = None
    hops: list[Hop] = []


def judge(row: RedirectRow, site: AuditedSite) -> None:
    """Of several faults, the worst is the verdict."""
    start = site.table.ids[row.url]
    chain = redirect_chain(site, start) or [start]
    end, table = chain[-1], site.table
    row.hops = [Hop(site.urls[hop], table.statuses[hop] or None) for hop in chain]
    final = row.final_url = site.urls[end]
    statuses = [hop.status_code for hop in row.hops[:-1] if hop.status_code]
    expected = row.expected and urls.resolve(final, row.expected)
    reason = table.reasons[end] or site.gap or ""
    status, outcome = table.statuses[end], table.outcomes[end]
    if site.is_in_loop[end]:
        row.verdict, row.detail, row.final_url = Verdict.LOOP, "its redirects never end", None
    elif site.has_failed[end]:
        row.verdict, row.detail = Verdict.BROKEN, f"ends at {final}: {reason}" if statuses else reason
    elif outcome is not Outcome.FETCHED or status >= 400:
        row.detail = f"{final}: {reason}"
    elif expected and _spelling(expected) != _spelling(final):
        row.verdict = Verdict.WRONG_TARGET
        row.detail = f"{f'ends at {final}' if statuses else 'does not redirect'}; expected {expected}"
    elif temporary := [code for code in statuses if code not in _PERMANENT]:
        row.verdict, row.detail = Verdict.TEMPORARY, f"{temporary[0]} on the way to {final}"
    elif len(statuses) > 1:
        row.verdict, row.detail = Verdict.CHAIN, f"{len(statuses)} redirects to {final}"
    else:
        row.verdict, row.detail = Verdict.RIGHT, f"{statuses[0]} to {final}" if statuses else "answers with no redirect"


def _spelling(url: str) -> list[str]:
    """Servers differ in what they escape, but an escaped slash is no slash."""
    return [unquote(part, errors="surrogateescape") for part in url.split("/")]
