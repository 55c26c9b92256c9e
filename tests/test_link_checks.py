"""check_assets, check_fragments and check_external."""

import pytest

from graph_crawler import ConfigError, audit, crawl
from tests.support.site import HANG_UP, html, links, redirect, robots

IMAGE = html(b"\x89PNG" * 50_000, "image/png")


def test_assets_are_checked_but_never_scanned_or_counted(serve):
    markup = (
        '<img src=/a.png srcset="/b,1.png 1x, /c.png 2x"><script src=/moved.js></script><link rel="Stylesheet" href=/soft.css>'
        '<link rel=preconnect href=/no><img src="data:image/gif,x"><a href=/1>1</a><a href=/2>2</a>'
    )
    site = serve(
        {
            "/": html(markup),
            "/a.png": IMAGE,
            "/moved.js": redirect("/new.js"),
            "/soft.css": links("/never"),
            "/1": html("1"),
        }
    )
    graph = crawl(site.url, check_assets=True, max_pages=2, concurrency=1)
    assert (graph.stop_reason, graph.stats.pages) == ("max_pages", 2)
    assert sorted(site.paths) == ["/", "/1", "/a.png", "/b,1.png", "/c.png", "/moved.js", "/new.js", "/soft.css"]
    assert (graph[site / "/a.png"].size, graph[site / "/c.png"].status_code) == (200_000, 404)
    assert graph.links_to(site / "/a.png")[0].link_type == {"internal", "asset", "unclickable"}


@pytest.mark.parametrize("mode", ["sequential", "multiprocessing"])
def test_an_asset_that_is_also_linked_is_a_page(serve, mode):
    site = serve({"/": html("<embed src=/x><a href=/a>a</a>"), "/a": links("/x"), "/x": links("/y"), "/y": html("y")})
    assert crawl(site.url, check_assets=True, mode=mode).stats.pages == 4
    assert site.counts["/x"] == 1


def test_checks_survive_a_resume(serve, tmp_path):
    other = serve({"/ok": html("ok")})
    site = serve(
        {
            "/": html(f'<img src=/i><a href=/a>a</a><a href="{other / "/ok"}">o</a>'),
            "/i": links("/never"),
            "/a": html("<img src=/j>"),
        }
    )
    options = {"storage": "sqlite", "storage_config": {"path": tmp_path / "s.db"}}
    crawl(site.url, check_assets=True, check_external=True, allow_private=True, max_pages=1, **options)
    graph = crawl(site.url, resume=True, max_pages=2, **options)
    assert (graph.stop_reason, sorted(site.paths), other.paths) == ("complete", ["/", "/a", "/i", "/j"], ["/ok"])
    assert (graph[other / "/ok"].status_code, graph[other / "/ok"].reason) == (
        200,
        "it is on another site, and answers",
    )


def test_an_outside_refusal_is_not_a_broken_link(serve):
    closed = serve({})
    closed.close()
    other = serve({
        "/robots.txt": robots("User-agent: *\nDisallow: /private"), "/ok": links("/never"), "/moved": redirect("/gone"),
        "/403": html(status=403), "/429": html(status=429), "/slow": html(delay=2), "/drop": HANG_UP, "/loop": redirect("/loop"),
    })  # fmt: skip
    unsure = [other / path for path in ("/403", "/429", "/drop", "/loop", "/private", "/slow")]
    site = serve({"/": links(other / "/ok", other / "/moved", closed.url, *unsure)})
    result = audit(site.url, check_external=True, allow_private=True, retries=0, request_timeout=0.7, auth=("u", "p"))
    assert {each.problems[0].target for each in result.errors} == {other / "/moved", closed.url}
    assert [each.urls for each in result.not_checked] == [unsure]
    assert result.is_complete
    assert "/never" not in other.paths
    assert not any("authorization" in asked.headers for asked in other.log)


def test_outside_links_obey_the_address_guard_and_are_not_asked_for_unbidden(serve):
    other = serve({"/": html()})
    site = serve({"/": links(other.url)})
    assert "add --check-external" in audit(site.url, allow_private=True).not_checked[0].what
    assert "could not check" in audit(site.url, check_external=True).not_checked[0].what
    assert not other.log


def test_fragments_are_found_as_a_browser_finds_them(serve):
    good = [
        "#",
        "#top",
        "#TOP",
        "#here",
        "/a#id",
        "/a#name",
        "/a#%D1%8F",
        "/a#я",
        "/a#50%25",
        "/old#id",
        "/a#/route",
        "/a#!x",
    ]
    good += ["/a#:~:text=x", "/a#id:~:text=x", "/a#tab=2", "/file.pdf#page", "/gone#x"]
    bad = ["#nowhere", "/a#ID", "/a#inert", "/old#lost"]
    site = serve({
        "/": html("<p id=here>" + "".join(f'<a href="{href}">x</a>' for href in good + bad)),
        "/a": html('<p id=id><a name=name></a><p id="я"><p id="50%"><template><p id=inert></template>'),
        "/old": redirect("/a"), "/file.pdf": html("%PDF", "application/pdf"),
    })  # fmt: skip
    found = [problem.target for each in audit(site.url).failing(["broken-fragment"]) for problem in each.problems]
    assert sorted(found) == [site / f"/{href.lstrip('/')}" for href in bad]


def test_a_resume_cannot_pretend_to_have_checked_earlier_pages(serve, tmp_path):
    site, options = (
        serve({"/": html("<img src=/gone>")}),
        {"storage": "sqlite", "storage_config": {"path": tmp_path / "s.db"}},
    )
    crawl(site.url, **options)
    with pytest.raises(ConfigError, match="crawl anew"):
        crawl(site.url, resume=True, check_assets=True, **options)
