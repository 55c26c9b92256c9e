from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from graph_crawler.application.context.dependency_registry import DependencyRegistry
from graph_crawler.application.services import stored_crawl
from graph_crawler.application.services.crawl_sources import folder_reader, landed_sites, unlinked_files
from graph_crawler.application.services.default_middleware import complete_chain, reads_bodies
from graph_crawler.application.services.driver_factory import create_driver
from graph_crawler.application.services.fingerprint import scan_fingerprint
from graph_crawler.application.services.keyword_factory import KeywordFactory
from graph_crawler.application.services.modes import MODES, Workplace
from graph_crawler.application.services.plugin_factory import create_plugin, default_plugins, with_defaults
from graph_crawler.application.services.storage_factory import create_storage
from graph_crawler.application.services.targets import Start, read_targets
from graph_crawler.application.use_cases.crawling.awaiting import call_hook
from graph_crawler.application.use_cases.crawling.committer import Committer
from graph_crawler.application.use_cases.crawling.fetcher import Fetcher
from graph_crawler.application.use_cases.crawling.link_processor import LinkProcessor
from graph_crawler.application.use_cases.crawling.middleware_chain import MiddlewareChain
from graph_crawler.application.use_cases.crawling.node_creator import NodeCreator
from graph_crawler.application.use_cases.crawling.node_scanner import NodeScanner
from graph_crawler.application.use_cases.crawling.parts import CrawlParts, Targets
from graph_crawler.application.use_cases.crawling.plugin_manager import NodePluginManager
from graph_crawler.application.use_cases.crawling.recorder import Recorder
from graph_crawler.application.use_cases.crawling.recrawl import Recrawl
from graph_crawler.application.use_cases.crawling.scheduler import Scheduler
from graph_crawler.application.use_cases.crawling.scope import Scope
from graph_crawler.application.use_cases.crawling.visitor import Visitor
from graph_crawler.domain.built_in import is_built_in
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.events.event_bus import EventBus
from graph_crawler.domain.events.publisher import Publisher
from graph_crawler.domain.interfaces.driver import IDriver
from graph_crawler.domain.interfaces.event_bus import IEventBus
from graph_crawler.domain.interfaces.plugin import BaseNodePlugin
from graph_crawler.domain.interfaces.storage import IStorage
from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.domain.value_objects.host import Hosts

if TYPE_CHECKING:
    from graph_crawler.application.use_cases.crawling.sitemap_reader import SitemapReader
    from graph_crawler.domain.entities.edge import Edge
    from graph_crawler.domain.entities.node import Node


