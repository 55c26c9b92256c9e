"""All that the report shows."""

from collections import Counter
from typing import Any

import numpy as np

from graph_crawler.application.use_cases.analysis.digraph import UNREACHED
from graph_crawler.application.use_cases.analysis.link_columns import Flags, Ints
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.audit.auditor import Auditor
from graph_crawler.application.use_cases.audit.findings import Finding
from graph_crawler.application.use_cases.report.site_map import MOST_PAGES, mapped, site_map, states
from graph_crawler.domain.value_objects.outcome import Outcome

_MOST_FINDINGS = 50  # of one check
_MOST_PROBLEMS = 100  # of one finding
_MOST_BARS = 10


def report_data(site: AuditedSite, within: str | None) -> dict[str, Any]:
    is_shown, info = site.matching(within), site.graph.info
    audit, wanted = Auditor().audit(site, within), mapped(site, is_shown)
    depths = site.click_depths[site.is_page & is_shown]
    listed, seen = [], Counter[str]()
    for finding in audit.findings:
        seen[finding.check] += 1
        listed += [finding] * (seen[finding.check] <= _MOST_FINDINGS)
    notes = {
        f"This is only part of the site: {site.gap}.": site.gap,
        f"Only URLs that match {within} are counted. The map also has the pages on the way to them.": within,
        f"The map and the table have the broken and the best ranked {MOST_PAGES:,} URLs.": wanted.sum() > MOST_PAGES,
        f"{len(audit.findings) - len(listed):,} more findings are left to the audit command.": listed != audit.findings,
    }
    return site_map(site, wanted) | {
        "root": site.root_url,
        "summary": {
            "about": f"crawled {info.started_at:%Y-%m-%d %H:%M} UTC, in {info.seconds:,.1f} s"
            if info.started_at
            else "",
            "notes": [note for note, applies in notes.items() if applies],
            "pages": len(depths),
            "links": int(is_shown[site.links.sources].sum()),
            "depth": int(depths.max()) if (depths != UNREACHED).any() else None,
            "broken": int((site.is_broken & is_shown).sum()),
            "errors": len(audit.errors),
            "advice": len(audit.advice),
        },
        "statuses": _statuses(site, is_shown & site.is_internal),
        "depths": _depths(depths),
        "findings": [_finding(site, finding) for finding in listed],
        "notChecked": [each.what for each in audit.not_checked],
    }


def _statuses(site: AuditedSite, nodes: Flags) -> list[tuple[str, str, int]]:
    outcomes, kinds = np.array(site.table.outcomes, object)[nodes], states(site)[nodes]
    counts = Counter(zip(site.statuses[nodes].tolist(), outcomes, kinds, strict=True))
    return [
        (_label(status, outcome, state), state, number)
        for (status, outcome, state), number in sorted(counts.items(), key=lambda item: (item[0][0] or 999, -item[1]))
    ]


def _label(status: int, outcome: Outcome, state: str) -> str:
    kind = {"ok": "page", "file": "other"}.get(state, "" if outcome is Outcome.FETCHED else outcome.replace("_", " "))
    return f"{status or ''} {kind}".strip()


def _depths(depths: Ints) -> list[tuple[str, int]]:
    counts = np.bincount(np.minimum(depths[depths != UNREACHED], _MOST_BARS)).tolist()
    bars = [(f"{depth}{' or more' * (depth == _MOST_BARS)}", pages) for depth, pages in enumerate(counts)]
    unreached = int((depths == UNREACHED).sum())
    return [*bars, ("unreachable", unreached)] if unreached else bars


def _finding(site: AuditedSite, finding: Finding) -> dict[str, Any]:
    some = finding.problems[:_MOST_PROBLEMS]
    return {
        "check": finding.check,
        "severity": finding.severity,
        "message": finding.message,
        "total": len(finding.problems),
        "problems": [(site.path(each.page), site.path(each.target or ""), each.detail[:300]) for each in some],
    }
