"""Links that came, went or broke."""

import numpy as np

from graph_crawler.application.use_cases.analysis.link_columns import Flags, Ints, distinct, pairs
from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.application.use_cases.audit.findings import Problem
from graph_crawler.application.use_cases.audit.link_checks import broken_fragments
from graph_crawler.application.use_cases.diff.changes import Breakage, LinkChange
from graph_crawler.application.use_cases.diff.matching import NONE, Matching
from graph_crawler.domain.grouped import grouped
from graph_crawler.domain.value_objects.links import Tag
from graph_crawler.domain.value_objects.outcome import GONE

_PAGES_AT_ONCE = 50_000  # keeps the temporary arrays small


def changed_links(match: Matching, is_shown: Flags) -> tuple[list[LinkChange], list[LinkChange]]:
    """Added and removed, on the pages that both crawls have. A link that followed its page's move is neither."""
    old, new = match.old, match.new
    # Both crawls' nodes get the new one's numbers, and those that it lacks come after.
    new_numbers = new.main.copy()
    if old.root_url != new.root_url:  # staging may link to production's copy of a page
        copies = np.flatnonzero(~new.is_internal & match.in_old(old.is_internal))
        new_numbers[copies] = new.main[match.to_new[match.to_old[copies]]]
    for page in match.moves:
        if match.to_new[page] != NONE:
            new_numbers[match.to_new[page]] = match.successors[page]
    old_numbers = np.where(match.to_new != NONE, np.append(new_numbers, NONE)[match.to_new], new.size + old.main)
    old_numbers = np.where(match.successors[old.main] != NONE, match.successors[old.main], old_numbers)

    added, removed, urls = list[LinkChange](), list[LinkChange](), new.urls + old.urls
    is_compared = new.is_page & ~match.is_fresh & is_shown
    for first in range(0, new.size, _PAGES_AT_ONCE):
        some = np.zeros(len(urls), bool)
        some[: new.size][first : first + _PAGES_AT_ONCE] = is_compared[first : first + _PAGES_AT_ONCE]
        was = _links(old, old_numbers, some[old_numbers] & (match.successors[old.main] != NONE))
        now = _links(new, new_numbers, some[new_numbers])
        for found, only in ((added, np.setdiff1d(now, was, True)), (removed, np.setdiff1d(was, now, True))):
            found += [LinkChange(urls[link >> 32], urls[link & 0xFFFFFFFF]) for link in only.tolist()]
    for found in (added, removed):
        found.sort(key=lambda link: (link.source_url, link.target_url))
    return added, removed


def _links(site: Site, numbers: Ints, from_pages: Flags) -> Ints:
    edges = np.flatnonzero(from_pages.repeat(np.diff(site.links.starts)) & site.is_clickable)
    sources, targets = numbers[site.links.sources[edges]], numbers[site.links.targets[edges]]
    return distinct(pairs(sources, targets)[sources != targets])


def breakages(match: Matching, old: AuditedSite, new: AuditedSite, causes: dict[int, str]) -> list[Breakage]:
    """Broken links that the old crawl would have seen, had they been there."""
    checked, edges = old.graph.info.options.get, new.is_clickable
    if checked("check_assets"):
        edges = edges | new.links.having(Tag.ASSET)
    ends = new.is_broken & (new.is_internal | bool(checked("check_external")))
    known = {(int(match.successors[old.table.ids[each.page]]), target) for target, each in old.edges_to(old.is_broken)}
    found: dict[int, Breakage] = {}
    for target, problem in new.edges_to(ends, edges):
        source, was = new.table.ids[problem.page], int(match.to_old[target])
        is_unseen = (old.gap and match.is_fresh[source]) or (was != NONE and not old.table.has_page(was))
        if (source, was) not in known and not is_unseen:
            if target not in found:
                worked = was != NONE and not old.is_broken[old.stops[was]]
                fate = "was removed" if new.statuses[new.stops[target]] in GONE else "worked before"
                cause = causes.get(int(old.main[was]), f"it {fate}") if worked else "a link to it was added"
                found[target] = Breakage(new.urls[target], new.fate(target), cause, [])
            found[target].linked_from.append(problem.page)
    for each in found.values():
        each.linked_from = sorted(set(each.linked_from))
    return sorted(found.values(), key=lambda each: (-len(each.linked_from), each.url))


def lost_fragments(match: Matching, old: AuditedSite, new: AuditedSite) -> list[Breakage]:
    if not all(site.graph.info.options.get("check_fragments") for site in (old, new)):
        return []

    def ends(site: Site, problem: Problem) -> tuple[int, int, str]:
        url, _, name = (problem.target or "").rpartition("#")
        return site.table.ids[problem.page], site.main[site.table.ids[url]], name

    earlier = (ends(old, problem) for problem in broken_fragments.find(old))
    known = {(match.successors[page], match.successors[target], name) for page, target, name in earlier}
    found = (problem for problem in broken_fragments.find(new) if ends(new, problem) not in known)
    return [
        Breakage(url, "no such id", "the page has no such id", [problem.page for problem in problems])
        for url, problems in grouped(found, lambda problem: problem.target or "").items()
    ]
