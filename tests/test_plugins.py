import asyncio
import gc
import time
from collections import Counter

import pytest
from bs4 import BeautifulSoup
from pydantic import Field, field_serializer

from graph_crawler import (
    BaseNodePlugin,
    BeautifulSoupAdapter,
    ConfigError,
    Edge,
    EventType,
    LinkExtractorPlugin,
    LxmlAdapter,
    Node,
    NodeLifecycle,
    NodePluginContext,
    NodePluginManager,
    NodePluginType,
    ScrapyAdapter,
    crawl,
    load,
)
from tests.support.extensions import Article, Hook, SlowWelcome, SoupTitle, WeightedEdge, weigh
from tests.support.site import html, links, redirect

CREATED, BEFORE, PARSED, AFTER = NodePluginType


@pytest.fixture
def site(serve):
    return serve({"/": links("/a", "/b", "http://outside.test/"), "/a": links("/c", "/"), "*": links()})


def test_hooks_run_in_order_between_setup_and_teardown(serve):
    calls = []

    class Lifecycle(Hook):
        async def setup(self):
            calls.append("setup")

        def teardown(self):
            calls.append("teardown")

    plugins = [
        Hook(lambda c, hook=hook: calls.append((hook, bool(c.metadata))), hook) for hook in (AFTER, PARSED, BEFORE)
    ]
    crawl(serve({"/": links()}).url, plugins=[*plugins, Lifecycle(lambda c: calls.append(c.html), CREATED)])
    assert calls == ["setup", None, (BEFORE, False), (PARSED, True), (AFTER, True), "teardown"]


@pytest.mark.parametrize("through_node", [False, True])
def test_on_node_created_steers_the_crawl(site, through_node):
    seen = Counter()

    def steer(context):
        seen[context.url] += 1
        target = context.node if through_node else context
        target.should_scan = not context.url.endswith("/x")
        target.can_create_edges = not context.url.endswith("/a")
        target.priority = context.url.endswith("/b")
        target.user_data["seen"] = True

    site.routes["/"] = links("/a", "/b", "/x", "http://outside.test/")
    graph = crawl(site.url, plugins=[Hook(steer, CREATED)], concurrency=1)
    assert site.paths == ["/", "/b", "/a"] and set(seen.values()) == {1} and len(seen) == len(graph) == 5
    assert (graph[site / "/x"].outcome, graph[site / "/x"].should_scan) == ("excluded", False)
    assert graph["http://outside.test/"].outcome == "external" and all(
        node.user_data == {"seen": True} for node in graph
    )


def test_an_async_plugin_may_wait_without_holding_up_other_pages(serve):
    class Patient(BaseNodePlugin):
        async def execute(self, context):
            await asyncio.sleep(0.5)
            context.user_data["done"] = True

    site, began = serve({"*": links(*(f"/p{number}" for number in range(20)))}), time.monotonic()
    graph = crawl(site.url, plugins=[Patient(), SlowWelcome()])
    assert graph[site / "/p3"].user_data == {"welcomed": 1, "done": True} and time.monotonic() - began < 6
    assert graph[site / "/p7"].outcome == "excluded"


@pytest.mark.parametrize("hook", [PARSED, AFTER])
def test_edits_to_extracted_links_steer_the_crawl(site, hook):
    def edit(context):
        if context.depth == 0:
            context.extracted_links = [url for url in context.extracted_links if url[-1] != "a"] + ["new#x", "tel:1"]

    graph = crawl(site.url, plugins=[Hook(edit, hook)])
    assert sorted(site.paths) == ["/", "/b", "/new"]
    assert [edge.anchor_text for edge in graph.links_from(site.url)] == ["to /b", "to http://outside.test/", ""]


def test_before_scan_may_change_the_html_or_decline(site):
    def prepare(context):
        context.should_scan = not context.url.endswith("/b")
        context.html = context.html.replace('"/a"', '"/z"')

    graph = crawl(site.url, plugins=[Hook(prepare, BEFORE)])
    assert sorted(site.paths) == ["/", "/b", "/z"] and graph[site / "/b"].lifecycle_stage is NodeLifecycle.URL_STAGE


