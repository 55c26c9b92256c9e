"""What markup says is not content: by tag, by role, or by the words in a class or id."""

import re
from functools import lru_cache

from turbohtml import Element

from graph_crawler.extensions.page_markdown.measures import linked_size_of, size_of

# Nothing in these is text for a reader.
UNREADABLE = (
    "head, script, style, template, svg, canvas, iframe, object, embed, noembed, noframes, audio, video, map,"
    "input, select, textarea, datalist"
)

_TAGS = frozenset(("nav", "footer", "dialog", "noscript"))
_STORY_TAGS = frozenset(("aside", "button", "figcaption", "form", "header"))
_ROLES = frozenset(
    ("navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog", "menu", "menubar")
)
_NAMES = re.compile(
    r"\b(?:\w*sidebar\w*|(?<!card )(?<!quote )\w*footer|masthead|site header|toolbar|skip (?:link|to|nav)\w*"
    r"|breadcrumbs?|headerlink|editsection|sr only|screen reader|visually ?hidden|noprint|consent|gdpr|modal|popup"
    r"|newsletter|cookies? (?:bar|banner|notice|law)|ads?|advert\w*|sponsored"
    r"|comments|comment (?:list|respond|form)|disqus)\b"
)
# True only of something with links in it: a restaurant has a menu too, and a company a share price.
_LINK_NAMES = re.compile(
    r"\b(?:(?:top|main|sub|side|site|global)?(?:nav|menu)(?:bar|igation|header|links?)?|pagination|pager"
    r"|share|sharing|social)\b"
)
# Around a story these are distractions. Elsewhere they may be what the page is for.
_STORY_NAMES = re.compile(
    r"\b(?:comment|related\w*|recommend\w*|popular|trending|promo\w*|subscri\w+|signup|sign up|byline|author|bio"
    r"|meta|date|timestamp|tags|credits?|caption|gallery|slideshow|carousel|teaser|more|cta|copyright|disclaimer)\b"
)
_CONTENT_NAMES = re.compile(r"(?<!\S)(?:entry|post|article|story)[-_]*(?:content|body|text)(?!\S)|embed", re.IGNORECASE)
# A wrapper's state (`has-sidebar`), a post's subject (`tag-social`) or a utility class (`lg:pl-sidebar`).
_NOT_A_NAME = re.compile(r"(?:has|with|no|is|tag|category|module|language)[-_]|.*(?:[-_]with[-_]|[:\[])")
_WORD_BREAK = re.compile(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOTES = re.compile(r"note|admonition|callout|warning|tip\b|caution|danger")
_MARKED = ", ".join((*_TAGS, *_STORY_TAGS, ":is(div, ul, table, section)[id], [role], [style], [hidden]"))
_HEADINGS = "h1, h2, h3, h4, h5, h6, dt, summary"
_LONGEST_NAME = 1000


def find_furniture(root: Element, is_story: bool) -> set[Element]:
    """Suspects only: a careless name may be on the wrapper of the whole page."""
    named = [each for each in root.select("[class]") if _read_name(each.attr("class"), is_story)[0]]
    return {each for each in (*root.select(_MARKED), *named) if _is_furniture(each, is_story)}


def _is_furniture(element: Element, is_story: bool) -> bool:
    tag, attr = element.tag, element.attr
    name = attr("class") or ""
    if tag in _STORY_TAGS and (verdict := _by_place(element, name, is_story)) is not None:
        return verdict
    if attr("role") in _ROLES or (tag in _TAGS and not element.closest("blockquote")):
        return True
    if attr("hidden") is not None or ((style := attr("style")) and _HIDING_STYLE.search(style)):
        return not _unfolds(element)
    # A section's id is made from its heading, which may be about anything.
    if (tag in ("div", "ul", "table") or (is_story and tag == "section")) and "section" not in name:
        name = f"{name} {attr('id') or ''}"
    is_named, needs_links = _read_name(name, is_story)
    if not is_named or element.closest("pre, code"):
        return False
    return not needs_links or 0 < linked_size_of(element) * 5 >= size_of(element)


def _by_place(element: Element, name: str, is_story: bool) -> bool | None:
    """For the tags that are content in some places. None leaves it to the name."""
    match element.tag:
        case "button":
            return not element.closest(_HEADINGS) and not element.text.rstrip().endswith("?")
        case "aside":
            in_section = isinstance(parent := element.parent, Element) and parent.tag == "section"
            return not _NOTES.search(name) and (is_story or not in_section)
        case "header" if not element.closest("main, article, section"):
            return True
    return is_story or None


def _unfolds(element: Element) -> bool:
    """Whether hidden text is a tab or an answer, one click away."""
    if element.attr("role") in ("tabpanel", "region") or element.attr("hidden") == "until-found":
        return True
    before = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
    return before is not None and before.text.rstrip().endswith("?")


@lru_cache(maxsize=4096)
def _read_name(name: str, is_story: bool) -> tuple[bool, bool]:
    """Whether it names furniture, and whether that holds only if the element has links."""
    if len(name) > _LONGEST_NAME or _CONTENT_NAMES.search(name):
        return False, False
    words = _WORD_BREAK.sub(" ", " ".join(word for word in name.split() if not _NOT_A_NAME.match(word))).lower()
    if _NAMES.search(words) or (is_story and _STORY_NAMES.search(words)):
        return True, False
    return _LINK_NAMES.search(words) is not None, not is_story