@dataclass
class ApplicationContainer:
    """All that a spider depends on, and the only place where a crawl's parts are wired together."""

    driver: IDriver
    storage: IStorage
    scheduler: Scheduler
    event_bus: IEventBus
    plugins: list[BaseNodePlugin]
    middleware_chain: MiddlewareChain  # the defaults are added to it when the targets are known
    config: CrawlerConfig
    node_class: type[Node] | None = None
    edge_class: type[Edge] | None = None
    node_factory: Callable[..., Node] | None = None
    edge_factory: Callable[..., Edge] | None = None
    closes_driver: bool = True

    @classmethod
    def from_config(cls, config: CrawlerConfig, storage: IStorage | None = None) -> ApplicationContainer:
        registered = DependencyRegistry.get_plugin_manager()
        plugins = with_defaults(
            default_plugins(config),
            with_defaults(registered.plugins if registered else [], map(create_plugin, config.plugins)),
        )
        driver = create_driver(config.driver, config.driver_config)
        if "concurrency" not in config.given and getattr(driver, "concurrency", None) not in (None, config.concurrency):
            config = CrawlerConfig(**config.options(), concurrency=driver.concurrency)  # type: ignore[attr-defined]
        return cls(
            driver=driver,
            storage=create_storage(config.storage, config.storage_config) if storage is None else storage,
            scheduler=Scheduler(config.url_rules, config.max_depth, filters=config.filters),
            event_bus=EventBus() if config.event_bus is None else config.event_bus,
            plugins=plugins,
            middleware_chain=MiddlewareChain(config.middleware),
            config=config,
            node_class=config.node_class,
            edge_class=config.edge_class,
            node_factory=config.node_factory,
            edge_factory=config.edge_factory,
        )

    @asynccontextmanager
    async def assemble(self, targets: Targets, mode: str) -> AsyncIterator[CrawlParts]:
        async with AsyncExitStack() as cleanup:
            cleanup.push_async_callback(call_hook, self.storage, "close")
            read_targets(targets, self.config.base_url)  # a mistake here should not cost loading a stored crawl
            stored = await stored_crawl.claim(self.storage, self.config)
            container = self if stored is None else self._resuming(stored)
            if self.closes_driver:
                cleanup.push_async_callback(call_hook, container.driver, "close")
            start = read_targets(targets, container.config.base_url, keep_routes=hasattr(container.driver, "render"))
            yield await container._wire(start, stored, mode, cleanup)

    def _resuming(self, stored: Graph) -> ApplicationContainer:
        config = stored_crawl.resumed_config(self.config, stored.info)
        return self if config.given == self.config.given else self.from_config(config, self.storage)

    async def _wire(self, start: Start, stored: Graph | None, mode: str, cleanup: AsyncExitStack) -> CrawlParts:
        config, scheduler, publish = self.config, self.scheduler, Publisher(self.event_bus)
        if stored is not None:
            stored_crawl.check_resumable(stored.info, config, start)
        plugins, chain = NodePluginManager(self.plugins), complete_chain(self.middleware_chain, config, start)
        graph = self._prepare_graph(stored, start, plugins)
        parts, (welcoming, scanning) = graph.dependencies, plugins.split()
        make_node = _own_factory(self.node_factory, graph, "node_class")
        local_scanner = NodeScanner(
            scanning, parts["tree_parser"], parts["hash_strategy"], make_node, config.concurrency
        )
        recrawl = await self._recrawl(graph, has_own_code=local_scanner.has_own_code or bool(welcoming.plugins))

        scope, hosts = Scope(config, start.urls, start.mount), Hosts(config.per_host, config.request_delay)
        scheduler.policy.is_logged_in = start.has_credentials(config)
        if start.folder:
            scheduler.policy.is_file = start.folder.has_file_at
        scheduler.begin(graph, scope, hosts, publish)
        creator = NodeCreator(scheduler, welcoming, make_node, publish) if make_node or welcoming.plugins else None
        links = LinkProcessor(
            scheduler, publish, _own_factory(self.edge_factory, graph, "edge_class"), config.check_assets
        )

        needs_bodies = start.folder is not None or reads_bodies(chain)
        workplace = Workplace(config, self.driver, local_scanner, publish, needs_bodies)
        driver, scanner = await cleanup.enter_async_context(MODES[mode](workplace))
        await cleanup.enter_async_context(welcoming)
        cleanup.push_async_callback(chain.teardown)
        cleanup.push_async_callback(publish.drain)
        await chain.setup()
        fetcher = Fetcher(
            driver, chain, hosts, config, publish, folder_reader(start.folder, self.driver) if start.folder else None
        )
        committer = Committer(scheduler, scope, links, creator, publish)

        @cache
        def sitemaps() -> SitemapReader:
            from graph_crawler.application.use_cases.crawling.sitemap_reader import SitemapReader

            return SitemapReader(fetcher, committer, scope, start.mount, config.per_host, publish)

        return CrawlParts(
            config=config,
            graph=graph,
            scheduler=scheduler,
            visitor=Visitor(fetcher, start.mount, recrawl),
            scanner=scanner,
            committer=committer,
            recorder=Recorder(self.storage, graph, publish, resumed=stored is not None),
            publish=publish,
            sitemaps=sitemaps,
            sites=lambda: [start.mount.public] if start.mount else landed_sites(graph),
            unlinked_urls=lambda: unlinked_files(start, graph, config),
        )

    def _prepare_graph(self, stored: Graph | None, start: Start, plugins: NodePluginManager) -> Graph:
        config, graph = self.config, Graph() if stored is None else stored
        parts = graph.dependencies = DependencyRegistry.configured(
            plugin_manager=plugins,
            tree_parser=config.tree_parser,
            hash_strategy=config.hash_strategy,
            node_class=self.node_class,
            edge_class=self.edge_class,
        )
        scanned_with = (parts["tree_parser"], parts["hash_strategy"], parts["node_class"], self.node_factory)
        # Of the headers, only those that choose a variant: a digest of a secret could be guessed from.
        variants = {name: value for name, value in (config.headers or {}).items() if name.lower().startswith("accept")}
        own_middleware = [each for each in self.middleware_chain if not is_built_in(type(each))]
        fetched_with = (type(self.driver), own_middleware, variants, config.user_agent, config.max_body_bytes)
        fingerprint = scan_fingerprint(self.plugins, *scanned_with, *fetched_with)
        info = graph.info
        info.scan_fingerprint = fingerprint if stored is None or info.scan_fingerprint == fingerprint else None
        info.start_urls, info.targets, info.stop_reason = start.urls, start.targets, None
        info.started_at = info.started_at or datetime.now(UTC)
        info.options, info.needs = config.for_saving()
        if any(start.logins.values()) and "auth" not in info.needs:
            info.needs.append("auth")
        return graph

    async def _recrawl(self, graph: Graph, has_own_code: bool) -> Recrawl | None:
        if (since := self.config.since) is None:
            return None
        from graph_crawler.application.services.saved_graphs import load

        earlier = since if isinstance(since, Graph) else await asyncio.to_thread(load, since)
        earlier.absorb_edits()
        if not graph.info.scan_fingerprint or earlier.info.scan_fingerprint != graph.info.scan_fingerprint:
            return None
        return Recrawl(earlier, depth_matters=has_own_code)


def _own_factory(factory: Callable[..., Any] | None, graph: Graph, kind: str) -> Callable[..., Any] | None:
    """None where the user changed nothing, so that no Node or Edge need be made during the crawl."""
    chosen = factory or graph.dependencies[kind]
    return None if chosen is None or chosen is default(kind) else KeywordFactory(chosen)