@pytest.mark.parametrize("hook", NodePluginType)
def test_a_raising_plugin_is_recorded_and_harms_nothing(site, bus, hook):
    graph = crawl(site.url, plugins=[Hook(lambda c: 1 / (not c.url.endswith("/a")), hook)], event_bus=bus)
    assert graph.stats.pages == 4 and graph.stats.plugin_errors == {"Hook": 1}
    assert graph[site / "/a"].plugin_errors == {"Hook": "ZeroDivisionError: division by zero"}
    assert [data["url"] for data in bus.seen(EventType.PLUGIN_FAILED)] == [site / "/a"]


def test_a_plugin_that_cannot_set_up_stops_the_crawl_before_it_starts(site):
    class Needy(Hook):
        def setup(self):
            raise FileNotFoundError("model.bin")

    with pytest.raises(ConfigError, match=r"Needy could not be set up.*model.bin"):
        crawl(site.url, plugins=[Needy(print)])
    assert site.log == []


def test_default_plugins_can_be_dropped(site):
    graph = crawl(site.url, default_plugins=False, plugins=[LinkExtractorPlugin()])
    assert graph.stats.pages == 4 and (graph[site.url].metadata, graph[site.url].text) == ({}, "")


@pytest.mark.parametrize(
    ("adapter", "title"),
    [
        (None, lambda tree: tree.select_one("title").text),
        (BeautifulSoupAdapter("html.parser"), lambda tree: tree.title.string),
        (LxmlAdapter(), lambda tree: tree.findtext(".//title")),
        (ScrapyAdapter(), lambda tree: tree.css("title::text").get()),
    ],
)
def test_html_tree_adapters(serve, adapter, title):
    page = html(
        '<?xml version="1.0" encoding="cp1251"?><title>Київ</title><a href=/e>e</a>'.encode("cp1251"),
        "text/html; charset=cp1251",
    )
    site = serve({"/": page, "/e": html("")})
    plugin = Hook(lambda c: c.user_data.update(title=title(c.html_tree) if c.depth == 0 else c.html_tree is not None))
    assert [node.user_data["title"] for node in crawl(site.url, plugins=[plugin], tree_parser=adapter)] == [
        "Київ",
        True,
    ]


def test_no_html_or_tree_outlives_its_scan(site):
    kept = []
    graph = crawl(site.url, plugins=[SoupTitle(), Hook(kept.append)])
    gc.collect()
    assert type(graph[site.url].user_data["title"]) is str and [context.html for context in kept] == [None] * 4
    assert not [tree for tree in gc.get_objects() if isinstance(tree, BeautifulSoup)]


def test_user_data_may_hold_any_object_in_memory(site):
    marker = object()
    graph = crawl(site.url, plugins=[Hook(lambda c: c.user_data.update(marker=marker, counts=Counter("aa")))])
    assert graph[site.url].user_data["marker"] is marker and graph[site.url].user_data["counts"].most_common()


def test_a_hash_strategy(site):
    class ByTitle:
        def compute_hash(self, node):
            return node.metadata["title"] + str(len(node.text))

    assert crawl(site.url, hash_strategy=ByTitle())[site / "/b"].content_hash == "Page0"


def test_a_node_scans_html_on_its_own_as_a_crawl_would(site):
    manager = NodePluginManager()
    manager.register(Hook(lambda c: setattr(c, "priority", 7), CREATED))
    node = Node(url=site.url, plugin_manager=manager)
    assert (node.priority, node.lifecycle_stage, node.content_hash) == (7, NodeLifecycle.URL_STAGE, None)
    found = asyncio.run(node.process_html(site.routes["/"].body.decode()))
    graph = crawl(site.url)
    assert found == [edge.target_url for edge in graph.links_from(site.url)]
    for name in ("metadata", "text", "content_hash", "lifecycle_stage", "node_id"):
        assert getattr(node, name) == getattr(graph[site.url], name)


