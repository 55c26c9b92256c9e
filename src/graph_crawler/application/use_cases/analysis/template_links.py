import numpy as np

from graph_crawler.application.use_cases.analysis.link_columns import Flags, LinkColumns, pairs
from graph_crawler.domain.value_objects.links import Tag

_FEWEST_PAGES = 5  # below which nothing can be said to repeat


def template_links(links: LinkColumns, is_page: Flags) -> Flags:
    """The edges that markup puts in the template, and those at either end of a page that most pages have.

    Frequency alone is not enough: a page that every text cites is no menu item.
    """
    marked = links.having(Tag.TEMPLATE)
    most = max(is_page.sum() // 2, _FEWEST_PAGES - 1)
    is_common = np.bincount(links.targets[~marked], minlength=len(is_page)) > most
    if not is_common.any():
        return marked
    edges = np.flatnonzero(is_page[links.sources] & ~marked & ~links.having(Tag.UNCLICKABLE))
    repeats = is_common[links.targets[edges]]
    labelled = pairs(links.targets[edges[repeats]], links.anchors[edges[repeats]])
    _, kinds, counts = np.unique(labelled, return_inverse=True, return_counts=True)
    repeats[repeats] = counts[kinds] > most
    # Of each page's links, all before the first that is its own and all after the last.
    own, sources = edges[~repeats], links.sources[edges]
    first, last = np.full(len(is_page), len(marked)), np.full(len(is_page), -1)
    first[links.sources[own][::-1]], last[links.sources[own]] = own[::-1], own
    marked[edges[(edges < first[sources]) | (edges > last[sources])]] = True
    return marked
