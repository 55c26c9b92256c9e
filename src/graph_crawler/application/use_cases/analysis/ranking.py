"""Which pages a site's links favour, and which they neglect."""

import numpy as np
from msgspec import Struct

from graph_crawler.application.use_cases.analysis.connectivity import dominators, strong_components
from graph_crawler.application.use_cases.analysis.digraph import UNREACHED, Digraph
from graph_crawler.application.use_cases.analysis.link_columns import Flags, Floats, Ints, pairs
from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.value_objects.settings import LIMIT, checked

_INDEX_LINKS = 10  # a page with fewer is never an index
_INDEX_FACTOR = 4  # times the links of the site's usual page


class RankedPage(Struct, gc=False):
    url: str
    title: str | None
    score: float
    depth: int | None
    links_in: int
    links_out: int


class Gateway(Struct, gc=False):
    url: str
    pages_behind: int


class Component(Struct, gc=False):
    """Pages that can all be reached from each other. `url` is the best ranked."""

    url: str
    pages: int


class Ranking(Struct):
    total: int  # of pages, before `limit`
    pages: list[RankedPage]
    gateways: list[Gateway]
    components: list[Component]  # of two pages or more
    component_count: int
    gap: str | None  # why the crawl may not be the whole site


class BuriedPage(Struct, gc=False):
    url: str
    title: str | None
    support: int  # ordinary pages whose content links to it
    index_links: int
    depth: int | None


def pagerank(graph: Graph, *, content_only: bool = False, within: str | None = None) -> dict[str, float]:
    """Each page's PageRank, best first. The scores of the whole site add up to 1."""
    site = Site.of(graph)
    scores = site.ranking(content_only).pagerank(site.is_page)
    best = best_first(site, scores, site.is_page & site.matching(within))
    return dict(zip(map(site.urls.__getitem__, best.tolist()), scores[best].tolist(), strict=True))


def rank(graph: Graph, *, content_only: bool = False, within: str | None = None, limit: int | None = 20) -> Ranking:
    """The best pages with their degrees, and the site's gateways and components."""
    checked({"limit": limit}, LIMIT)
    site = Site.of(graph)
    links, shown = site.ranking(content_only), site.is_page & site.matching(within)
    scores, links_in = links.pagerank(site.is_page), links.reversed.out_degrees
    best = best_first(site, scores, shown)
    pages = [
        RankedPage(
            site.urls[page],
            site.title(page),
            float(scores[page]),
            site.table.depth(page),
            int(links_in[page]),
            int(links.out_degrees[page]),
        )
        for page in best[:limit].tolist()
    ]
    _, firsts, sizes = np.unique(strong_components(site.clicks)[best], return_index=True, return_counts=True)
    largest = np.lexsort((firsts, -sizes))[: (sizes > 1).sum()][:limit]
    groups = [Component(site.urls[best[firsts[group]]], int(sizes[group])) for group in largest]
    entrances = [Gateway(url, behind) for url, behind in _gateways(site, shown, limit).items()]
    return Ranking(len(best), pages, entrances, groups, len(sizes), site.gap)


def components(graph: Graph, *, within: str | None = None) -> list[set[str]]:
    """The strongly connected components of the pages, largest first."""
    site, groups = Site.of(graph), dict[int, set[str]]()
    labels = strong_components(site.clicks).tolist()
    for page in site.shown(within):
        groups.setdefault(labels[page], set()).add(site.urls[page])
    return sorted(groups.values(), key=lambda group: (-len(group), min(group)))


def gateways(graph: Graph, *, within: str | None = None) -> dict[str, int]:
    """The pages that are the only way to others, with how many lie behind each. Start pages are left out."""
    site = Site.of(graph)
    return _gateways(site, site.matching(within), None)


def buried(graph: Graph, *, within: str | None = None, limit: int | None = 20) -> list[BuriedPage]:
    """The pages that the content of other pages cites least. Templates and index pages are no support."""
    checked({"limit": limit}, LIMIT)
    site = Site.of(graph)
    links = site.ranking(content_only=True)
    is_index = _index_pages(site, links)
    listed = np.bincount(links.targets[is_index[links.sources]], minlength=site.size)
    support = links.reversed.out_degrees - listed
    shown = site.is_page & ~is_index & site.matching(within)
    shown[site.roots] = False
    weakest = best_first(site, -links.pagerank(site.is_page), shown)
    return [
        BuriedPage(site.urls[page], site.title(page), int(support[page]), int(listed[page]), site.table.depth(page))
        for page in weakest[support[weakest].argsort(kind="stable")][:limit].tolist()
    ]


def _index_pages(site: Site, content: Digraph) -> Flags:
    """Those with far more links than is usual, and those that most of their targets have in a menu, as "Up"."""
    degrees, menus = content.out_degrees, site.between_pages(site.is_template)
    usual = np.median(degrees[degrees > 0]) if len(content.targets) else 0
    too_many = min(max(_INDEX_FACTOR * usual, _INDEX_LINKS), max(site.is_page.sum() / 2, _INDEX_LINKS / 2))
    is_child = np.isin(pairs(menus.targets, menus.sources), pairs(content.sources, content.targets), assume_unique=True)
    children = np.bincount(menus.targets[is_child], minlength=site.size)
    is_local = menus.reversed.out_degrees < site.is_page.sum() / 2  # every page has the main menu's
    return (degrees >= too_many) | (is_local & (children > 1) & (children > degrees / 2))  # type: ignore[no-any-return]


def best_first(site: Site, values: Floats | Ints, among: Flags) -> Ints:
    """Ties go by URL, since positions depend on the order in which answers came."""
    pages = np.array(sorted(np.flatnonzero(among).tolist(), key=site.urls.__getitem__), np.int64)
    return pages[(-values[pages].astype(np.float32)).argsort(kind="stable")]


def _gateways(site: Site, shown: Flags, limit: int | None) -> dict[str, int]:
    above = dominators(site.clicks, site.roots)
    subtree = np.ones(site.size)
    # Each round counts twice as many levels of the dominator tree.
    while len(below := np.flatnonzero(above != UNREACHED)):
        subtree += np.bincount(above[below], subtree[below], site.size)
        above[below] = above[above[below]]
    behind = subtree - 1
    behind[site.roots] = 0
    return {site.urls[page]: int(behind[page]) for page in best_first(site, behind, shown & (behind > 0))[:limit]}