def test_a_dumped_node_comes_back_without_firing_its_hook(site):
    fired = []
    manager = NodePluginManager([Hook(fired.append, CREATED)])
    node = crawl(site.url)[site / "/a"]
    assert "plugin_manager" not in node.model_dump() and node.model_dump()["text"] == node.text
    again = Node.model_validate(node.model_dump(), context={"plugin_manager": manager})
    assert again == node == Node.model_validate_json(node.model_dump_json()) and again.plugin_manager is manager
    assert Node.model_validate(node.model_dump()).restore_dependencies(manager).plugin_manager is manager
    assert fired == []


def test_a_plugin_can_be_tested_with_a_context_made_by_hand():
    context = NodePluginContext(url="https://s.test/", html="<title>T</title>")
    assert SoupTitle().execute(context).user_data == {"title": "T"}


@pytest.mark.parametrize("name", ["s.json", "s.db"])
def test_subclasses_keep_their_fields_through_save_and_load(site, tmp_path, name):
    site.routes["/b"] = redirect("/c")
    graph = crawl(site.url, node_class=Article, edge_factory=weigh)
    assert all(type(node) is Article for node in graph) and graph[site / "/a"].words == 4
    graph.links_to(site / "/a")[0].weight = 0.5
    graph[site / "/c"].words = 99
    graph.save(tmp_path / name)
    loaded = load(tmp_path / name, node_class=Article, edge_class=WeightedEdge)
    assert loaded == graph and loaded[site.url].author.born.year == 1990 and loaded[site / "/c"].words == 99
    assert [edge.weight for edge in loaded.links_from(site.url)] == [0.5, 5, 23]
    unaware = load(tmp_path / name)
    assert unaware[site / "/a"].words == 4 and unaware.edges[0].weight == 0.5 and unaware == graph


def test_a_node_factory_chooses_each_class(site):
    def make(url, depth):
        return Article(url=url, depth=depth) if url.endswith("/a") else Node(url=url, should_scan=url[-1] != "b")

    graph = crawl(site.url, node_factory=make, edge_class=WeightedEdge)
    assert graph[site / "/a"].words == 4 and type(graph[site.url]) is Node and graph[site / "/c"].depth == 2
    assert graph[site / "/b"].outcome == "excluded" and type(graph.edges[0]) is WeightedEdge


async def await_a_cancelled_task(context):
    task = asyncio.ensure_future(asyncio.sleep(9))
    task.cancel()
    await task


@pytest.mark.parametrize(
    "action",
    [
        await_a_cancelled_task,
        lambda c: setattr(c, "extracted_links", map(int, c.extracted_links)),
        lambda c: setattr(c, "user_data", [1]),
    ],
    ids=["cancelled", "lazy links", "wrong type"],
)
def test_other_ways_for_a_plugin_to_go_wrong(serve, action):
    class Faulty(BaseNodePlugin):
        execute = staticmethod(action)

    graph = crawl(serve({"/": links("/a")}).url, plugins=[Faulty()])
    assert graph.stop_reason == "complete" and list(next(iter(graph)).plugin_errors) == ["Faulty"]


def test_a_node_class_may_assign_anything_and_may_raise(site, tmp_path):
    class Loose(Node):
        price: float = 0
        tags: list[str] = Field(default_factory=list)

        @field_serializer("tags")
        def _join(self, tags):
            return ",".join(tags)

        def model_post_init(self, context):
            if self.url.endswith("/b"):
                raise RuntimeError("not this one")

        def _update_from_context(self, context):
            super()._update_from_context(context)
            self.price, self.tags, self.text, self.metadata = None, ["x", "y"], "clean", {"title": "mine"}

    graph = crawl(
        site.url,
        node_class=Loose,
        edge_factory=lambda source_url, target_url: Edge(source_url=source_url, target_url=target_url),
    )
    graph.save(tmp_path / "s.db")
    node = load(tmp_path / "s.db", node_class=Loose)[site.url]
    assert (node.price, node.tags, node.text, node.metadata) == (None, ["x", "y"], "clean", {"title": "mine"})
    assert graph.stats.plugin_errors == {"node": 1} and graph.edges[0].anchor_text == "to /a"
