"""The examples of the original specification, with its names and signatures."""

import asyncio
import subprocess
import sys

import pytest

import graph_crawler as gc
from graph_crawler.application.context import DependencyRegistry
from graph_crawler.application.services import create_driver, register_driver
from graph_crawler.application.services.driver_factory import DriverRegistry
from graph_crawler.application.services.storage_factory import StorageRegistry
from graph_crawler.infrastructure.transport import HTTPDriver
from graph_crawler.infrastructure.transport.async_http import AsyncDriver
from tests.support.extensions import Article, Hook
from tests.support.graphs import shape
from tests.support.site import anchors, links


@pytest.fixture(autouse=True)
def _restore_registries():
    yield
    for registry in (
        DependencyRegistry,
        DriverRegistry,
        StorageRegistry,
        gc.CrawlModeRegistry,
        gc.MergeStrategyRegistry,
    ):
        registry.reset()


@pytest.fixture
def site(serve):
    return serve({"/": links("/a", "/admin/"), "*": links()})


class MyCustomDriver:
    """It takes only a URL, and needs no network."""

    def __init__(self, headless=False):
        self.headless, self.closed = headless, False

    async def fetch(self, url):
        if url.endswith("/raises"):
            raise OSError("no luck")
        final = url.replace("/followed", "/a")
        return gc.FetchResponse(url=final, html=anchors("/followed", "/raises"), status_code=200, headers={})

    async def fetch_many(self, urls):
        return [await self.fetch(url) for url in urls]

    async def close(self):
        self.closed = True


class MyCustomStorage(gc.IStorage):
    def __init__(self):
        self.graph, self.partials = None, []

    async def load_graph(self):
        return self.graph

    async def exists(self):
        return self.graph is not None

    async def save_graph(self, graph):
        self.graph = graph
        return True

    async def save_partial(self, nodes, edges):
        self.partials.append((nodes, edges))
        return True


def test_a_custom_driver():
    graph = gc.crawl("https://example.test", driver=(driver := MyCustomDriver()), retries=0)
    assert [str(node.outcome) for node in graph] == ["fetched", "redirect", "failed", "fetched"]
    assert isinstance(driver, gc.IDriver) and driver.closed


@pytest.mark.parametrize("option", [{"headers": {"X": "1"}}, {"auth": ("u", "p")}, {"user_agent": "Mine"}])
def test_an_option_that_a_driver_cannot_honour_is_refused(option):
    with pytest.raises(gc.ConfigError, match="MyCustomDriver cannot send"):
        gc.crawl("https://example.test", driver=MyCustomDriver(), **option)


def test_a_custom_storage(serve):
    site, storage = serve({"/": links("/a"), "/a": links(delay=0.6)}), MyCustomStorage()
    assert gc.crawl(site.url, storage=storage) is storage.graph
    nodes, edges = storage.partials[0]
    assert [str(node.outcome) for node in nodes] == ["fetched", "pending"] and edges[0].target_url == site / "/a"


def test_url_rules(site):
    graph = gc.crawl(site.url, url_rules=[gc.URLRule(pattern=r"/admin/", should_scan=False)])
    assert graph[site / "/admin/"].outcome == "excluded"


def test_a_plugin_and_a_middleware(site):
    class MyPlugin(gc.BaseNodePlugin):
        @property
        def name(self):
            return "my_plugin"

        @property
        def plugin_type(self):
            return gc.NodePluginType.ON_HTML_PARSED

        def execute(self, context):
            context.user_data["custom"] = "value"
            return context

    class MyMiddleware(gc.BaseMiddleware):
        @property
        def name(self):
            return "my_middleware"

        @property
        def middleware_type(self):
            return gc.MiddlewareType.PRE_REQUEST

        def process(self, context):
            context.headers["X-Custom"] = "value"
            return context

    graph = gc.crawl(site.url, plugins=[MyPlugin()], middleware=[MyMiddleware()])
    assert graph[site.url].user_data["custom"] == site.log[-1].headers["x-custom"] == "value"


def test_factories():
    register_driver("selenium", lambda cfg: MyCustomDriver(**cfg))
    assert (
        create_driver("selenium", {"headless": True}).headless and create_driver(driver := MyCustomDriver()) is driver
    )
    assert (type(create_driver()), type(create_driver("async", {}))) == (HTTPDriver, AsyncDriver)
    assert {"http", "async", "selenium"} <= set(gc.get_available_drivers())
    gc.register_storage("mine", lambda config: MyCustomStorage())
    assert isinstance(gc.create_storage("Mine"), MyCustomStorage) and isinstance(gc.create_storage(), gc.MemoryStorage)
    assert isinstance(gc.create_storage("json", path="x.json"), gc.IStorage)
    assert gc.get_available_storage_types() == ["memory", "json", "sqlite", "postgresql", "mongodb", "mine"]


