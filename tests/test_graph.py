import copy
import pickle
import random
from datetime import UTC, datetime

import pytest

from graph_crawler import (
    ConfigError,
    Edge,
    Graph,
    GraphMapper,
    GraphOperations,
    MergeContext,
    Node,
    crawl,
)
from graph_crawler.infrastructure.persistence import shelf
from tests.support.extensions import WeightedEdge
from tests.support.graphs import shape
from tests.support.site import links

A, B, C = (f"https://s.test/{name}" for name in "abc")


def graph_of(*nodes, edges=()):
    graph = Graph()
    for node in nodes:
        graph.add_node(node)
    for source, target in edges:
        graph.add_edge(Edge(source_url=source, target_url=target))
    return graph


def random_graph(chance):
    urls = [f"https://s.test/{number}" for number in chance.sample(range(14), chance.randint(0, 10))]
    graph = Graph()
    for url in urls:
        mark = str(chance.randrange(3))
        graph.add_node(Node(url=url, outcome=chance.choice(["fetched", "pending"]), text=mark, user_data={mark: {1}}))
    for _ in range(2 * len(urls)):
        ends = {"source_url": chance.choice(urls), "target_url": chance.choice(urls)}
        graph.add_edge(chance.choice([Edge, WeightedEdge])(**ends, anchor_text=str(chance.randrange(3))))
    return graph


def sets(graph):
    nodes, edges = shape(graph)
    return set(nodes), set(edges)


def test_a_graph_is_a_collection(serve):
    site = serve({"/": links("/a", "/a#x", "/", "/b"), "*": links("/a")})
    graph = crawl(site.url)
    assert len(graph) == 3 and site.origin in graph and graph[site.url] in graph and "junk" not in graph
    assert graph.nodes[graph[site / "/a"].node_id] is graph[site / "/a"] and graph.get(site / "/z") is None
    assert {edge.source_url for edge in graph.links_to(site / "/a")} == {site.url, site / "/b"}
    assert len(graph.edges) == 3 and graph.edges[-1] == list(graph.edges)[2] == graph.edges[1:][1]
    assert graph.edges[0].source_node_id == graph[site.url].node_id
    assert dict(graph.stats) | {"depths": 0} == {
        "nodes": 3,
        "edges": 3,
        "pages": 3,
        "outcomes": {"fetched": 3},
        "status_codes": {200: 3},
        "depths": 0,
        "max_depth": 1,
        "broken": 0,
        "plugin_errors": {},
    }
    with pytest.raises(KeyError):
        graph[site / "/z"]


def test_edges_by_hand():
    graph = graph_of(Node(url=A), Node(url=B), edges=[(A, C), (A, A)])
    assert graph.links_to(B) == []
    ends = {"source_node_id": graph[A].node_id, "target_node_id": graph[B].node_id}
    graph.add_edge(Edge(**ends, anchor_text="old"))
    graph.add_edge(Edge(**ends, anchor_text="new", link_type=["nofollow", "mine"]))
    (edge,) = graph.links_to(B)
    assert (edge.source_url, edge.anchor_text, edge.link_type) == (A, "new", {"internal", "nofollow", "mine"})
    assert len(graph.edges) == 2 and graph[C].outcome == "pending"


def test_edits_stick(serve):
    graph = crawl(serve({"/": links()}).url)
    (node,) = graph
    node.user_data["k"], node.text, node.depth, node.status_code = [1], "new", 4, 410
    (copied,) = GraphMapper.to_domain(GraphMapper.to_dto(graph))
    assert copied == node and copied.text == "new" and graph.stats.broken == 1


