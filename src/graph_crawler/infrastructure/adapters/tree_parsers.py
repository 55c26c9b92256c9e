"""Builders of `context.html_tree`, for the libraries that plugin authors know. Each is imported on first use."""

import warnings
from importlib.util import find_spec
from typing import Any

from graph_crawler.domain.errors import MissingExtra


class BeautifulSoupAdapter:
    """Gives a `bs4.BeautifulSoup`."""

    def __init__(self, features: str = "lxml") -> None:
        self.features = features

    def parse(self, html: str) -> Any:
        from bs4 import BeautifulSoup, UnusualUsageWarning

        with warnings.catch_warnings():  # a page may look like XML or a URL, through no fault of the user's
            warnings.simplefilter("ignore", UnusualUsageWarning)
            return BeautifulSoup(html, self.features)


class LxmlAdapter:
    """Gives the root `lxml.html.HtmlElement`."""

    def parse(self, html: str) -> Any:
        from lxml import etree
        from lxml.html import HTMLParser

        # As bytes, since lxml refuses a string that begins with an XML declaration.
        parser = HTMLParser(encoding="utf-8", huge_tree=True)
        root = etree.fromstring(html.encode("utf-8", "replace") or b" ", parser)
        return parser.makeelement("html") if root is None else root


class ScrapyAdapter:
    """Gives a `parsel.Selector`, as Scrapy's `response.selector` is."""

    def __init__(self) -> None:
        if find_spec("parsel") is None:
            raise MissingExtra("ScrapyAdapter", "scrapy")

    def parse(self, html: str) -> Any:
        from parsel import Selector

        return Selector(text=html, type="html")


lxmlAdapter = LxmlAdapter  # the specification's spelling
