from html import escape

import pytest

from graph_crawler import Graph, StorageError, report
from graph_crawler.application.use_cases.report import site_map
from tests.support.browsing import browser_tab
from tests.support.folders import crawled, linked, page

EVIL = "</script><img src=x onerror=alert(1)><!--<script>"


@pytest.fixture
def graph(tmp_path):
    docs = [f"docs/p{number}" for number in range(8)]
    files = linked({"index": ["hub", "gone"], "hub": docs} | {name: [] for name in docs})
    files["docs/p3.html"] = page("p3", title=escape(EVIL), body=f'<a href="/{escape(EVIL)}">{escape(EVIL)}</a>')
    return crawled(tmp_path / "site", files)


def test_the_report_in_a_browser(graph, tmp_path, chromium):
    report(graph, tmp_path / "r.html")
    with browser_tab(chromium) as tab:
        tab.goto((tmp_path / "r.html").as_uri())
        tab.wait_for_selector("[data-drawn=all]")
        assert tab.inner_text("#tiles").split()[:2] == ["10", "pages"]
        assert "/gone.html (404 Not Found), on /" in tab.inner_text("#findings")
        assert tab.inner_text(".tally") == "11 links"
        tab.get_by_label("Template links").check()
        assert tab.inner_text(".tally") == "20 links"

        where = """(path) => { const page = site.numbers.get(path);
            return { x: map.width / 2 + (map.places.x[page] - map.x) * map.scale,
                     y: map.height / 2 + (map.places.y[page] - map.y) * map.scale }; }"""
        spot = tab.evaluate(where, "/docs/p3.html")
        colour = """({ x, y }) => { const { gl } = map.painter, pixel = new Uint8Array(4);
            gl.readPixels(x, map.height - y, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel); return [...pixel]; }"""
        assert tab.evaluate(colour, spot) == [0x5A, 0xA9, 0xFF, 255]
        tab.click("#map canvas + canvas", position=spot)
        assert tab.inner_text("#about h2") == EVIL
        assert tab.locator("#about .path .link").all_inner_texts() == ["/", "/hub.html", "/docs/p3.html"]

        tab.fill("#search", "404 GONE")
        assert tab.locator("#pages tbody .link").all_inner_texts() == ["/gone.html"]
        for summary in tab.locator("summary").all():
            summary.click()
        assert (tab.faults, len(tab.requests), tab.locator("img").count()) == ([], 1, 0)

        for name, small in {"empty": Graph(), "one": crawled(tmp_path / "one", linked({"index": []}))}.items():
            report(small, tmp_path / f"{name}.html")
            tab.goto((tmp_path / f"{name}.html").as_uri())
            tab.wait_for_selector("[data-drawn=all]")
        assert tab.faults == []


def test_a_large_site_is_cut_to_what_matters_and_keeps_the_way_there(graph, monkeypatch):
    monkeypatch.setattr(site_map, "MOST_PAGES", 2)
    assert '"paths":["/","/%3C/script' in report(graph)
    assert '"/docs/p3.html","/gone.html","/hub.html"]' in report(graph)


def test_a_report_replaces_only_a_report(graph, cli, tmp_path):
    graph.save(tmp_path / "s.db")
    assert [cli("report", "s.db").returncode for _ in range(2)] == [0, 0]
    assert (tmp_path / "s.html").exists()
    with pytest.raises(StorageError, match="exists already"):
        report(graph, tmp_path / "site/index.html")


def test_a_notebook_shows_a_summary(graph):
    assert "10 pages · 20 links · 2 broken · complete" in graph._repr_html_()
    assert "An empty graph" in Graph()._repr_html_()
