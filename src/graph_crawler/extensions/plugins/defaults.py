"""The plugins that every crawl has, unless `default_plugins=False`. They share one parse."""

from graph_crawler.domain.interfaces.plugin import BaseNodePlugin, NodePluginContext


class MetadataExtractorPlugin(BaseNodePlugin):
    """title, h1, description, keywords, canonical, robots and lang."""

    name = "metadata"

    def execute(self, context: NodePluginContext) -> NodePluginContext:
        context.metadata.update(context.document.metadata())
        return context


class LinkExtractorPlugin(BaseNodePlugin):
    name = "links"

    def execute(self, context: NodePluginContext) -> NodePluginContext:
        context.links = context.document.links()
        context.extracted_links += context.links.anchors
        return context


class TextExtractorPlugin(BaseNodePlugin):
    name = "text"

    def execute(self, context: NodePluginContext) -> NodePluginContext:
        context.text = context.document.text()
        return context


def get_default_node_plugins() -> list[BaseNodePlugin]:
    return [MetadataExtractorPlugin(), LinkExtractorPlugin(), TextExtractorPlugin()]
