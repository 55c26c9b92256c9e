import pytest

from graph_crawler import EventType, StartFailed, crawl
from tests.support.graphs import outcomes
from tests.support.site import html, links, redirect, robots


def test_a_redirect_is_a_node_with_an_edge_and_adds_no_depth(serve, bus):
    site = serve({"/": links("/a", "/b"), "/a": redirect("t/", 301), "/b": redirect("/t/#x", 308), "/t/": links("x")})
    graph = crawl(site.url, event_bus=bus)
    (edge,) = graph.links_from(site / "/a")
    assert (edge.target_url, edge.link_type) == (site / "/t/", {"internal", "redirect"})
    assert (graph[site / "/a"].status_code, graph[site / "/t/"].depth) == (301, 1)
    assert site.counts["/t/"] == site.counts["/t/x"] == 1
    assert len(bus.seen(EventType.REDIRECT_FOUND)) == 2


@pytest.mark.parametrize(("location", "path"), [("/café".encode(), "/caf%C3%A9"), (b"/caf\xe9 x", "/caf%E9%20x")])
def test_location_bytes_are_kept(serve, location, path):
    site = serve({"/": redirect(location), path: links()})
    assert crawl(site.url)[site / path].status_code == 200


def test_each_hop_passes_scope_and_robots(serve):
    other = serve({"*": links()})
    site = serve({"/robots.txt": robots("User-agent: *\nDisallow: /no"), "/": links("/out", "/in")})
    site.routes |= {"/out": redirect(other.url), "/in": redirect("/no")}
    graph = crawl(site.url, allow_private=True)
    assert (graph[other.url].outcome, graph[site / "/no"].outcome) == ("external", "robots")
    assert other.log == [] and "/no" not in site.paths


def test_bad_redirects_fail_only_the_nodes_concerned(serve, bus):
    routes = {"/in": redirect("/a"), "/a": redirect("/b"), "/b": redirect("/a"), "/self": redirect("/self")}
    routes |= {"/none": html(status=302), "/mail": redirect("mailto:a@s.test"), "/ok": links()}
    site = serve({"/": links(*routes)} | routes)
    graph = crawl(site.url, event_bus=bus)
    failed = {"/a", "/b", "/self", "/none", "/mail"}
    assert outcomes(graph, site) == dict.fromkeys(failed, "failed") | {
        "/": "fetched",
        "/ok": "fetched",
        "/in": "redirect",
    }
    assert "loop" in graph[site / "/a"].reason and "Location" in graph[site / "/none"].reason
    assert len(bus.seen(EventType.REDIRECT_LOOP)) == 2


def hop(asked):
    return redirect(f"/{int(asked.path[1:]) + 1}")


def test_an_endless_chain_ends_after_twenty_hops(serve):
    site = serve({"/": links("/0"), "*": hop})
    graph = crawl(site.url)
    assert site.paths[-1] == "/20" and "more than 20 redirects" in graph[site / "/21"].reason


def test_a_link_into_a_long_chain_restarts_the_count_whenever_it_is_found(serve):
    site = serve({"/": links("/0", "/slow"), "/slow": links("/15", delay=0.3), "/30": links(), "*": hop})
    assert crawl(site.url)[site / "/30"].outcome == "fetched"


@pytest.mark.parametrize("start", ["/", "/p"])
@pytest.mark.parametrize("first_hop", [redirect("/p", Set_Cookie="k=1"), redirect("/detour")], ids=["direct", "detour"])
def test_a_cookie_gate_reaches_the_page(serve, bus, start, first_hop):
    site = serve({"/": links("/p"), "/detour": redirect("/p", Set_Cookie="k=1"), "/in": links()})
    site.routes["/p"] = lambda asked: links("/in") if asked.headers.get("cookie") == "k=1" else first_hop
    graph = crawl(site / start, event_bus=bus)
    assert (graph[site / "/p"].outcome, graph[site / "/p"].status_code) == ("fetched", 200)
    assert [edge.target_url for edge in graph.links_from(site / "/p")] == [site / "/in"]
    assert bus.seen(EventType.REDIRECT_REVISITED) == [{"url": site / "/p"}]


def test_a_loop_that_always_sets_cookies_still_ends(serve):
    site = serve({"/": links("/p"), "/p": lambda asked: redirect("/p", Set_Cookie=f"k={asked.count}")})
    assert crawl(site.url)[site / "/p"].outcome == "failed" and site.counts["/p"] == 2


def test_where_the_start_lands_is_in_scope_but_the_hops_between_are_not(serve, bus):
    landing = serve({"/a": links()})
    between = serve({"/": redirect(landing.url), "/x": links()})
    start = serve({"/": redirect(between.url)})
    landing.routes["/"] = links("/a", between / "/x")
    graph = crawl(start.url, allow_private=True, event_bus=bus)
    assert (graph[landing / "/a"].outcome, graph[between / "/x"].outcome) == ("fetched", "external")
    assert graph.links_from(between.url)[0].link_type == {"internal", "redirect"}
    assert bus.seen(EventType.SCOPE_EXTENDED) == [{"url": landing.url}]
    with pytest.raises(StartFailed, match="allow_private"):
        crawl(start.url)


@pytest.mark.parametrize("concurrency", [1, 32])
def test_pages_behind_one_shared_gate_are_all_reached(serve, concurrency):
    site = serve({"/": links("/a", "/m"), "/m": links("/b"), "/set": redirect("/a", Set_Cookie="k=1", delay=0.2)})
    site.routes["*"] = lambda asked: links() if "cookie" in asked.headers else redirect("/set")
    found = outcomes(crawl(site.url, concurrency=concurrency), site)
    assert (found["/a"], found["/b"]) == ("fetched", "fetched")


@pytest.mark.parametrize("location", ["/?PHPSESSID=ab", "/;jsessionid=1"])
def test_a_redirect_that_only_adds_a_session_id_is_no_loop(serve, location):
    site = serve({"/": redirect(location), location: links("/a"), "/a": links()})
    assert outcomes(crawl(site.url), site) == {"/": "fetched", "/a": "fetched"}