def test_text_past_the_memory_budget_is_read_back_from_disk(serve, monkeypatch):
    site = serve({"*": lambda asked: links(*(f"/{number}" for number in range(30)), asked.path + "?é")})
    expected = shape(crawl(site.url, max_depth=1))
    monkeypatch.setattr(shelf, "MEMORY_BYTES", 2000)
    graph = crawl(site.url, max_depth=1)
    assert isinstance(graph.table.text_ticket(25), int)
    for twin in (graph, Graph() | graph, copy.deepcopy(graph), pickle.loads(pickle.dumps(graph))):
        assert shape(twin) == expected


@pytest.mark.parametrize("seed", range(40))
def test_set_laws(seed):
    chance = random.Random(seed)
    a, b, c = (random_graph(chance) for _ in range(3))
    before = [shape(graph) for graph in (a, b, c)]
    (a_nodes, a_edges), (b_nodes, b_edges) = sets(a), sets(b)
    for result, nodes in [
        (a | b, a_nodes | b_nodes),
        (a & b, a_nodes & b_nodes),
        (a - b, a_nodes - b_nodes),
        (a ^ b, a_nodes ^ b_nodes),
    ]:
        assert sets(result) == (nodes, {edge for edge in a_edges | b_edges if set(edge) <= nodes})
        for node in result:
            node.user_data["scribble"] = 1
    assert a | a == a & a == a - Graph() == Graph() + a == a and len(a - a) == len(a ^ a) == 0
    assert sets((a | b) | c) == sets(a | (b | c)) and shape((a | b) | c)[0] == shape(a | (b | c))[0]
    assert a.union(b, "first") == b.union(a, "last") and a ^ b == b ^ a == (a - b) | (b - a)
    assert sets(a & (b | c))[0] == sets((a & b) | (a & c))[0]
    assert [shape(graph) for graph in (a, b, c)] == before


def version(year, **fields):
    return graph_of(
        Node(url=A, outcome="fetched", fetched_at=datetime(year, 1, 1, tzinfo=UTC), text=str(year), **fields)
    )


@pytest.mark.parametrize(
    ("strategy", "year"), [("first", 2025), ("last", 2020), ("newest", 2025), ("oldest", 2020), ("merge", 2020)]
)
def test_merge_strategies(strategy, year):
    assert version(2025).union(version(2020), strategy)[A].text == str(year)
    with MergeContext("first"), MergeContext(strategy):
        assert (version(2025) + version(2020))[A].text == (version(2025) & version(2020))[A].text == str(year)
    assert (version(2025) + version(2020))[A].text == "2020"
    linked_to = graph_of(Node(url=A))
    assert (
        linked_to.union(version(1999), strategy)[A].text == version(1999).union(linked_to, strategy)[A].text == "1999"
    )


def test_merge_combines_fields():
    left, right = version(1, depth=1, etag="e", user_data={"a": 1, "b": 1}), version(2, depth=3, user_data={"b": 2})
    merged = left.union(right, "merge")[A]
    assert (merged.depth, merged.etag, merged.user_data) == (1, "e", {"a": 1, "b": 2})


def test_a_custom_strategy_works_on_copies():
    def add_up(left, right):
        left.user_data["n"].extend(right.user_data["n"])
        return left

    left, right = version(1, user_data={"n": [1]}), version(2, user_data={"n": [2]})
    assert left.union(right, "custom", add_up)[A].user_data == {"n": [1, 2]} and left[A].user_data == {"n": [1]}
    for strategy, complaint in [
        ("custom", "needs its function"),
        ("best", "first, last"),
        (lambda *_: None, "return a Node"),
    ]:
        with pytest.raises(ConfigError, match=complaint):
            left.union(right, strategy)


def test_change_strategies():
    def page(url, digest, title):
        return Node(url=url, content_hash=digest, metadata={"title": title})

    old = graph_of(page(A, "1", "x"), page(B, "1", "x"), Node(url=C))
    new = graph_of(page(A, "2", "x"), page(B, "1", "y"), page(C, "1", "x"))
    assert (GraphOperations.changed(old, new), GraphOperations.changed(old, new, "metadata")) == ([A], [B])
