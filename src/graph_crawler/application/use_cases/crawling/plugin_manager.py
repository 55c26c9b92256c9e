from __future__ import annotations

import asyncio
import logging
from collections.abc import Iterable
from inspect import isawaitable, iscoroutinefunction
from typing import TYPE_CHECKING

from graph_crawler.application.use_cases.crawling.awaiting import call_hook
from graph_crawler.domain.errors import ConfigError, GraphCrawlerError, PageRejected, describe, unknown_name
from graph_crawler.domain.interfaces.plugin import BaseNodePlugin, NodePluginContext, NodePluginType
from graph_crawler.domain.lazy import default

if TYPE_CHECKING:
    from graph_crawler.domain.entities.node import Node

logger = logging.getLogger("graph_crawler")

_STEERING = ("should_scan", "can_create_edges", "priority")


class NodePluginManager:
    """Runs plugins hook by hook, in the order given. Without an argument it holds the default ones."""

    def __init__(self, plugins: Iterable[BaseNodePlugin] | None = None) -> None:
        self.plugins: list[BaseNodePlugin] = []
        self.hooks: dict[NodePluginType, list[BaseNodePlugin]] = {hook: [] for hook in NodePluginType}
        self._set_up: list[BaseNodePlugin] = []
        for plugin in default("plugins")() if plugins is None else plugins:
            self.register(plugin)

    @property
    def may_wait(self) -> bool:
        return any(iscoroutinefunction(plugin.execute) for plugin in self.plugins)

    def register(self, plugin: BaseNodePlugin) -> None:
        hook = getattr(plugin, "plugin_type", NodePluginType.ON_HTML_PARSED)
        if hook not in self.hooks:
            raise unknown_name(f"plugin_type of {_name(plugin)}", hook, NodePluginType)
        self.plugins.append(plugin)
        self.hooks[hook].append(plugin)

    def split(self) -> tuple[NodePluginManager, NodePluginManager]:
        """The ON_NODE_CREATED plugins, which stay with the crawl, and the rest, which go where pages are scanned."""
        welcoming = self.hooks[NodePluginType.ON_NODE_CREATED]
        return NodePluginManager(welcoming), NodePluginManager(each for each in self.plugins if each not in welcoming)

    async def __aenter__(self) -> None:
        try:
            await self.setup()
        except BaseException:
            await self.teardown()
            raise

    async def __aexit__(self, *exception: object) -> None:
        await self.teardown()

    async def setup(self) -> None:
        for plugin in self.plugins:
            try:
                await call_hook(plugin, "setup")
            except GraphCrawlerError:
                raise
            except Exception as error:
                raise ConfigError(f"the plugin {_name(plugin)} could not be set up: {describe(error)}") from error
            self._set_up.append(plugin)

    async def teardown(self) -> None:
        while self._set_up:
            plugin = self._set_up.pop()
            try:
                await call_hook(plugin, "teardown")
            except Exception:  # the crawl's result matters more
                logger.exception("the plugin %s failed in teardown", _name(plugin))

    async def execute(self, hook: NodePluginType, context: NodePluginContext) -> NodePluginContext:
        """A plugin that raises is noted in `context.errors`, and the rest still run."""
        for plugin in self.hooks[hook]:
            try:
                result = plugin.execute(context)
                if result is not context:
                    result = await result if isawaitable(result) else result
                    if isinstance(result, NodePluginContext):
                        vars(context).update(vars(result))
                if (
                    type(context.extracted_links) is not list
                    or type(context.metadata) is not dict
                    or type(context.user_data) is not dict
                ):
                    _restore_types(context)
            except PageRejected:
                raise
            except (Exception, asyncio.CancelledError) as error:
                if (task := asyncio.current_task()) and task.cancelling():  # it is we who are cancelled
                    raise
                context.errors[_name(plugin)] = describe(error)
                logger.debug("the plugin %s failed on %s", _name(plugin), context.url, exc_info=True)
        return context

    async def steer(self, context: NodePluginContext) -> None:
        """Run ON_NODE_CREATED. Plugins may steer through the context or through its node."""
        before = [getattr(context, name) for name in _STEERING]
        await self.execute(NodePluginType.ON_NODE_CREATED, context)
        for name, was in zip(_STEERING, before, strict=True):
            value = getattr(context, name)
            if value == was and context.made_node:
                value = getattr(context.made_node, name)
            try:
                setattr(context, name, int(value) if name == "priority" else bool(value))
            except (TypeError, ValueError, OverflowError):
                context.errors["priority"] = f"a priority is a number, not {value!r}"
                setattr(context, name, was)
        if node := context.made_node:
            for name in (*_STEERING, "metadata", "user_data"):
                setattr(node, name, getattr(context, name))
            node.plugin_errors |= context.errors

    def announce(self, node: Node) -> None:
        """ON_NODE_CREATED for a Node made by hand, whose constructor cannot await."""
        if self.hooks[NodePluginType.ON_NODE_CREATED]:
            state = {name: getattr(node, name) for name in (*_STEERING, "metadata", "user_data")}
            default("run_sync")(self.steer(NodePluginContext(node, node.url, node.depth, **state)))


def _name(plugin: BaseNodePlugin) -> str:
    return str(getattr(plugin, "name", type(plugin).__name__))


def _restore_types(context: NodePluginContext) -> None:
    """A plugin may have put any iterable or mapping in their place. What is neither is its error."""
    for name, kind in (("extracted_links", list), ("metadata", dict), ("user_data", dict)):
        if type(value := getattr(context, name)) is not kind:
            setattr(context, name, kind())
            setattr(context, name, kind(value or ()))
