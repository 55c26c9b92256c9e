"""explain, rank and what-if."""

import json
import random

import networkx
import pytest

from graph_crawler import (
    ConfigError,
    Edge,
    Graph,
    Node,
    UnknownPage,
    URLRule,
    buried,
    components,
    crawl,
    explain,
    gateways,
    pagerank,
    rank,
    what_if,
)
from tests.support.folders import HOME, crawled, linked, page, paths
from tests.support.site import html, links, redirect, robots


def random_site(seed):
    """A graph, and the same links for networkx."""
    chance = random.Random(seed)
    urls = [f"{HOME}/{number}" for number in range(chance.randint(1, 60))]
    roots = urls[: chance.choice([1, 1, 1, 3])]
    oracle, graph = networkx.DiGraph(), Graph()
    oracle.add_nodes_from(urls)
    for at, url in enumerate(urls):
        graph.add_node(Node(url=url, depth=0 if url in roots else 1, outcome="fetched", text=url))
        if at and chance.random() < 0.9:
            oracle.add_edge(urls[chance.randrange(max(0, at - seed % 9 - 1), at)], url)
    oracle.add_edges_from(chance.choices(urls, k=2) for _ in range(int(len(urls) * chance.choice([0, 0.3, 1, 3]))))
    oracle.remove_edges_from(list(networkx.selfloop_edges(oracle)))
    graph.add_edges(Edge(source_url=source, target_url=target) for source, target in oracle.edges)
    return graph, oracle, roots


def expected_gateways(oracle, roots):
    oracle = networkx.compose(oracle, networkx.DiGraph([("top", root) for root in roots]))
    tree = networkx.DiGraph((above, below) for below, above in networkx.immediate_dominators(oracle, "top").items())
    behind = {url: len(networkx.descendants(tree, url)) for url in tree if url not in ("top", *roots)}
    return {url: pages for url, pages in behind.items() if pages}


@pytest.mark.parametrize("seed", range(120))
def test_rank_components_and_gateways_match_networkx(seed):
    graph, oracle, roots = random_site(seed)
    assert pagerank(graph) == pytest.approx(networkx.pagerank(oracle, tol=1e-13, max_iter=1000), abs=1e-7)
    assert sorted(map(sorted, components(graph))) == sorted(map(sorted, networkx.strongly_connected_components(oracle)))
    assert gateways(graph) == expected_gateways(oracle, roots)
    for row in rank(graph, limit=None).pages:
        assert (row.links_in, row.links_out) == (oracle.in_degree(row.url), oracle.out_degree(row.url))


@pytest.mark.parametrize("seed", range(30))
def test_what_if_and_click_paths_match_networkx(seed):
    graph, oracle, roots = random_site(seed)
    before = networkx.multi_source_dijkstra_path_length(oracle, roots)
    for url in list(oracle)[::5]:
        path = explain(graph, url).path
        assert (None if path is None else len(path)) == before.get(url)
        assert all(oracle.has_edge(link.source_url, link.target_url) for link in path or ())
    chance, others = random.Random(seed), [url for url in oracle if url not in roots]
    if len(others) > 2:
        gone, source, target = chance.sample(others, 3)
        cut = chance.sample(list(oracle.edges), 1)
        result = what_if(graph, remove_pages=[gone], remove_links=cut, add_links=[(source, target)])
        oracle.remove_edges_from(cut)
        oracle.add_edge(source, target)
        oracle.remove_node(gone)
        after, scores = (
            networkx.multi_source_dijkstra_path_length(oracle, roots),
            networkx.pagerank(oracle, tol=1e-13, max_iter=999),
        )
        assert set(result.unreachable) == before.keys() - after.keys() - {gone}
        assert set(result.reachable) == after.keys() - before.keys()
        moves = {url: (before[url], after[url]) for url in before.keys() & after.keys() if before[url] != after[url]}
        assert {move.url: (move.before, move.after) for move in result.depths} == moves
        assert [move.after for move in result.ranks] == pytest.approx(
            [scores[move.url] for move in result.ranks], abs=1e-7
        )


