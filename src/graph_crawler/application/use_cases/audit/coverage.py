"""What an audit could not check."""

from collections.abc import Iterator

import numpy as np

from graph_crawler.application.use_cases.analysis.link_columns import Flags, where
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.audit.findings import Unchecked
from graph_crawler.domain.value_objects.links import Tag
from graph_crawler.domain.value_objects.outcome import SHELL, Outcome
from graph_crawler.domain.wording import count

_SKIPPED = {
    Outcome.ROBOTS: "that robots.txt forbids",
    Outcome.EXCLUDED: "that were excluded",
    Outcome.TRAP: "skipped as endless",
}


def not_checked(site: AuditedSite) -> list[Unchecked]:
    return [*_gaps(site), *_left_out(site), *_outside(site)]


def _gaps(site: AuditedSite) -> Iterator[Unchecked]:
    waiting = site.ended(Outcome.PENDING, Outcome.TOO_DEEP)
    if site.gap or waiting.any():
        what = f"{count(int(waiting.sum()), 'known URL')} and all behind them" if waiting.any() else "the rest"
        yield Unchecked(f"{what}, since {site.gap or 'they were not fetched'}", _urls(site, waiting), is_gap=True)
    unread = site.is_internal & ~site.is_broken & (site.ended(Outcome.FAILED) | (site.statuses == 429))
    yield from _some(site, unread, "that could not be read", is_gap=True)
    if site.graph.info.options.get("default_plugins") is False:
        yield Unchecked("links and titles, since the crawl had no default plugins", is_gap=True)


def _left_out(site: AuditedSite) -> Iterator[Unchecked]:
    for outcome, why in _SKIPPED.items():
        yield from _some(site, site.ended(outcome), why)
    yield from _some(site, site.is_internal & (site.statuses == 401), "behind a login")
    shells = np.array([reason == SHELL for reason in site.table.reasons], bool)
    yield from _some(site, shells, "that scripts may fill (try --driver auto)")
    for kind in ("assets", "fragments"):
        if not site.graph.info.options.get(f"check_{kind}"):
            yield Unchecked(f"{kind} (crawl with --check-{kind})")


def _outside(site: AuditedSite) -> Iterator[Unchecked]:
    outside = site.ended(Outcome.EXTERNAL)
    outside[site.links.targets[site.links.having(Tag.ESCAPING)]] = False
    if not site.graph.info.options.get("check_external"):
        yield from _some(site, outside, "on other sites (add --check-external)")
    else:
        unsure = outside & ~site.is_broken & (site.statuses // 100 != 2)
        yield from _some(site, unsure, "on other sites that refused or did not answer: could not check")


def _some(site: AuditedSite, nodes: Flags, why: str, is_gap: bool = False) -> Iterator[Unchecked]:
    if urls := _urls(site, nodes):
        yield Unchecked(f"{count(len(urls), 'URL')} {why}", urls, is_gap)


def _urls(site: AuditedSite, nodes: Flags) -> list[str]:
    return sorted(map(site.urls.__getitem__, where(nodes)))
