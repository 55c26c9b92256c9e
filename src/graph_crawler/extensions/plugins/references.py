"""What `check_assets`, `check_fragments` and `base_url` add to a scan."""

import re

from graph_crawler.domain import urls
from graph_crawler.domain.interfaces.plugin import BaseNodePlugin, NodePluginContext
from graph_crawler.domain.value_objects.links import Tag
from graph_crawler.extensions.plugins.page_references import asset_hrefs, clickable_hrefs, fragment_targets

_MEANT_AS_LINK = re.compile(r"\s*(?:https?:|file:|[a-z]:[/\\])", re.IGNORECASE).match
_NAMES_ITS_HOST = re.compile(r"\s*(?:[a-z][a-z0-9+.-]*:|[/\\]{2})", re.IGNORECASE).match


class AssetsPlugin(BaseNodePlugin):
    name = "assets"

    def execute(self, context: NodePluginContext) -> NodePluginContext:
        document = context.document
        for href in asset_hrefs(document.tree):
            if url := document.resolve(href):
                if url not in context.links.anchors:
                    context.extracted_links.append(url)
                context.links.add(url, "", Tag.ASSET | Tag.UNCLICKABLE)
        return context


class FragmentsPlugin(BaseNodePlugin):
    name = "fragments"

    def execute(self, context: NodePluginContext) -> NodePluginContext:
        document, by_address = context.document, dict[str, list[str]]()
        for href in clickable_hrefs(document.tree):
            if ":" in href and _MEANT_AS_LINK(href) and not document.resolve(href):
                context.unusable_hrefs.append(urls.without_credentials(href)[:200])
            address, _, fragment = href.partition("#")
            if fragment:
                by_address.setdefault(address, []).append(fragment.strip())
        for address, fragments in by_address.items():
            if url := document.resolve(address):
                context.fragments.setdefault(url, []).extend(fragments)
        context.ids = fragment_targets(document.tree)
        return context


class EscapesPlugin(BaseNodePlugin):
    """Tags the links that leave the folder `base_url` without naming a host, as that is seldom meant."""

    name = "escapes"

    def execute(self, context: NodePluginContext) -> NodePluginContext:
        base, links, document = self.config["base_url"], context.links, context.document
        origin = urls.origin_of(base) + "/"
        outside = {url for url in links.anchors if url.startswith(origin) and not (url + "/").startswith(base)}
        if outside and context.url.startswith(base):
            for href in (*clickable_hrefs(document.tree), *asset_hrefs(document.tree)):
                may_climb = ".." in href or href.lstrip().startswith(("/", "\\"))
                if may_climb and not _NAMES_ITS_HOST(href) and (url := document.resolve(href)) in outside:
                    links.tags[url] = links.tags.get(url, 0) | Tag.ESCAPING
        return context
