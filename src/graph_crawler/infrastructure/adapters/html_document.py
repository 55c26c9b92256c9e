"""Links, metadata and text from one parse of a page."""

import re
from collections import defaultdict

from turbohtml import Element, Namespace

from graph_crawler.domain import urls
from graph_crawler.domain.errors import PageRejected
from graph_crawler.domain.limits import MAX_LINK_CHARACTERS, MAX_LINKS
from graph_crawler.domain.value_objects.links import Links, Tag
from graph_crawler.domain.value_objects.response import FetchResponse
from graph_crawler.infrastructure.adapters.html_parsing import parse

_RARE_TAGS = ("area", "base", "frame", "h1", "iframe", "link", "meta", "template", "title")
_META_NAMES = frozenset({"description", "keywords"})
_ROBOTS_NAMES = frozenset({"robots", "graph-crawler"})
_DIRECTIVES_WITH_VALUES = frozenset({"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"})
_NOFOLLOW = re.compile(r"(?:^|[,\s])(?:nofollow|none)(?:$|[,\s])", re.IGNORECASE)
_DIRECTIVE_VALUE = re.compile(r":\s*[^,]*")
_REFRESH_HEADER = re.compile(r"""\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"'\n]+)""", re.IGNORECASE)
_LINK_RELATIONS = {"canonical": Tag.CANONICAL, "next": Tag.PAGINATION, "prev": Tag.PAGINATION}


class HtmlDocument:
    def __init__(self, url: str, response: FetchResponse) -> None:
        self._headers = response.headers
        self.tree, charset = parse(response)
        self._rare = self._find_rare_elements()
        base = next((href for element in self._rare["base"] if (href := element.attr("href")) is not None), None)
        self._url = url
        self._base = base and urls.resolve(url, base, charset)
        self.resolve = urls.Resolver(self._base or url, charset).resolve
        self._robots = self._find_robots_directives()

    def text(self) -> str:
        return self.tree.to_text()

    def metadata(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for tag in ("title", "h1"):
            for element in self._rare[tag]:
                if element.namespace is Namespace.HTML:
                    found[tag] = _words(element.text) if tag == "title" else _label(element)
                    break
        for meta in self._rare["meta"]:
            if (name := (meta.attr("name") or "").strip().lower()) in _META_NAMES:
                found.setdefault(name, _words(meta.attr("content") or ""))
        for link in self._rare["link"]:
            if "canonical" in _relations(link) and (href := (link.attr("href") or "").strip()):
                found["canonical"] = self.resolve(href) or urls.without_credentials(href)
                break
        if self._robots:
            found["robots"] = self._robots
        if self.tree.root and (lang := self.tree.root.attr("lang") or self.tree.root.attr("xml:lang")):
            found["lang"] = lang.strip()
        return found

    def links(self) -> Links:
        links = self._anchor_links()
        for tag, href, text, tags in self._other_links():
            if href and href.strip() and (url := self.resolve(href)):
                links.add(url, _words(text or ""), tags | (_nofollow(tag) if tag else 0))
        if len(links.anchors) > MAX_LINKS:
            raise _too_many_links()
        if self._robots and _NOFOLLOW.search(_DIRECTIVE_VALUE.sub("", self._robots)):
            links.tags = {url: links.tags.get(url, 0) | Tag.NOFOLLOW for url in links.anchors}
        return links

    def _anchor_links(self) -> Links:
        """This loop sees every link of a site, so it does as little as it can for a repeated one."""
        links, resolve = Links(), self.resolve
        anchors = links.anchors
        settled = set() if self._base else {""}  # hrefs to which another link could add nothing
        characters = 0
        for element in self.tree.iter_elements("a"):
            href = element.attr("href")
            if href is None or (address := href.partition("#")[0]) in settled:
                continue
            url = resolve(href)
            if url is None:
                settled.add(address)
                continue
            text = _label(element)
            tags = _nofollow(element) if element.attr("rel") else 0
            if tags or url in anchors:
                links.add(url, text, tags)
            else:
                anchors[url] = text
            if text and not tags:
                settled.add(address)
            characters += len(url) + len(text)
            if characters > MAX_LINK_CHARACTERS or len(anchors) > MAX_LINKS:
                raise _too_many_links()
        return links

    def _other_links(self) -> list[tuple[Element | None, str | None, str | None, int]]:
        """Each as the element whose `rel` counts, the href, the text and the tags."""
        rare = self._rare
        found: list[tuple[Element | None, str | None, str | None, int]]
        found = [(area, area.attr("href"), area.attr("alt"), 0) for area in rare["area"]]
        found += [(None, frame.attr("src"), frame.attr("title"), Tag.FRAME) for frame in rare["frame"] + rare["iframe"]]
        for link in rare["link"]:
            for relation in _relations(link):
                is_translation = relation == "alternate" and link.attr("hreflang")
                if tags := Tag.ALTERNATE if is_translation else _LINK_RELATIONS.get(relation):
                    found.append((None, link.attr("href"), None, tags | Tag.HEAD_ONLY))
        for meta in rare["meta"]:
            if meta.attr("http-equiv") and not meta.closest("noscript"):
                found += [(None, link.url, None, Tag.REFRESH) for link in meta.links() if link.attribute == "content"]
        if "refresh" in self._headers and (refresh := _REFRESH_HEADER.match(self._headers["refresh"])):
            found.append((None, refresh[1], None, Tag.REFRESH))
        return found

    def _find_rare_elements(self) -> defaultdict[str, list[Element]]:
        """One walk for all of them. Templates are inert, unless they declare a shadow root."""
        rare = defaultdict[str, list[Element]](list)
        for element in self.tree.iter_elements(_RARE_TAGS):
            rare[element.tag].append(element)
        if any(template.attr("shadowrootmode") is None for template in rare["template"]):
            self.tree.remove("template:not([shadowrootmode])")
            return self._find_rare_elements()
        return rare

    def _find_robots_directives(self) -> str:
        """From the meta tags and X-Robots-Tag together, leaving out those meant for other robots."""
        values = [
            meta.attr("content") or ""
            for meta in self._rare["meta"]
            if (meta.attr("name") or "").strip().lower() in _ROBOTS_NAMES
        ]
        for line in self._headers.get("x-robots-tag", "").splitlines():
            agent, colon, directives = (part.strip() for part in line.partition(":"))
            if not colon or "," in agent or agent.lower() in _DIRECTIVES_WITH_VALUES:
                values.append(line)
            elif agent.lower() in _ROBOTS_NAMES:
                values.append(directives)
        return ", ".join(dict.fromkeys(filter(None, map(_words, values)))) if values else ""


def _words(text: str) -> str:
    return " ".join(text.split())


def _label(element: Element) -> str:
    """What a reader sees of a link or heading: its text, else an image's alt."""
    text = element.text
    if len(element) > 1 or "{" in text:  # children may be blocks, breaks, scripts or styles
        text = element.to_text() if element.select_one(_NOT_INLINE) else text
    if text := " ".join(text.split()):
        return text
    return next((alt for image in element.iter_elements("img") if (alt := _words(image.attr("alt") or ""))), "")


_NOT_INLINE = "br, div, p, h1, h2, h3, h4, h5, h6, li, script, style"


def _relations(element: Element) -> list[str]:
    return (element.attr("rel") or "").lower().replace(",", " ").split()


def _nofollow(element: Element) -> int:
    return Tag.NOFOLLOW if "nofollow" in _relations(element) else 0


def _too_many_links() -> PageRejected:
    return PageRejected(
        f"it has more than the limit of {MAX_LINKS:,} links, or {MAX_LINK_CHARACTERS:,} characters in them"
    )
