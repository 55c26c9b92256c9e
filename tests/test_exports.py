"""Each format is read back by its usual library, from a site whose text is out to break it."""

import csv
import json
from html import escape

import networkx
import pandas
import pyarrow.parquet
import pydot
import pytest
from lxml import etree

from graph_crawler import (
    ConfigError,
    Edge,
    Graph,
    Node,
    StorageError,
    crawl,
    crawl_sitemap,
    export,
    to_dataframe,
    to_networkx,
)
from graph_crawler.infrastructure.exporters.sitemap_file import write_sitemap
from tests.support.site import html, redirect

TITLE = "=cmd|' /C calc'!A0;=1+1 \"<b>&amp; ]]> \\N я😀\\"


@pytest.fixture
def site(serve):
    hrefs = ["/a?x=1&y='\\", "/gone", "/old", "/hidden", "/copy", "/index.html", "https://other.test/"]
    home = html(f"<title>{escape(TITLE)}</title>" + "".join(f'<a href="{escape(href)}">@go\x01</a>' for href in hrefs))
    return serve({
        "/": home, "/index.html": home, "/gone": html(status=404), "/old": redirect("/"),
        "/hidden": html("<meta name=robots content=noindex>h"), "/copy": html('<link rel=canonical href="/">c'),
        "*": html("<title>A</title>a", Last_Modified="Fri, 01 Jan 2027 10:00:00 GMT"),
    })  # fmt: skip


@pytest.fixture
def graph(site):
    graph = crawl(site.url)
    graph[site.url].user_data = {"tags": {1}, "lone": "\ud800"}
    graph.add_edge(Edge(source_url=site / "/copy", target_url=site / "/gone", anchor_text="\ud800\0"))
    return graph


def ends(graph):
    return {(edge.source_url, edge.target_url) for edge in graph.edges}


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("suffix", "read", "guard"),
    [
        ("CSV", read_csv, "'"),
        ("jsonl", lambda path: list(map(json.loads, path.read_bytes().splitlines())), ""),
        ("parquet", lambda path: pyarrow.parquet.read_table(path).to_pylist(), ""),
    ],
)
def test_tables(graph, tmp_path, suffix, read, guard):
    export(graph, tmp_path / f"nodes.{suffix}")
    export(graph, tmp_path / f"links.{suffix}", table="links")
    nodes, links = read(tmp_path / f"nodes.{suffix}"), read(tmp_path / f"links.{suffix}")
    assert [row["url"] for row in nodes] == [node.url for node in graph]
    assert (nodes[0]["title"], str(nodes[0]["status_code"]), "tags" in nodes[0]["user_data"]) == (
        guard + TITLE,
        "200",
        True,
    )
    assert {(row["source_url"], row["target_url"]) for row in links} == ends(graph)
    assert links[0]["anchor_text"] == guard + "@go\x01"


def test_no_csv_cell_is_a_formula_even_where_semicolons_part_cells(graph, tmp_path):
    export(graph, tmp_path / "a.csv")
    assert f'"\'{TITLE.replace(chr(34), 2 * chr(34))}"' in (tmp_path / "a.csv").read_text()
    assert pandas.read_csv(tmp_path / "a.csv")["depth"].max() == 1


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_xml_graphs(graph, site, tmp_path, suffix):
    export(graph, tmp_path / f"g.{suffix}")
    read = getattr(networkx, f"read_{suffix}")(tmp_path / f"g.{suffix}")
    assert (set(read.edges), len(read)) == (ends(graph), len(graph))
    assert [read.nodes[site.url][name] for name in ("title", "depth", "internal")] == [TITLE, 0, True]
    assert read.edges[site.url, site / "/gone"]["anchor_text"] == "@go\ufffd"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # pydot's own use of pyparsing
def test_dot(graph, tmp_path):
    export(graph, tmp_path / "g.dot")
    (read,) = pydot.graph_from_dot_file(tmp_path / "g.dot", encoding="utf-8")
    assert (len(read.get_nodes()) - 1, len(read.get_edges())) == (len(graph), len(graph.edges))


def test_a_sitemap_lists_each_indexable_page_once(graph, site, tmp_path):
    export(graph, tmp_path / "sitemap.xml")
    entries = [[part.text for part in entry] for entry in etree.parse(tmp_path / "sitemap.xml").getroot()]
    assert entries == [[site.url], [site / "/a?x=1&y=%27\\", "2027-01-01"]]


def test_a_long_sitemap_is_split(serve, tmp_path):
    site = serve({"*": lambda asked: html((tmp_path / asked.path[1:]).read_bytes(), "text/xml")})
    write_sitemap(((f"{site.url}{number}", None) for number in range(50_001)), tmp_path / "sitemap.xml", site.url)
    assert len(crawl_sitemap(site / "/sitemap.xml")) == 50_001 + 3


def test_networkx_and_data_frames(graph, site):
    assert set(to_networkx(graph).edges) == ends(graph)
    assert set(to_networkx(graph, within="/(copy|gone)").edges) == {(site / "/copy", site / "/gone")}
    frame = to_dataframe(graph).set_index("url")
    assert (frame.title[site.url], frame.status_code[site / "/gone"], round(frame.pagerank.sum(), 6)) == (TITLE, 404, 1)
    assert len(to_dataframe(graph, "links")) == len(graph.edges)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "graphml", "gexf", "dot", "xml"])
def test_an_empty_graph_exports(tmp_path, suffix):
    export(Graph(), tmp_path / f"a.{suffix}")
    assert [path.name for path in tmp_path.iterdir()] == [f"a.{suffix}"]


def test_nothing_is_overwritten_unasked(cli, tmp_path):
    graph = Graph()
    graph.add_node(Node(url="https://a.test/"))
    graph.save(tmp_path / "s.db")
    (tmp_path / "a.csv").write_text("mine")
    with pytest.raises(StorageError, match="exists already"):
        export(graph, tmp_path / "a.csv")
    with pytest.raises(ConfigError, match="--markdown"):
        export(graph, tmp_path / "a.csv", "chunks", overwrite=True)
    assert (tmp_path / "a.csv").read_text() == "mine"
    assert "is the crawl itself" in cli("export", "s.db", "s.db", "--format", "csv", "--overwrite").err
    assert cli("export", "s.db", "-o", "a.csv", "--overwrite").returncode == 0
    assert read_csv(tmp_path / "a.csv")[0]["url"] == "https://a.test/"
