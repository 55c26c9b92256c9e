"""The pages and links that the viewer shows, as columns."""

from typing import Any

import numpy as np

from graph_crawler.application.use_cases.analysis.digraph import UNREACHED
from graph_crawler.application.use_cases.analysis.explanation import why_crawled
from graph_crawler.application.use_cases.analysis.link_columns import Flags, Ints, pairs, where
from graph_crawler.application.use_cases.analysis.ranking import best_first
from graph_crawler.application.use_cases.audit.audited_site import AuditedSite
from graph_crawler.domain.entities.node_table import Interner
from graph_crawler.domain.value_objects.outcome import Outcome

MOST_PAGES = 30_000
_LONGEST_TEXT = 200
_MOST_ALIASES = 10


def states(site: AuditedSite) -> Any:
    """Each node's name in the viewer's STATES."""
    conditions = [site.is_scanned, site.is_broken, site.ended(Outcome.REDIRECT), site.ended(Outcome.FETCHED)]
    return np.array(["ok", "broken", "redirect", "file", "skipped"], object)[np.select(conditions, range(4), 4)]


def mapped(site: AuditedSite, is_shown: Flags) -> Flags:
    """The pages, and whatever else on the site they link to."""
    is_linked = np.zeros(site.size, bool)
    is_linked[site.main[site.links.targets[site.is_clickable]]] = True
    return is_shown & (site.is_page | (is_linked & site.is_internal))


def site_map(site: AuditedSite, wanted: Flags) -> dict[str, Any]:
    """Of too many, the broken and the best ranked. The pages on the way to any are kept too."""
    links, scores = site.links, site.ranking().pagerank(site.is_page)
    clicks = site.folded(site.is_clickable)
    depths, parents = clicks.search(site.roots)
    is_kept, newest = np.zeros(site.size, bool), best_first(site, scores + site.is_broken, wanted)[:MOST_PAGES]
    while len(newest):
        is_kept[newest] = True
        newest = parents[newest][parents[newest] != UNREACHED]
        newest = np.unique(newest[~is_kept[newest]])
    nodes = sorted(where(is_kept), key=site.urls.__getitem__)
    numbers = np.full(site.size, -1, np.int32)
    numbers[nodes] = range(len(nodes))

    edges, ends = _edges_between(site, numbers[site.main])
    anchor_ids, anchors = np.unique(links.anchors[edges], return_inverse=True)
    ways = ends.searchsorted(pairs(numbers[parents[nodes]], numbers[nodes]))
    aliases, reasons = dict[int, list[str]](), Interner()
    for alias in where(is_kept[site.main] & ~is_kept):
        if len(names := aliases.setdefault(int(numbers[site.main[alias]]), [])) < _MOST_ALIASES:
            names.append(
                site.path(site.urls[alias]) + f" ({site.statuses[alias]})" * (site.statuses[alias] // 100 == 3).item()
            )
    return {
        "pages": {
            "paths": [site.path(site.urls[node]) for node in nodes],
            "titles": [(site.title(node) or "")[:_LONGEST_TEXT] for node in nodes],
            "states": states(site)[nodes].tolist(),
            "statuses": site.statuses[nodes].tolist(),
            "depths": [None if depth == UNREACHED else depth for depth in depths[nodes].tolist()],
            "weights": [float(f"{score:.4g}") for score in scores[nodes].tolist()],
            "linksIn": np.bincount(clicks.targets, minlength=site.size)[nodes].tolist(),
            "reasons": [reasons[why_crawled(site, node)] for node in nodes],
            "ways": np.where(parents[nodes] == UNREACHED, -1, ways).tolist(),  # the last link of the click path
            "aliases": aliases,
        },
        "links": {
            "counts": np.bincount(ends >> 32, minlength=len(nodes)).tolist(),
            "targets": (ends & 0xFFFFFFFF).tolist(),
            "anchors": anchors.tolist(),
            "isTemplate": site.is_template[edges].view(np.uint8).tolist(),
        },
        "anchors": [site.table.anchors.strings[anchor][:_LONGEST_TEXT] for anchor in anchor_ids.tolist()],
        "reasons": reasons.strings,
    }


def _edges_between(site: AuditedSite, numbers: Ints) -> tuple[Ints, Ints]:
    """One edge for each pair of numbered nodes, from the content if there is one, and those pairs in order."""
    sources, targets = numbers[site.links.sources], numbers[site.links.targets]
    edges = np.flatnonzero(site.is_clickable & (sources >= 0) & (targets >= 0) & (sources != targets))
    edges = edges[site.is_template[edges].argsort(kind="stable")]
    ends, firsts = np.unique(pairs(sources[edges], targets[edges]), return_index=True)
    return edges[firsts], ends
