"""How a visitor gets to a URL, and what the crawl made of it."""

import numpy as np
from msgspec import Struct

from graph_crawler.application.use_cases.analysis.digraph import UNREACHED
from graph_crawler.application.use_cases.analysis.link_columns import Flags, where
from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.limits import MAX_REDIRECTS
from graph_crawler.domain.value_objects.links import Tag, tag_names
from graph_crawler.domain.value_objects.outcome import ASKED_FOR, Outcome
from graph_crawler.domain.value_objects.url_rule import URLRule


class Link(Struct, gc=False):
    source_url: str
    target_url: str  # as linked, which may be a redirect or an alias
    anchor_text: str
    link_type: list[str]


class Hop(Struct, gc=False):
    url: str
    status_code: int | None


class Explanation(Struct):
    url: str
    title: str | None
    outcome: Outcome
    status_code: int | None
    depth: int | None
    why: str  # it was crawled, or was not
    path: list[Link] | None  # the fewest clicks from a start page; None if no links lead here
    linked_from: list[Link]
    redirects: list[Hop]  # from this URL to where they end
    aliases: list[str]  # other URLs of the same page


def explain(graph: Graph, url: str, *, within: str | None = None) -> Explanation:
    """`url` may be a path alone. `within` narrows `linked_from`. Raises UnknownPage."""
    site = Site.of(graph)
    table, links, index = site.table, site.links, site.find(url)
    same = _leading_to(site, index)
    incoming = same[links.targets] & ~same[links.sources] & (site.hops[links.sources] == links.sources)
    listed = where(incoming & site.matching(within)[links.sources])
    listed.sort(key=lambda edge: (site.is_template[edge], site.depths[at := links.sources[edge]], site.urls[at]))
    path = [] if (site.depths[same] == 0).any() else _path(site, incoming)
    return Explanation(
        site.urls[index],
        site.title(index),
        table.outcomes[index],
        table.statuses[index] or None,
        table.depth(index),
        why_crawled(site, index),
        None if path is None else [_link(site, edge) for edge in path],
        [_link(site, edge) for edge in listed],
        [Hop(site.urls[hop], table.statuses[hop] or None) for hop in redirect_chain(site, index)],
        sorted(site.urls[other] for other in where(same) if other != index),
    )


def redirect_chain(site: Site, index: int) -> list[int]:
    """Empty if it does not redirect. A loop ends with the first node that it meets again."""
    chain = [index]
    while len(chain) <= MAX_REDIRECTS + 1 and chain.count(at := chain[-1]) == 1 and site.hops[at] != at:
        chain.append(int(site.hops[at]))
    return chain if len(chain) > 1 else []


def _leading_to(site: Site, index: int) -> Flags:
    """The node, its aliases, and the redirects that pass through it."""
    same: Flags = site.main == site.main[index]
    if site.stops[index] != index:
        for other in where(same):
            same[other] = index in redirect_chain(site, other)
    return same


def _path(site: Site, incoming: Flags) -> list[int] | None:
    """Edges from a start page. Where clicks do not get there, a <link> or an asset may."""
    links = site.links
    for usable in (site.is_clickable, site.is_scanned[links.sources]):
        last_steps = np.flatnonzero(incoming & usable)
        if len(last_steps):
            depths, parents = site.between_pages(usable).search(site.roots)
            distances = depths[site.main[links.sources[last_steps]]]
            if (distances != UNREACHED).any():
                path = [int(last_steps[distances.astype(np.uint32).argmin()])]
                while (parent := parents[page := site.main[links.sources[path[0]]]]) != UNREACHED:
                    path.insert(0, _edge_between(site, parent, page, usable))
                return path
    return None


def _edge_between(site: Site, source: int, target: int, usable: Flags) -> int:
    links = site.links
    edges = np.concatenate([np.arange(*links.starts[twin : twin + 2]) for twin in where(site.main == source)])
    return int(edges[usable[edges] & (site.main[links.targets[edges]] == target)][0])


def _link(site: Site, edge: int) -> Link:
    links, target = site.links, site.links.targets[edge]
    tags = int(links.tags[edge]) | Tag.TEMPLATE * bool(site.is_template[edge])
    anchor, names = site.table.anchors.strings[links.anchors[edge]], tag_names(tags, bool(site.is_internal[target]))
    return Link(site.urls[links.sources[edge]], site.urls[target], anchor, sorted(names))


def why_crawled(site: Site, index: int) -> str:
    outcome, reason, depth = site.table.outcomes[index], site.table.reasons[index], site.table.depth(index)
    if outcome not in ASKED_FOR:
        return f"not crawled: {reason or site.gap or 'it was only listed'}"
    rules = (URLRule(**rule) for rule in site.graph.info.options.get("url_rules", ()))
    rule = next((rule for rule in rules if rule.matches(site.urls[index])), None)
    if depth == 0:
        cause = "the crawl started here"
    elif rule and rule.should_scan:
        cause = f"the rule '{rule.pattern}' includes it"
    elif depth is None:
        cause = (
            "a sitemap lists it" if site.is_listed[index] else "no start page leads here, but it is part of the site"
        )
    else:
        cause = "a crawled page links to it, and no rule excludes it"
    return f"crawled: {cause}" + (f"; {reason}" if reason else "")
