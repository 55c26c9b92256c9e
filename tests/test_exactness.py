"""The same site gives the same graph, whatever the timing."""

import pytest

from graph_crawler import EventType, URLRule, crawl
from tests.support.graphs import RandomSite, outcomes, shape
from tests.support.site import links, redirect


@pytest.mark.parametrize("seed", range(12))
def test_a_random_site_matches_breadth_first_search(serve, seed):
    model, max_depth = RandomSite(seed), [1000, 2, 3, 4][seed % 4]
    site, (depths, edges) = serve(model.routes), model.breadth_first(max_depth)
    graphs = [crawl(site.url, concurrency=n, per_host=n, max_depth=max_depth) for n in (1, 4, 32)]
    for graph in graphs:
        assert {node.url: node.depth for node in graph} == {site / path: depth for path, depth in depths.items()}
        assert {(edge.source_url, edge.target_url) for edge in graph.edges} == {(site / a, site / b) for a, b in edges}
        assert all((node.outcome == "too_deep") == (node.depth > max_depth) for node in graph)
        assert all(node.reason for node in graph if node.outcome != "redirect" and node.status_code != 200)
        assert graph.stop_reason == "complete"
        assert shape(graph) == shape(graphs[0])
    assert set(site.counts.values()) == {3}


@pytest.mark.parametrize("rules", [[], [URLRule("/hub|/child", create_edge=False)]])
def test_a_short_slow_path_lowers_depths_and_reopens_what_was_too_deep(serve, bus, rules):
    routes = {
        "/": links("/fast", "/slow"),
        "/fast": links("/f2"),
        "/f2": links("/hub"),
        "/slow": links("/hub", delay=0.4),
    }
    site = serve(routes | {"/hub": links("/child"), "/child": links("/leaf"), "/leaf": links("/beyond")})
    graph = crawl(site.url, max_depth=4, event_bus=bus, url_rules=rules)
    assert [graph[site / path].depth for path in ("/hub", "/child", "/leaf", "/beyond")] == [2, 3, 4, 5]
    assert outcomes(graph, site)["/leaf"] == "fetched" and outcomes(graph, site)["/beyond"] == "too_deep"
    assert {"url": site / "/hub", "depth": 2} in bus.seen(EventType.DEPTH_LOWERED)
    assert [data["url"] for data in bus.seen(EventType.URL_TOO_DEEP)] == [site / "/leaf", site / "/beyond"]
    assert bool(graph.links_to(site / "/hub")) == (not rules)


def test_max_pages_is_exact_and_redirects_do_not_count(serve):
    routes = {f"/r{number}": redirect(f"/p{number}") for number in range(40)}
    site = serve({"/": links(*routes), "*": links(delay=0.01)} | routes)
    graph = crawl(site.url, max_pages=10, concurrency=20, per_host=20)
    assert graph.stats.outcomes["fetched"] == 10 == len([path for path in site.paths if path[:2] != "/r"])
    assert graph.stop_reason == "max_pages"


def test_a_site_of_exactly_max_pages_is_complete(serve):
    site = serve({"/": links("/a"), "/a": links()})
    assert crawl(site.url, max_pages=2).stop_reason == "complete"


def test_node_ids_depend_on_the_url_alone(serve):
    site = serve({"/": links("/a", "/b"), "*": links("/")})
    assert crawl(site.url).nodes.keys() >= crawl(site / "/b").nodes.keys()
