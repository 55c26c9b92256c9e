"""Where a page's own content is, judged from that page alone. In doubt it keeps, since the site may tell more."""

import re
from itertools import pairwise, takewhile

from turbohtml import Element

from graph_crawler.extensions.page_markdown import stories
from graph_crawler.extensions.page_markdown.code_blocks import remove_highlighting
from graph_crawler.extensions.page_markdown.furniture import UNREADABLE, find_furniture
from graph_crawler.extensions.page_markdown.measures import (
    Weights,
    heaviest_path,
    linked_size_of,
    share_of,
    size_of,
    weigh_prose,
)

_WORD = re.compile(r"\w+")
_HOME = re.compile(r"(?:(?:https?:)?//[^/]+)?[./]*(?:index\.\w+)?")
_CONTAINERS = ("div", "section", "article", "form", "center", "table", "tbody", "tr", "td")
_HEADLINES = 30  # the first so many headings may be the page's title
_PARAGRAPHS = 500  # characters that no mere label or notice has
_SHORTEST_STORY = 150  # characters of prose
_SPARED = 100  # the weight, after its discount, at which a suspect that holds most of the prose is believed
_MOST = 0.7  # of the prose: menus beside such an element go
_NEARLY_ALL = 0.9  # everything beside it goes


def main_content(page: Element) -> Element:
    """It takes the page apart."""
    claims_a_story = stories.is_story(page)
    title = found.text if (found := page.select_one("head title")) else ""
    remove_highlighting(page.remove(UNREADABLE))
    body = page.select_one("body") or page
    content, headline = (claims_a_story and _story(body, title)) or _any_page(body, title)
    if headline and headline not in (content, *content.ancestors) and content not in headline.ancestors:
        content.insert(0, headline)
    return content


def _story(body: Element, title: str) -> tuple[Element, Element | None] | None:
    """None, with nothing changed, if there is too little prose for one."""
    suspects = find_furniture(body, is_story=True)
    if headline := _headline(body, title, suspects):
        wrappers = [each for each in suspects.intersection(headline.ancestors) if size_of(each) > _PARAGRAPHS]
        suspects -= {headline, *wrappers}
    suspects.update(stories.find_teasers(body))
    weights = weigh_prose(body, suspects)
    if weights.get(body, 0) < _SHORTEST_STORY:
        return None
    return stories.story_in(_remove_furniture(body, suspects, weights, headline), weights), headline


def _any_page(body: Element, title: str) -> tuple[Element, Element | None]:
    landmark = _landmark(body)
    root = landmark or body
    suspects = find_furniture(root, is_story=False)
    if headline := _headline(root, title, suspects) or (landmark and _headline(body, title, suspects)):
        suspects.difference_update((headline,), headline.ancestors)
    weights = weigh_prose(root, suspects) if not landmark or _may_hold_the_page(suspects) else {}
    path = _remove_furniture(root, suspects, weights, headline)
    return landmark or _without_surroundings(_path_to(headline, root) or path, weights), headline


def _remove_furniture(
    root: Element, suspects: set[Element], weights: Weights, headline: Element | None
) -> list[Element]:
    """Returns what is left of the path to the prose."""
    path = heaviest_path(root, weights)
    guilty = suspects - {each for each in path if each in suspects and _is_misnamed(each, weights, root, headline)}
    for element in guilty:
        element.extract()
    return list(takewhile(lambda each: each not in guilty, path))


def _landmark(body: Element) -> Element | None:
    marked = body.select("main:not([hidden]), [role=main]:not([hidden])")
    is_single = marked and all(marked[0] in other.ancestors for other in marked[1:])
    return marked[0] if is_single and marked[0].text.strip() else None


def _headline(root: Element, title: str, suspects: set[Element]) -> Element | None:
    """The heading most like the title. An h1 needs no likeness, but one that links home is a logo."""
    title_words = set(_WORD.findall(title.lower()))

    def likeness(heading: Element) -> float:
        words = _WORD.findall(heading.text.lower())
        link = heading.select_one("a[href]") or heading.closest("a[href]")
        if not words or (link and _HOME.fullmatch(link.attr("href") or "#") and size_of(link) >= size_of(heading)):
            return 0
        shared = len(title_words.intersection(words))
        if heading.tag != "h1" and (shared < len(set(words)) or shared * 2 <= len(title_words)):
            return 0
        return (shared + (2 if heading.tag == "h1" else 0)) * (1 if suspects.isdisjoint(heading.ancestors) else 0.5)

    best = max(root.select("h1, h2")[:_HEADLINES], key=likeness, default=None)
    return best if best and likeness(best) else None


def _may_hold_the_page(suspects: set[Element]) -> bool:
    return any(each.tag in _CONTAINERS and len(each.text) > _PARAGRAPHS for each in suspects)


def _is_misnamed(suspect: Element, weights: Weights, root: Element, headline: Element | None) -> bool:
    if suspect.tag in ("nav", "footer", "dialog"):
        return False
    return weights[suspect] > _SPARED or (headline is None and size_of(suspect) * 10 > size_of(root) * 9)


def _path_to(headline: Element | None, root: Element) -> list[Element]:
    above = [each for each in headline.ancestors if isinstance(each, Element)] if headline else []
    return above[above.index(root) :: -1] if root in above else []


def _without_surroundings(path: list[Element], weights: Weights) -> Element:
    content = path[0]
    for parent, child in pairwise(path):
        share = share_of(child, parent, weights)
        siblings = [each for each in parent if isinstance(each, Element) and each != child and each.text.strip()]
        if siblings and (child.tag not in _CONTAINERS or share < _MOST):
            break
        after = set(child.next_siblings)
        is_dominant = share >= _NEARLY_ALL and weights[child] > _PARAGRAPHS
        for sibling in siblings:
            own = size_of(sibling)
            # After an introduction, a long list of links is what the page is for.
            is_listing = sibling in after and own > weights.get(child, 0) and own > size_of(child)
            is_menu = linked_size_of(sibling) * 2 > own
            if not is_listing and not _continues(sibling, child) and (is_dominant or is_menu):
                sibling.extract()
    return content


def _continues(sibling: Element, content: Element) -> bool:
    """Whether it is more of the same text, and not a box beside it."""
    name = content.attr("class")
    is_alike = sibling.tag == content.tag and sibling.attr("class") == name and (name or content.tag == "section")
    return bool(is_alike or sibling.tag in ("p", "pre", "dl", "h2", "h3") or sibling.select_one("pre, dl, thead"))
