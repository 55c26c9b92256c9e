"""One contract for every driver: a site without scripts gives the same graph, under the same rules."""

import pytest

from graph_crawler import crawl
from tests.support.graphs import RandomSite, shape
from tests.support.site import HANG_UP, html, links, redirect, robots


@pytest.fixture(params=["http", "async", "playwright", "stealth", "auto"])
def driver(request):
    if request.param not in ("http", "async"):
        request.getfixturevalue("chromium")
    return request.param


def without_sizes(graph):
    nodes, edges = shape(graph)
    return {url: node | {"size": None} for url, node in nodes.items()}, edges


def test_the_graph_is_the_same(serve, driver):
    site = serve(RandomSite(1, size=25).routes)
    odd = {
        "/drop": HANG_UP,
        "/download": html("PK", "application/zip", Content_Disposition="attachment"),
        "/empty": html(""),
        "/untyped": html("<title>U</title><a href=/p1>x</a>", None),
        "/legacy": html('<title>Київ</title><a href="/empty?q=ї">x</a>'.encode("cp1251"), "text/html; charset=cp1251"),
        "/refresh": html('<meta http-equiv=refresh content="0;url=/p2"><p>Moving'),
        "/frame": html('<iframe src="/p3"></iframe><noscript><a href="/p4">plain</a></noscript>'),
        "/500": html(status=500),
    }
    site.routes |= odd | {"/": links("/p0", *odd)}
    assert without_sizes(crawl(site.url, driver=driver, retries=0)) == without_sizes(crawl(site.url, retries=0))


def test_the_rules_are_the_same(serve, driver):
    other = serve({"*": links()})
    site = serve(
        {
            "/robots.txt": robots("User-agent: graph-crawler\nDisallow: /no\nCrawl-delay: 0.2"),
            "/go": redirect(other.url),
        }
    )
    site.routes["/"] = lambda asked: (
        links("/no", "/go") if "k=1" in asked.headers["cookie"] else redirect("/", Set_Cookie="k=1")
    )
    graph = crawl(site.url, driver=driver, same_domain=False, auth=("u", "p"), cookies={"mine": "2"})
    assert site.paths == ["/", "/", "/go"] and min(site.gaps()[1:]) > 0.12
    assert site.log[-1].headers["cookie"] == "k=1; mine=2" and "authorization" in site.log[-1].headers
    assert graph[other.url].outcome == "excluded" and other.log == []


CLOUDFLARE = "<title>Just a moment...</title><script>window._cf_chl_opt={}</script>Enable JavaScript and cookies"


@pytest.mark.parametrize("driver", ["http", "playwright"], indirect=True)
def test_a_challenge_is_never_content(serve, driver):
    challenges = {
        "/marked": html("<p>Wait", status=403, Cf_Mitigated="challenge"),
        "/503": html(CLOUDFLARE, status=503),
        "/200": html(CLOUDFLARE),
        "/captcha": html('<title>Are you a robot?</title><div class="g-recaptcha">'),
    }
    innocent = {
        "/song": html("<title>Just a moment</title>A song"),
        "/form": html('<title>Contact</title><p class="g-recaptcha">'),
    }
    site = serve({"/": links(*challenges, *innocent)} | challenges | innocent)
    graph = crawl(site.url, driver=driver, retries=0)
    assert all(
        graph[site / path].outcome == "failed" and "challenge" in graph[site / path].reason for path in challenges
    )
    assert graph.stats.pages == 3
