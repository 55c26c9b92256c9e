"""A news story or a blog post is one run of paragraphs, so it can be cut out more tightly than other pages."""

import re
from collections.abc import Iterator
from itertools import pairwise

from turbohtml import Element

from graph_crawler.extensions.page_markdown.measures import Weights, linked_size_of, share_of, size_of

_SIGNS = (
    'meta[property="og:type"][content*="article" i], meta[property="article:published_time"],'
    '[itemprop~="datePublished"], [itemtype$="NewsArticle"], [itemtype$="BlogPosting"]'
)
_TYPE = re.compile(r'"@type"\s*:\s*"(?:\w*Article|BlogPosting)"')
_NOT_A_STORY = 'pre, meta[property="og:type"][content*="product" i], [itemtype$="/Product"]'
_PART_OF_THE_TEXT = ("p", "ul", "ol", "dl", "blockquote", "table")
_MOST = 0.8  # of the prose
_TEASER = 500  # characters at most
_SENTENCE = 80  # characters outside its links, which make a paragraph more than a pointer
_DEEPEST_TEASER = 6  # elements between its headline and its box


def is_story(page: Element) -> bool:
    """By what the page says of itself. Manuals often say the same, and are known by their code."""
    if page.select_one(_NOT_A_STORY):
        return False
    return bool(page.select_one(_SIGNS)) or any(_TYPE.search(data.text) for data in page.select('[type*="ld+json"]'))


def find_teasers(root: Element) -> Iterator[Element]:
    """Small boxes whose headline leads to another page."""
    sizes: dict[Element, int] = {}
    for headline in root.select(":is(h2, h3, h4, h5) a[href]:not([href*='#']), a[href] :is(h2, h3, h4, h5)"):
        box = None
        for _, above in zip(range(_DEEPEST_TEASER), headline.ancestors, strict=False):
            if not isinstance(above, Element) or above == root:
                break
            if above not in sizes:
                sizes[above] = size_of(above)
            if sizes[above] > _TEASER:
                break
            box = above
        if box and box.tag in ("li", "ul", "div", "article", "section"):
            yield box


def story_in(path: list[Element], weights: Weights) -> Element:
    """The innermost element on the path that has nearly all the prose, less its pointers to other stories."""
    story = next((parent for parent, child in pairwise(path) if not _holds_it_all(child, parent, weights)), path[-1])
    _remove_pointers(story)
    return story


def _holds_it_all(child: Element, parent: Element, weights: Weights) -> bool:
    if child.tag in _PART_OF_THE_TEXT or share_of(child, parent, weights) < _MOST:
        return False
    name = child.attr("class")
    others = (other for other in parent if other in weights and other != child and isinstance(other, Element))
    return not any(other.tag == "p" or (name and other.attr("class") == name) for other in others)


def _remove_pointers(story: Element) -> None:
    whole = size_of(story)
    for block in reversed(story.select("ul, ol, div, section, p, span, h2, h3, h4")):
        fewest = 3 if block.tag == "span" else 1
        if len(block.select("a[href]")) < fewest or block.closest("td, th, blockquote"):
            continue
        size, linked = size_of(block), linked_size_of(block)
        if linked > 0.6 * size and size < 0.3 * whole and (block.tag != "p" or size - linked < _SENTENCE):
            block.extract()
