"""What a page says of itself, and its links other than <a>. One walk of the tree finds them all."""

import re
from collections.abc import Mapping

from turbohtml import Document, Element, Namespace

from graph_crawler.domain.value_objects.links import Tag

_TAGS = ("area", "base", "frame", "h1", "iframe", "link", "meta", "nav", "template", "title")
_NOT_INLINE = ("br", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "p", "script", "style")
_FOLLOWED_RELATIONS = {"canonical": Tag.CANONICAL, "next": Tag.PAGINATION, "prev": Tag.PAGINATION}
_ROBOTS_NAMES = ("robots", "graph-crawler")
_DIRECTIVES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_DIRECTIVE_VALUE = re.compile(r":\s*[^,\s]*")
_NOFOLLOW = re.compile(r"(?:^|[,;\s])(?:nofollow|none)(?:$|[,;\s])", re.IGNORECASE)


class Head:
    """It also takes inert templates out of the tree."""

    def __init__(self, tree: Document, headers: Mapping[str, str]) -> None:
        self.base: str | None = None
        self.metadata: dict[str, str] = {}
        self.links: list[tuple[str, str, int]] = []  # href, text, tags
        self.translations: dict[tuple[str, str], None] = {}  # language and href
        self.navs: list[Element] = []
        self._robots: list[str] = []
        if not self._read_elements(tree):
            tree.remove("template:not([shadowrootmode])")
            self._read_elements(tree)
        if "x-robots-tag" in headers:
            self._read_robots_header(headers["x-robots-tag"])
        if "refresh" in headers:  # it reads as the meta tag does
            content = headers["refresh"].partition("\n")[0].encode("latin-1", "replace").decode(errors="replace")
            self._read_meta(Element("meta", {"http-equiv": "refresh", "content": content}))
        if self._robots:
            self.metadata["robots"] = ", ".join(dict.fromkeys(filter(None, map(_words, self._robots))))
        if (root := tree.root) and (lang := root.attr("lang") or root.attr("xml:lang")):
            self.metadata["lang"] = lang.strip()

    @property
    def forbids_following(self) -> bool:
        return bool(self._robots and _NOFOLLOW.search(_DIRECTIVE_VALUE.sub("", self.metadata["robots"])))

    def _read_elements(self, tree: Document) -> bool:
        """False if it met an inert template, and must start again without those."""
        metadata = self.metadata
        for element in tree.iter_elements(_TAGS):
            match tag := element.tag:
                case "meta":
                    self._read_meta(element)
                case "link":
                    if (rel := element.attr("rel")) and rel != "stylesheet":
                        self._read_link(element)
                case "nav":
                    self.navs.append(element)
                case "title" | "h1":
                    if tag not in metadata and element.namespace is Namespace.HTML:
                        metadata[tag] = _words(element.text) if tag == "title" else label(element)
                case "base" if element.namespace is Namespace.HTML:
                    self.base = element.attr("href") if self.base is None else self.base
                case "area":
                    self.links.append((element.attr("href") or "", _words(element.attr("alt")), nofollow_tag(element)))
                case "frame" | "iframe":
                    self.links.append((element.attr("src") or "", _words(element.attr("title")), Tag.FRAME))
                case "template" if element.attr("shadowrootmode") is None:
                    return False
        return True

    def _read_meta(self, meta: Element) -> None:
        if name := meta.attr("name"):
            name = name.strip().lower()
            if name in _ROBOTS_NAMES:
                self._robots.append(meta.attr("content") or "")
            elif name in ("description", "keywords") and name not in self.metadata:
                self.metadata[name] = _words(meta.attr("content"))
        elif (meta.attr("http-equiv") or "").lower() == "refresh" and not meta.closest("noscript"):
            self.links += [(link.url, "", Tag.REFRESH) for link in meta.links() if link.attribute == "content"]

    def _read_link(self, link: Element) -> None:
        for relation in _relations(link):
            language = link.attr("hreflang") if relation == "alternate" else None
            tags = Tag.ALTERNATE if language else _FOLLOWED_RELATIONS.get(relation)
            if tags and (href := (link.attr("href") or "").strip()):
                self.links.append((href, "", tags | Tag.UNCLICKABLE))
                if tags == Tag.CANONICAL:
                    self.metadata.setdefault("canonical", href)
                elif language:
                    self.translations[language.strip(), href] = None

    def _read_robots_header(self, header: str) -> None:
        """A line may begin with the name of the robot that it is for."""
        for line in header.splitlines():
            agent, colon, directives = (part.strip() for part in line.partition(":"))
            if not colon or "," in agent or agent.lower() in _DIRECTIVES_WITH_VALUES:
                self._robots.append(line)
            elif agent.lower() in _ROBOTS_NAMES:
                self._robots.append(directives)


def label(element: Element) -> str:
    """What a reader sees of a link or heading: its text, else an image's alt."""
    if text := _words(element.to_text() if any(element.iter_elements(_NOT_INLINE)) else element.text):
        return text
    return next((alt for image in element.iter_elements("img") if (alt := _words(image.attr("alt")))), "")


def nofollow_tag(element: Element) -> int:
    return Tag.NOFOLLOW if "nofollow" in _relations(element) else 0


def _relations(element: Element) -> list[str]:
    return (element.attr("rel") or "").lower().replace(",", " ").split()


def _words(text: str | None) -> str:
    return " ".join(text.split()) if text else ""
