"""What an edit to the site would do, without a crawl."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from graph_crawler.application.use_cases.analysis.digraph import UNREACHED, Digraph
from graph_crawler.application.use_cases.analysis.link_columns import Flags, Ints, pairs, where
from graph_crawler.application.use_cases.analysis.movement import DepthMove, RankMove, depth_moves, rank_moves
from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.domain import urls
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import ConfigError, UnknownPage

LinkList = Iterable[tuple[str, str]]


class Consequences(Struct):
    removed: list[str]
    broken_links: int  # from the pages that stay to those removed
    unreachable: list[str]
    reachable: list[str]  # that were not before
    depths: list[DepthMove]
    ranks: list[RankMove]
    gap: str | None  # why the crawl may not be the whole site


def what_if(
    graph: Graph,
    *,
    remove_pages: str | Iterable[str] = (),
    remove_links: LinkList = (),
    add_links: LinkList = (),
    within: str | None = None,
) -> Consequences:
    """Pages are URLs or paths, and one that ends in `*` stands for all that begin so. A link is (from, to)."""
    site = Site.of(graph)
    is_removed = np.zeros(site.size, bool)
    for name in [remove_pages] if isinstance(remove_pages, str) else remove_pages:
        is_removed[_pages_named(site, name)] = True
    cut, added = _ends(site, remove_links), _ends(site, add_links)
    if not (is_removed.any() or cut.size or added.size):
        raise ConfigError("there is no change to try: give pages or links to remove, or links to add")
    for source, target in cut.T[~np.isin(pairs(*cut), pairs(site.clicks.sources, site.clicks.targets))]:
        raise ConfigError(f"{site.urls[source]} has no link to {site.urls[target]} to remove")

    clicks, ranking, stays = site.clicks, site.ranking(), site.is_page & ~is_removed
    before = site.click_depths
    after = _edited(clicks, stays, cut, added).search(site.roots[stays[site.roots]])[0]
    scores = ranking.pagerank(site.is_page), _edited(ranking, stays, cut, added).pagerank(stays)
    shown = stays & site.matching(within)

    def listed(pages: Flags) -> list[str]:
        return sorted(map(site.urls.__getitem__, where(pages)))

    return Consequences(
        listed(is_removed),
        int((stays[clicks.sources] & is_removed[clicks.targets]).sum()),
        listed(shown & (before != UNREACHED) & (after == UNREACHED)),
        listed(shown & (before == UNREACHED) & (after != UNREACHED)),
        depth_moves(site, before, after, shown, None),
        rank_moves(site, *scores, shown, None),
        site.gap,
    )


def _edited(links: Digraph, stays: Flags, cut: Ints, added: Ints) -> Digraph:
    sources, targets = links.sources, links.targets
    kept = ~np.isin(pairs(sources, targets), pairs(*cut))
    sources, targets = np.append(sources[kept], added[0]), np.append(targets[kept], added[1])
    kept = stays[sources] & stays[targets]
    return Digraph(links.size, sources[kept], targets[kept])


def _ends(site: Site, links: LinkList) -> Ints:
    """A row of sources and a row of targets."""
    ends = []
    for link in links:
        if isinstance(link, str) or len(link) != 2:
            raise ConfigError(f"links are a list of pairs, such as [('/', '/about')], and {link!r} is no pair")
        ends.append([_page(site, name) for name in link])
    return np.array(ends, np.int32).reshape(-1, 2).T


def _pages_named(site: Site, name: str) -> list[int]:
    if not name.endswith("*"):
        return [_page(site, name)]
    typed = name[:-1]
    prefixes = tuple(filter(None, (urls.resolve(site.root_url, href) for href in (typed, typed.lstrip("/")))))
    if pages := [page for page in site.shown() if site.urls[page].startswith(prefixes)]:
        return pages
    raise UnknownPage(f"no page of this crawl begins with {name[:-1]:.200}")


def _page(site: Site, name: str) -> int:
    page = int(site.main[site.find(name)])
    if not site.is_page[page]:
        raise UnknownPage(f"{site.urls[page]:.200} is no page of this crawl: {site.table.reasons[page] or site.gap}")
    return page
