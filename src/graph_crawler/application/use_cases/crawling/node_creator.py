from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from graph_crawler.application.use_cases.crawling.plugin_manager import NodePluginManager
from graph_crawler.application.use_cases.crawling.scheduler import WANTED, Scheduler
from graph_crawler.application.use_cases.crawling.scope import Verdict
from graph_crawler.domain.entities.node_mapping import store_node
from graph_crawler.domain.errors import describe
from graph_crawler.domain.events.events import EventType
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.interfaces.plugin import NodePluginContext
from graph_crawler.domain.value_objects.outcome import NOT_WANTED, Outcome

if TYPE_CHECKING:
    from graph_crawler.domain.entities.node import Node

_VETOED = Verdict(Outcome.EXCLUDED, "a plugin or node class set should_scan to False")


class NodeCreator:
    """Gives the user's code its say on each new URL: the node factory, then ON_NODE_CREATED."""

    def __init__(
        self,
        scheduler: Scheduler,
        plugins: NodePluginManager,
        make_node: Callable[..., Node] | None,
        publish: Publisher,
    ) -> None:
        self._scheduler = scheduler
        self._graph = scheduler.graph
        self._plugins = plugins
        self._make_node = make_node
        self._publish = publish

    async def create(self, index: int) -> None:
        graph, table = self._graph, self._graph.table
        wanted = table.outcomes[index] not in NOT_WANTED
        node, errors = None, {}
        try:
            node = self._own_node(index, self._make_node) if self._make_node else None
        except Exception as error:
            errors["node"] = describe(error)
        page = table.page(index)
        state = node or page
        context = NodePluginContext(
            node,
            table.urls[index],
            table.depth(index),
            metadata=state.metadata,
            user_data=state.user_data,
            should_scan=node.should_scan if node else wanted,
            can_create_edges=state.can_create_edges,
            priority=state.priority,
            make_node=lambda context: self._plain_node(index, context),
        )
        context.errors |= errors
        await self._plugins.steer(context)
        if node := context.made_node:
            store_node(node, table, index)
            page = table.page(index)
        page.metadata, page.user_data, page.plugin_errors = context.metadata, context.user_data, context.errors
        page.can_create_edges, page.priority, page.should_scan = context.can_create_edges, context.priority, None
        # A plugin may overrule rules and traps, but cannot lead the crawl off its site.
        if context.should_scan != wanted and table.outcomes[index] is not Outcome.EXTERNAL:
            page.should_scan = context.should_scan
            self._scheduler.set_verdict(index, WANTED if context.should_scan else _VETOED)
        graph.put_page(index, page)
        for name, failure in context.errors.items():
            self._publish(EventType.PLUGIN_FAILED, url=context.url, plugin=name, error=failure)

    def _plain_node(self, index: int, context: NodePluginContext) -> Node:
        node = self._graph.node_at(index)
        node.metadata, node.user_data = context.metadata, context.user_data
        return node

    def _own_node(self, index: int, make_node: Callable[..., Node]) -> Node:
        graph, table = self._graph, self._graph.table
        node = make_node(url=table.urls[index], depth=table.depth(index), plugin_manager=None)
        node.restore_dependencies(*map(graph.dependencies.get, ("plugin_manager", "tree_parser", "hash_strategy")))
        page = table.page(index)
        node.depth, node.outcome, node.reason = table.depth(index), table.outcomes[index], table.reasons[index]
        node.should_scan &= node.outcome not in NOT_WANTED
        node.can_create_edges &= page.can_create_edges
        node.priority = node.priority or page.priority
        graph.kept_nodes[index] = node
        return node
