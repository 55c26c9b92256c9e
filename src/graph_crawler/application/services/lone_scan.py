from __future__ import annotations

from typing import TYPE_CHECKING

from graph_crawler.application.context.dependency_registry import DependencyRegistry
from graph_crawler.application.use_cases.crawling.job import Job
from graph_crawler.application.use_cases.crawling.node_scanner import NodeScanner
from graph_crawler.application.use_cases.crawling.plugin_manager import NodePluginManager
from graph_crawler.domain.entities.node_mapping import SHARED_FIELDS
from graph_crawler.domain.value_objects.page import Page, decode_text
from graph_crawler.domain.value_objects.response import FetchResponse

if TYPE_CHECKING:
    from graph_crawler.domain.entities.node import Node


async def scan_alone(node: Node, html: str | bytes) -> list[str]:
    """`node.process_html`: the crawl's own scan, outside any crawl."""
    parts = DependencyRegistry.configured(
        plugin_manager=node.plugin_manager, tree_parser=node.tree_parser, hash_strategy=node.hash_strategy
    )
    scanner = NodeScanner(parts["plugin_manager"] or NodePluginManager(), parts["tree_parser"], parts["hash_strategy"])
    page = Page(**{name: getattr(node, name) for name in SHARED_FIELDS})
    if node.content_hash is not None:  # what an earlier scan found is not this markup's
        page.metadata, page.plugin_errors = {}, {}
    response = FetchResponse(node.url, html) if isinstance(html, str) else FetchResponse(node.url, body=html)
    response.status_code = node.status_code
    visit = await scanner.scan(Job(node.url, node.depth, page, node), response)
    for name in SHARED_FIELDS:
        setattr(node, name, getattr(visit.page, name))
    node.text = None if visit.text is None else decode_text(visit.text)
    return [url for url in visit.links.anchors if url != node.url] if visit.links else []
