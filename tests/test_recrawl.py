"""`since`: the result is a fresh crawl's, at the cost of conditional requests."""

import re

import pytest

from graph_crawler import EventType, GraphOperations, NodePluginType, URLRule, crawl
from tests.support.extensions import Article, Hook, SoupTitle
from tests.support.graphs import shape
from tests.support.site import anchors, html


@pytest.fixture
def site(serve):
    def answer(asked):
        markup = site.pages[asked.path]
        tag = f'"{hash(markup)}"'
        validator = {"Last_Modified": "Mon, 01 Jan 2024 00:00:00 GMT"} if asked.path == "/dated" else {"ETag": tag}
        if set(validator.values()) & {asked.headers.get("if-none-match"), asked.headers.get("if-modified-since")}:
            return html(status=304)
        site.bodies.append(asked.path)
        return html(markup, **validator)

    site = serve({"*": answer})
    site.bodies = []
    site.pages = {
        "/": anchors("/a", "/dated"),
        "/a": anchors("/b") + "<a rel=nofollow href=/>up</a>",
        "/b": anchors(),
        "/dated": anchors(),
    }
    return site


def recrawl(site, before, after):
    earlier = crawl(site.url, **before)
    site.bodies.clear()
    graph = crawl(site.url, since=earlier, **after)
    bodies = sorted(site.bodies)
    assert shape(graph) == shape(crawl(site.url, **after))
    return bodies


def mark(value, hook=NodePluginType.ON_HTML_PARSED):
    return {"plugins": [Hook(lambda context: context.user_data.update(mark=value), hook)]}


@pytest.mark.parametrize(
    "make_options",
    [
        dict,
        lambda: {"plugins": [SoupTitle()], "node_class": Article},
        lambda: mark(1),
        lambda: {"url_rules": [URLRule("/b", create_edge=False)]},
    ],
)
def test_an_unchanged_site_transfers_no_bodies(site, make_options):
    assert recrawl(site, make_options(), make_options()) == []


@pytest.mark.parametrize(
    ("before", "after", "refetched"),
    [
        ({}, {"plugins": [SoupTitle()]}, 4),
        (mark(1), {}, 4),
        (mark(1), mark(2), 4),
        (mark(1, NodePluginType.ON_NODE_CREATED), mark(2, NodePluginType.ON_NODE_CREATED), 4),
        (
            {"plugins": [Hook(lambda c: c.user_data.update(a=1))]},
            {"plugins": [Hook(lambda c: c.user_data.update(a=2))]},
            4,
        ),
        ({}, {"node_class": Article}, 4),
        ({"default_plugins": False}, {}, 4),
        ({"max_depth": 1}, {}, 1),
        ({"url_rules": [URLRule("/a", should_follow_links=False)]}, {}, 2),
        ({}, {"url_rules": [URLRule("/a", should_follow_links=False, priority=3)]}, 1),
        ({"url_rules": [URLRule("/b", create_edge=False)]}, {}, 0),
    ],
    ids=range(11),
)
def test_changed_plugins_or_options_give_a_fresh_crawls_result(site, before, after, refetched):
    assert len(recrawl(site, before, after)) == refetched


def test_only_what_changed_is_downloaded(site, bus, tmp_path):
    (earlier := crawl(site.url)).save(tmp_path / "s.db")
    site.pages |= {"/": anchors("/a", "/b", "/new"), "/new": ""}
    site.bodies.clear()
    place = {"storage": "sqlite", "storage_config": {"path": tmp_path / "s.db"}, "overwrite": True}
    graph = crawl(site.url, since=tmp_path / "s.db", event_bus=bus, **place)
    assert site.bodies == ["/", "/new"] and len(bus.seen(EventType.NODE_UNCHANGED)) == 2
    assert shape(graph) == shape(crawl(site.url)) and GraphOperations.changed(earlier, graph) == [site.url]


def test_changes_that_are_easy_to_miss(site):
    def finder(ending):
        pattern = re.compile("x" * 300 + ending)
        return {"plugins": [Hook(lambda context: context.user_data.update(found=pattern.pattern[-1]))]}

    assert (
        len(recrawl(site, finder("a"), finder("b")))
        == len(recrawl(site, {}, {"headers": {"Accept-Language": "uk"}}))
        == 4
    )
    earlier = crawl(site.url)
    earlier[site.url].metadata["title"] = "edited"
    later = crawl(site.url, since=earlier)
    assert later[site.url].metadata["title"] == "Page"
    unassigned = crawl(site.url, plugins=[Hook(lambda context: context.depth > 9 and unassigned)])
    assert unassigned.stats.pages == 4
