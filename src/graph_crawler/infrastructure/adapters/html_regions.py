"""Which links belong to a page's template: its menus, header, sidebars and footer."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from turbohtml import Document, Element

_LANDMARKS = frozenset({"nav", "header", "footer", "aside"})
_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "menubar"})
_LAYOUT = frozenset({"div", "ul", "table", "tbody", "tr", "td", "section", "form", "center"})
# For each level below <body>: how many children at each end may be template. What lies between is content.
_CHILDREN = (20, 8, 4, 2, 2, 2)
_PROSE = frozenset({"p", "h2", "h3", "pre", "dl"})
_NAMES = re.compile(
    r"(?<![a-z])(?:(?:top|main|site|sub|side|global|page)?(?:nav(?:bar|igation|header|footer)?|menu(?:bar)?)"
    r"|(?:site|page)?(?:header|footer)|(?:sphinx)?sidebar|masthead|breadcrumbs?|topbar|pagination|pager)s?(?![a-z])"
)
_STATES = re.compile(r"(?<![a-z])(?:has|with|without|no|for|is)[-_]\S*|\S*(?:content|layout)\S*")  # as in has-sidebar


def template_links(tree: Document, navs: list[Element]) -> set[Element]:
    """The <a> elements outside the main landmark or in a <nav>. With no such landmark, those in named regions."""
    main = tree.select_one("main:not([hidden]), [role=main]")
    if main is not None and len(main):
        regions: Iterable[Element] = _around(main)
    else:
        body = next(tree.iter_elements("body"), None)
        regions = () if body is None else _named_regions(body, len(_CHILDREN))
    links = set[Element]()
    for region in (*regions, *navs):
        links.update(region.iter_elements("a", include_self=True))
    return links


def _around(inner: Element) -> Iterator[Element]:
    while isinstance(outer := inner.parent, Element) and inner.tag != "body":
        yield from [child for child in outer if type(child) is Element and child != inner]
        inner = outer


def _named_regions(parent: Element, levels: int) -> Iterator[Element]:
    children = [child for child in parent if type(child) is Element]
    reach = _CHILDREN[-levels]
    del children[reach:-reach]
    tags = [child.tag for child in children]
    if levels < len(_CHILDREN) and not _PROSE.isdisjoint(tags):
        levels = 1  # this is the text already, and its sections need no look
    for child, tag in zip(children, tags, strict=True):
        if tag in _LANDMARKS:
            yield child
        elif tag in _LAYOUT:
            if child.attr("role") in _ROLES or (_is_named(child.attr("class"), child.attr("id")) and not _wraps(child)):
                yield child
            elif levels > 1 and any(child.iter_elements("a")):
                yield from _named_regions(child, levels - 1)


@lru_cache(maxsize=4096)
def _is_named(classes: str | None, identifier: str | None) -> bool:
    """An id counts only if it is the name and no more: `using-menus` is a section of the text."""
    words = _STATES.sub("", (classes or "").lower())
    return bool(_NAMES.search(words) or _NAMES.fullmatch(re.sub("[-_]", "", (identifier or "").lower())))


def _wraps(region: Element) -> bool:
    """Whether, for all its name, it holds the content."""
    return any(region.iter_elements("article")) or (any(region.iter_elements("h1")) and any(region.iter_elements("p")))