def test_an_empty_graph_has_empty_answers():
    assert (pagerank(Graph()), components(Graph()), gateways(Graph()), buried(Graph())) == ({}, [], {}, [])


def test_rank_passes_through_redirects_and_aliases_but_not_nofollow(serve):
    home = html('<title>Home</title><a href="/old">a</a><a href="/b" rel=nofollow>b</a><a href="/gone">x</a>')
    routes = {
        "/": home,
        "/index.html": home,
        "/old": redirect("/a"),
        "/a": links("/index.html"),
        "/b": links("/", "/a"),
    }
    site = serve(routes)
    oracle = networkx.DiGraph([(site / a, site / b) for a, b in [("/", "/a"), ("/a", "/"), ("/b", "/"), ("/b", "/a")]])
    assert pagerank(crawl(site.url)) == pytest.approx(networkx.pagerank(oracle, tol=1e-13, max_iter=999))


@pytest.mark.parametrize(
    ("twin", "head", "is_alias"),
    [
        ("/a?utm_source=x", "", True),
        ("/a/", "", True),
        ("/a.html", "", True),
        ("/copy", '<link rel=canonical href="/a">', True),
        ("/copy", "", False),
        ("/a?page=2", "", False),
    ],
)
def test_an_alias_needs_more_than_the_same_text(serve, twin, head, is_alias):
    site = serve(
        {"/": links("/a", twin, "/a/index.html"), "/a": html("same"), twin: html(head + "same"), "*": html("other")}
    )
    assert set(pagerank(crawl(site.url))) == {
        site.url,
        site / "/a",
        site / "/a/index.html",
        site / ("/a" if is_alias else twin),
    }


@pytest.mark.parametrize(
    ("markup", "template"),
    [
        ("<header>{a}</header><main>{b}<aside>{c}</aside></main>", "a"),
        ("<div>{a}</div><div><div role=main>{b}<nav>{c}</nav></div></div>", "ac"),
        ("<nav>{a}{b}</nav><p>{b}</p><footer>{c}</footer>", "ac"),
        ("<p>{b}</p><nav>{a}{b}</nav>{c}", "a"),
        ('<div class="site-footer x">{a}</div><div id=sidebar>{b}</div><div id=using-menus>{c}</div>', "ab"),
        ('<div class="has-sidebar"><ul class=navbar>{a}</ul>{b}</div><div class=canvas>{c}</div>', "a"),
        ("<div class=sidebar-wrap><article><header>{a}</header>{b}</article><aside>{c}</aside></div>", "c"),
    ],
)
def test_template_links_are_known_by_where_they_stand(serve, markup, template):
    site = serve({"/": html(markup.format(**{name: f'<a href="/{name}">{name}</a>' for name in "abc"}))})
    edges = crawl(site.url).links_from(site.url)
    assert "".join(sorted(edge.anchor_text for edge in edges if "template" in edge.link_type)) == template


def test_an_unmarked_menu_is_template_but_a_much_cited_page_is_not(serve):
    def article(number):
        own = [f'<a href="/{(number + step) % 12}">step {step}</a>' for step in (1, 2)]
        return html(
            f'<a href="/terms">Terms</a>{number}{own[0]}<a href="/cited">Cited</a>{own[1]}<a href="/contact">Write</a>'
        )

    site = serve({f"/{number}": article(number) for number in range(12)} | {"*": lambda asked: html(asked.path)})
    graph = crawl(site / "/0")
    assert set(list(pagerank(graph))[:3]) == {site / "/terms", site / "/cited", site / "/contact"}
    best, *_, last, second_last = pagerank(graph, content_only=True)
    assert (best, {last, second_last}) == (site / "/cited", {site / "/terms", site / "/contact"})


def test_buried_pages_get_no_support_from_an_index(tmp_path):
    names = [f"p{number}" for number in range(20)]
    ring = {name: [names[(at + 1) % 19]] for at, name in enumerate(names)}
    weakest = buried(crawled(tmp_path, linked({"index": ["all"], "all": names} | ring)))
    assert [(each.url, each.support, each.index_links) for each in weakest[:1]] == [(f"{HOME}/p19.html", 0, 1)]
    assert weakest[1].support == 1


