"""Links and images that still work away from the page."""

import re
from collections.abc import Callable

from turbohtml import Element, Text

Resolve = Callable[[str], str | None]

_PERMALINK_MARKS = frozenset(("¶", "#", "§", "🔗", "⚓", "∞", "\uf0c1"))  # the last is Font Awesome's chain
_PERMALINK_WORDS = frozenset(("link", "permalink", "anchor"))
_INVISIBLE = " \t\r\n\xa0\u200b\ufe0e\ufe0f"
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_SHORT_ALT = 25  # characters; "yes" may stand in many cells, but a whole caption is worth reading once
_READ_AS_MARKUP = re.compile(r"[\0- ()<>`\\|]")


def tidy_links(content: Element, resolve: Resolve) -> None:
    _tidy_images(content, resolve)
    _unlink_headings(content)
    targets = _Targets(resolve)
    for link in content.select("a[href]"):
        href, text = link.attr("href") or "", link.text
        label = text.strip(_INVISIBLE)
        if (label in _PERMALINK_MARKS and "#" in href) or not (label or link.select_one("img")):
            link.replace_with(Text(" " if text.isspace() else ""))
        elif target := targets[href]:
            link.attrs["href"] = target
            if link.attr("title"):
                del link.attrs["title"]
        else:
            del link.attrs["href"]


class _Targets(dict[str, str]):
    """By href. Empty for what no reader could follow, such as `javascript:`."""

    def __init__(self, resolve: Resolve) -> None:
        self._resolve = resolve

    def __missing__(self, href: str) -> str:
        address, _, fragment = href.strip().partition("#")
        if fragment:
            target = (page := self[address]) and f"{page}#{_escaped(fragment)}"
        else:
            is_not_web = address.lower().startswith(("mailto:", "tel:", "sms:", "ftp:", "ftps:"))
            target = _escaped(address if is_not_web else self._resolve(address) or "")
        self[href] = target
        return target


def _escaped(url: str) -> str:
    return _READ_AS_MARKUP.sub(lambda found: f"%{ord(found[0]):02X}", url)


def _unlink_headings(content: Element) -> None:
    """A heading's link into its own page is a permalink, whether it is a word beside the title or the title itself."""
    for heading in content.select("h1, h2, h3, h4, h5, h6"):
        for link in heading.select('a[href^="#"]'):
            label = link.text.strip(_INVISIBLE)
            is_beside = label.lower() in _PERMALINK_WORDS and label != heading.text.strip(_INVISIBLE)
            if is_beside or label in _PERMALINK_MARKS or not label:
                link.extract()
            else:
                del link.attrs["href"]


def _tidy_images(content: Element, resolve: Resolve) -> None:
    described = {heading.text.strip() for heading in content.select("h1")}
    for image in content.select("img"):
        source = next(filter(None, map(image.attr, _LAZY_SOURCES)), "")
        url, alt = source and resolve(source), image.attr("alt")
        if not url or alt == "" or image.attr("width") in ("0", "1"):  # decoration, or a tracking pixel
            image.extract()
            continue
        alt = "" if alt is None or (alt in described and len(alt) > _SHORT_ALT) else alt
        described.add(alt)
        image.replace_with(Element("img", {"src": _escaped(url), "alt": alt}))
