from collections.abc import Mapping
from copy import copy
from typing import Any

from turbohtml import Element

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.interfaces.plugin import BaseNodePlugin, NodePluginContext
from graph_crawler.domain.value_objects.settings import plugin_settings
from graph_crawler.extensions.page_markdown.code_blocks import remove_highlighting
from graph_crawler.extensions.page_markdown.furniture import UNREADABLE
from graph_crawler.extensions.page_markdown.main_content import main_content
from graph_crawler.extensions.page_markdown.rendering import render

_SETTINGS = ("keep", "drop")


class MarkdownPlugin(BaseNodePlugin):
    """Puts each page's main content in `user_data["markdown"]`.

    `keep` and `drop` are CSS selectors, or lists of them. Where `keep` matches, the Markdown is made from those
    elements and nothing is guessed. What `drop` matches is always left out.
    """

    name = "markdown"

    def __init__(self, config: Mapping[str, Any] | None = None, **settings: Any) -> None:
        settings = plugin_settings(self.name, _SETTINGS, config, settings)
        super().__init__({name: found for name in _SETTINGS if (found := _selectors(name, settings.get(name)))})

    def execute(self, context: NodePluginContext) -> NodePluginContext:
        document = context.document
        page = copy(document.tree.root)  # other plugins read the same tree
        kept, dropped = (_matches(page, self.config.get(name, ())) for name in _SETTINGS)
        for element in dropped:
            element.clear()
            element.extract()
        if kept:
            content = Element("div", children=[Element("div", children=[each]) for each in _outermost(kept)])
            remove_highlighting(content.remove(UNREADABLE))
            context.user_data["markdown_kept"] = True  # so that the site-wide step leaves it alone
        else:
            content = main_content(page)
        context.user_data["markdown"] = render(content, document.resolve)
        return context


def _selectors(setting: str, given: Any) -> list[str]:
    selectors = [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
    for selector in selectors:
        if not isinstance(selector, str):
            raise ConfigError(f"{setting} takes a CSS selector or a list of them, not {given!r}")
        try:
            Element("div").matches(selector)
        except (ValueError, RecursionError) as error:
            raise ConfigError(f"{setting}: {selector!r} is not a CSS selector: {error}") from None
    return selectors


def _matches(page: Element, selectors: list[str]) -> list[Element]:
    if not selectors:
        return []
    selector = ", ".join(selectors)
    return [page] if page.matches(selector) else page.select(selector)


def _outermost(elements: list[Element]) -> list[Element]:
    chosen = set(elements)
    return [element for element in elements if chosen.isdisjoint(element.ancestors)]