def test_explain_tells_the_way_and_the_why(serve):
    site = serve({
        "/robots.txt": robots("User-agent: *\nDisallow: /p\nDisallow: /private/*.html"),
        "/": html('<link rel=next href="/new"><a href="/docs">The docs</a><a href="/private/a.html">p</a><a href=/tag/1>t</a>'),
        "/docs": html('<a href="/old">Read on</a>'),
        "/old": redirect("/older", 301),
        "/older": redirect("/new"),
        "/new": html("<title>New</title>"),
    })  # fmt: skip
    graph = crawl(site.url, url_rules=[URLRule("/tag/", should_scan=False)])
    found = explain(graph, "new")
    assert [(link.anchor_text, link.target_url) for link in found.path] == [
        ("The docs", site / "/docs"),
        ("Read on", site / "/old"),
    ]
    assert (found.title, found.aliases) == ("New", [site / "/old", site / "/older"])
    assert [link.source_url for link in found.linked_from] == [site.url, site / "/docs"]
    assert [hop.status_code for hop in explain(graph, "/old").redirects] == [301, 302, 200]
    assert len(explain(graph, "/older").path) == 2
    assert explain(graph, "/").path == []
    assert explain(graph, "/tag/1").why == "not crawled: the rule '/tag/' excludes it"
    assert explain(graph, "/private/a.html").why == "not crawled: robots.txt forbids it (Disallow: /private/*.html)"
    with pytest.raises(UnknownPage, match=r"no crawled page links to it\. Did you mean /docs\?"):
        explain(graph, "/doc")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({}, "no change"),
        ({"remove_pages": "/nope"}, "not in this crawl"),
        ({"remove_pages": "/nope*"}, "begins with"),
        ({"remove_links": [("/a.html", "/b/c.html")]}, "has no link"),
        ({"add_links": ("/", "/a.html")}, "is no pair"),
        ({"remove_pages": "/a.html", "within": "/zzz/"}, "no URL of this crawl matches"),
    ],
)
def test_what_if_refuses_what_it_cannot_mean(tmp_path, edit, message):
    with pytest.raises(ConfigError, match=message):
        what_if(crawled(tmp_path, linked({"index": ["a", "b/c"], "a": [], "b/c": []})), **edit)


def test_the_commands(cli, tmp_path):
    files = linked({"index": ["hub"], "hub": ["d/a", "d/b"], "d/a": [], "d/b": []}) | {"evil.html": page("\x1b[2J")}
    crawled(tmp_path / "site", files, base_url=HOME).save(tmp_path / "s.db")
    assert '"to /hub.html"  -> /hub.html' in cli("explain", "s.db", "/d/a.html").out
    assert "\x1b" not in cli("explain", "s.db", "evil.html").out
    assert "2 pages  behind /hub.html" in cli("rank", "s.db").out
    assert "/evil.html" in cli("rank", "s.db", "--buried").out
    ranked = json.loads(cli("rank", "s.db", "--json", "--within", "/d/", "--content-only").out)
    assert paths(row["url"] for row in ranked["pages"]) == ["/d/a.html", "/d/b.html"]
    edits = ["--remove", "/hub.html", "--add-link", "/", "/d/a.html"]
    assert paths(json.loads(cli("what-if", "s.db", *edits, "--json").out)["unreachable"]) == ["/d/b.html"]
    assert "Removing 2 pages breaks 2 links" in cli("what-if", "s.db", "--remove", "/d/*").out
    assert cli("explain", "s.db", "/nowhere").returncode == 2


def test_set_algebra_keeps_what_a_question_needs_to_know(tmp_path):
    part = crawled(tmp_path, linked({"index": ["a"], "a": []}), base_url="https://docs.test/v1/", max_pages=1)
    assert ((part | part).root_url, rank(part | part).gap) == (
        "https://docs.test/v1/",
        "the crawl stopped at max_pages",
    )
