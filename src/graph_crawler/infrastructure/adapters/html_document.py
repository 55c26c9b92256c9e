"""Links, metadata and text from one parse of a page."""

from typing import Any

from graph_crawler.domain import urls
from graph_crawler.domain.errors import PageRejected
from graph_crawler.domain.limits import MAX_LINK_CHARACTERS, MAX_LINKS
from graph_crawler.domain.value_objects.links import Links, Tag
from graph_crawler.domain.value_objects.response import FetchResponse
from graph_crawler.infrastructure.adapters.html_head import Head, label, nofollow_tag
from graph_crawler.infrastructure.adapters.html_parsing import parse
from graph_crawler.infrastructure.adapters.html_regions import template_links
from graph_crawler.infrastructure.adapters.script_signs import is_shell


class HtmlDocument:
    def __init__(self, url: str, response: FetchResponse) -> None:
        self.tree, self._charset = parse(response)
        self._head = head = Head(self.tree, response.headers)
        self._is_rendered = response.rendered_from is not None
        self._charset = response.rendered_from or self._charset
        self._url = url
        self._base = (head.base and urls.resolve(url, head.base, self._charset)) or url.partition("#")[0]
        self._resolver = urls.resolver_for(self._base, self._charset)

    def resolve(self, href: str) -> str | None:
        return self._resolver.resolve(self._base, href)

    def text(self) -> str:
        return self.tree.to_text()

    def metadata(self) -> dict[str, Any]:
        found: dict[str, Any] = self._head.metadata.copy()
        if translations := self._head.translations:
            found["hreflang"] = [[code, self.resolve(href) or ""] for code, href in translations]
        if href := found.get("canonical"):
            found["canonical"] = self.resolve(href) or urls.without_credentials(href)
        return found

    def links(self) -> Links:
        links = self._anchor_links(self._route_links() if self._is_rendered else Links())
        characters = 0
        for href, text, tags in self._head.links:
            if href.strip() and (url := self.resolve(href)):
                links.add(url, text, tags)
                _check_size(links, characters := characters + len(url))
        if self._head.forbids_following:
            links.tags = {url: links.tags.get(url, 0) | Tag.NOFOLLOW for url in links.anchors}
        return links

    def is_shell(self) -> bool:
        return not self._is_rendered and is_shell(self.tree)

    def _route_links(self) -> Links:
        """To a single-page app, `#/a` is a page of its own. Such links are then hidden from the usual search."""
        links, in_template = Links(), template_links(self.tree, self._head.navs)
        for element in self.tree.select('a[href*="#/"], a[href*="#!"]'):
            if url := self.resolve(href := element.attr("href") or ""):
                tags = nofollow_tag(element) | Tag.TEMPLATE * (element in in_template)
                links.add(url + urls.route_of(href), label(element), tags)
                del element.attrs["href"]
        return links

    def _anchor_links(self, links: Links) -> Links:
        """This loop sees every link of a site, so it does as little as it can for a repeated one."""
        anchors, resolver = links.anchors, self._resolver
        settled = {""} if self._head.base is None else set()  # hrefs to which another link could add nothing
        in_template, labelled = template_links(self.tree, self._head.navs), set[str]()  # labelled: there, with a text
        characters = 0
        for element in self.tree.iter_elements("a"):
            href = element.attr("href")
            if href is None or (address := href.partition("#")[0]) in settled:
                continue
            tags = 0
            if element in in_template:
                if address in labelled:
                    continue
                tags = Tag.TEMPLATE
            url = resolver[address] or self.resolve(href)
            if url is None:
                continue
            text = element.text
            # Bare text, or short text in one element, needs no look for blocks, breaks or styles.
            inner = len(element[0]) if len(element) == 1 else 2
            is_simple = not inner or (inner == 1 and len(text) < 50 and "{" not in text)
            text = (is_simple and " ".join(text.split())) or label(element)
            if element.attr("rel") and nofollow_tag(element):
                links.add(url, text, tags | Tag.NOFOLLOW)
            else:
                if url in anchors:
                    links.add(url, text, tags)
                else:
                    anchors[url] = text
                    if tags:
                        links.tags[url] = tags
                if text:
                    (labelled if tags else settled).add(address)
            characters += len(url) + len(text)
            if characters > MAX_LINK_CHARACTERS:
                break
        _check_size(links, characters)
        return links


def _check_size(links: Links, characters: int) -> None:
    if len(links.anchors) > MAX_LINKS:
        raise PageRejected(f"it has more than the limit of {MAX_LINKS:,} links")
    if characters > MAX_LINK_CHARACTERS:
        raise PageRejected(f"its links have more than the limit of {MAX_LINK_CHARACTERS:,} characters")