def test_registries_are_separate(site):
    class Colours(gc.BaseRegistry):
        pass

    Colours.register("red", 1)
    assert (Colours.get("red"), Colours.get("first"), Colours.get_all_names()) == (1, None, ["red"])
    Colours.unregister("red")
    Colours.clear()
    assert not Colours.is_registered("red") and gc.ChangeDetectionStrategyRegistry.get_all_names() == [
        "hash",
        "metadata",
    ]
    assert set(gc.MergeStrategyRegistry.get_all_names()) == {"first", "last", "merge", "newest", "oldest", "custom"}
    gc.CrawlModeRegistry.register("mine", lambda: gc.GraphSpider)
    assert gc.crawl(site.url, mode="mine").stats.pages == 3


def test_the_dependency_registry(site):
    dto = gc.GraphMapper.to_dto(gc.crawl(site.url))
    DependencyRegistry.configure(
        plugin_manager_factory=lambda: gc.NodePluginManager(),
        tree_parser_factory=lambda: gc.BeautifulSoupAdapter(),
        hash_strategy_factory=lambda: gc.DefaultHashStrategy(),
        default_merge_strategy="merge",
    )
    graph = gc.GraphMapper.to_domain(dto, context=DependencyRegistry.get_context())
    assert graph[site.url].plugin_manager is DependencyRegistry.get_plugin_manager() is not None
    assert graph[site.url].tree_parser is DependencyRegistry.get_tree_parser() is not None
    assert shape(graph) == shape(gc.crawl(site.url)) and DependencyRegistry.get_default_merge_strategy() == "merge"
    custom_pm = gc.NodePluginManager([Hook(lambda context: context.user_data.update(k=1))])
    assert DependencyRegistry.get_context(plugin_manager=custom_pm)["plugin_manager"] is custom_pm
    DependencyRegistry.configure(plugin_manager=custom_pm, node_class=Article)
    node = gc.crawl(site.url)[site.url]
    assert (node.user_data, node.words) == ({"k": 1}, 4)


def test_a_container_built_by_hand(site):
    config = gc.CrawlerConfig(url_rules=[gc.URLRule("admin", should_scan=False)])
    container = gc.ApplicationContainer(
        driver=create_driver(config.driver, config.driver_config),
        storage=gc.create_storage(config.storage, config.storage_config),
        scheduler=gc.Scheduler(url_rules=config.url_rules, max_depth=config.max_depth),
        event_bus=gc.EventBus(),
        plugins=config.plugins or gc.get_default_node_plugins(),
        middleware_chain=gc.MiddlewareChain(),
        config=config,
        node_class=config.node_class or gc.Node,
        edge_class=config.edge_class or gc.Edge,
    )
    graph = asyncio.run(gc.GraphSpider(container).crawl(site.url))
    assert [asked.path for asked in site.log] == ["/robots.txt", "/", "/a"]
    assert asyncio.run(container.storage.load_graph()) == graph


def test_installed_packages_register_by_entry_point(site, tmp_path):
    (tmp_path / "addon-1.dist-info").mkdir()
    (tmp_path / "addon-1.dist-info/METADATA").write_text("Name: addon\nVersion: 1\n")
    (tmp_path / "addon-1.dist-info/entry_points.txt").write_text(
        "[graph_crawler.drivers]\nfast = graph_crawler:AsyncDriver\n"
        "[graph_crawler.storages]\njournal = graph_crawler:JSONStorage\n"
        "[graph_crawler.plugins]\nsoup = tests.support.extensions:SoupTitle\n"
    )
    words = [
        "--driver",
        "fast",
        "--plugin",
        "soup",
        "--storage",
        "journal",
        "--storage-config",
        f"path={tmp_path}/s.json",
    ]
    command = [sys.executable, "-m", "graph_crawler", "crawl", site.url, *words]
    subprocess.run(
        command, check=True, capture_output=True, env={"PYTHONPATH": f"{tmp_path}:{sys.path[0]}:{gc.__path__[0]}/../.."}
    )
    assert gc.load(tmp_path / "s.json")[site.url].user_data == {"title": "Page"}
