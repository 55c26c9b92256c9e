import gzip
import time

import pytest

from graph_crawler import EventType, PageRejected, StartFailed, crawl, crawl_sitemap, load
from graph_crawler.infrastructure.adapters.sitemap_parsing import parse_sitemap
from tests.support.graphs import outcomes, shape
from tests.support.site import html, links, redirect, robots


def urlset(*paths, lastmod="2024-05-06"):
    entries = "".join(f"<url><loc>{path}</loc><lastmod>{lastmod}</lastmod></url>" for path in paths)
    return html(f'<?xml version="1.0"?><urlset>{entries}</urlset>', "application/xml")


def index(*paths):
    return html("<sitemapindex>" + "".join(f"<sitemap><loc>{path}</loc></sitemap>" for path in paths), "text/xml")


SLOPPY = """
<br>Warning: headers already sent
<?xml version="1.0"?><!DOCTYPE urlset [<!ENTITY x SYSTEM "file:///etc/hostname"><!ENTITY y "&x;&x;">]>
<s:urlset xmlns:s="odd"><!-- <s:url><s:loc>/commented</s:loc></s:url> -->
<s:url><image:image><image:loc>/i.png</image:loc></image:image><s:loc> /a?b=1&copy=2&amp;c=&#x33; </s:loc></s:url>
<s:url><s:loc><![CDATA[/c?a=1&amp;b]]></s:loc><s:lastmod>last week</s:lastmod>
<s:url><s:lastmod>2024-05-06T07:08:09Z</s:lastmod><s:loc>/&y;</s:loc></s:url>
<s:url><s:loc></s:loc></s:url><s:url><s:loc>/cut</s:loc><s:last"""


@pytest.mark.parametrize(
    "save", [str.encode, lambda text: text.encode("utf-16"), lambda text: gzip.compress(text.encode("utf-8-sig"))]
)
def test_a_sloppy_sitemap_loses_no_good_entry(save):
    entries = {"/a?b=1&copy=2&c=3": None, "/c?a=1&amp;b": None, "/&y;": "2024-05-06T07:08:09+00:00", "/cut": None}
    assert parse_sitemap(save(SLOPPY)) == ("urlset", entries)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "\r\nURL\r\nhttp://s.test/a \r\n\r\nHTTPS://s.test/b",
            ("text", {"http://s.test/a": None, "HTTPS://s.test/b": None}),
        ),
        (
            "<rss><link>/</link><item><link>/a</link><pubDate>5 Jan 2017 13:34 GMT</pubDate>",
            ("rss", {"/a": "2017-01-05T13:34:00+00:00"}),
        ),
        ("<feed><entry><link rel='edit' href='/e'/><link href='/a'/><updated>2020</updated>", ("atom", {"/a": "2020"})),
        ("<urlset/>", ("urlset", {})),
        ("<!DOCTYPE html><p>\nhttp://s.test/a", None),
        ("Not found", None),
    ],
)
def test_kinds_are_known_by_content(text, expected):
    assert parse_sitemap(text.encode()) == expected


def test_crawler_commons_samples(public_data):
    lines = {"sitemap.txt": 2, "sitemap-with-bom.txt": 2, "sitemap.txt.gz": 5}
    closers = (b"</url>", b"</sit:url>", b"</sitemap>", b"</item>", b"</entry>")
    paths = [path for path in (public_data / "sitemaps").rglob("*.*") if path.is_file()]
    assert len(paths) == 19
    for path in paths:
        plain = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        entries = parse_sitemap(path.read_bytes()).entries
        assert len(entries) == (lines.get(path.name) or sum(map(plain.count, closers))), path
        assert all(url.startswith("http") and not url.endswith((".jpg", ".mp4")) for url in entries)


@pytest.mark.parametrize("filler", ["<url>", "<url ", "<!--", "<![CDATA[", "<loc>", "&", "<a:"])
def test_parsing_is_linear(filler):
    began = time.thread_time()
    parse_sitemap(("<urlset><url>" + filler * 200_000).encode())
    assert time.thread_time() - began < 5


def test_a_bomb_is_refused():
    with pytest.raises(PageRejected, match="limit of 67,108,864 bytes"):
        parse_sitemap(gzip.compress(bytes(2**20)) * 200)


def test_the_graph_of_indexes_sitemaps_and_pages(serve, bus):
    site = serve({"/index": index("/index", "/missing", "/moved", "/page-of-html"), "/moved": redirect("/list.html")})
    site.routes["/list.html"] = html(gzip.compress(urlset("/a", "http://outside.test/").body))
    site.routes |= {"/robots.txt": robots(f"User-agent: *\rSITEMAP: {site.url}index # ours"), "/page-of-html": links()}
    graph = crawl_sitemap(site.url, event_bus=bus)
    assert outcomes(graph, site) == dict.fromkeys(("/index", "/missing", "/list.html", "/page-of-html"), "fetched") | {
        "/moved": "redirect",
        "/a": "pending",
        "http://outside.test/": "external",
    }
    assert graph[site / "/a"].metadata == {"lastmod": "2024-05-06"} and graph[site / "/index"].metadata == {
        "sitemap": "index"
    }
    assert graph.links_to(site / "/a")[0].link_type == {"internal", "sitemap"} and graph.stop_reason == "complete"
    assert (
        "/a" not in site.paths
        and len(graph.links_from(site / "/index")) == 3
        and {node.depth for node in graph} == {None}
    )
    assert len(bus.seen(EventType.SITEMAP_READ)) == len(bus.seen(EventType.SITEMAP_FAILED)) == 2


@pytest.mark.parametrize(
    ("typed", "place"), [("/", "/sitemap_index.xml"), ("/docs/", "/docs/sitemap.xml"), ("/odd?x=1", "/odd?x=1")]
)
def test_a_sitemap_is_found_or_taken_directly(serve, typed, place):
    site = serve({place: urlset("/a"), "*": links()})
    assert set(outcomes(crawl_sitemap(site / typed), site)) == {place, "/a"}


def test_no_sitemap_is_an_error(serve):
    with pytest.raises(StartFailed, match=r"found no sitemap.*give its URL"):
        crawl_sitemap(serve({}).url)


def test_nesting_is_bounded_and_robots_txt_holds(serve):
    site = serve(
        {"/robots.txt": robots("User-agent: *\nDisallow: /no"), "*": lambda asked: index(asked.path + "x", "/no")}
    )
    graph = crawl_sitemap(site / "/s")
    assert "5 sitemap indexes" in graph[site / "/sxxxxxx"].reason and graph[site / "/no"].outcome == "robots"


def test_use_sitemaps_adds_pages_without_a_depth(serve, tmp_path):
    site = serve(
        {
            "/": links("/a", "/sitemap.xml"),
            "/sitemap.xml": urlset("/a", "/lost"),
            "/lost": links("/deeper", "/"),
            "*": links(),
        }
    )
    graph = crawl(site.url, use_sitemaps=True)
    depths = {node.url.removeprefix(site.origin): node.depth for node in graph}
    assert depths == {"/": 0, "/a": 1, "/sitemap.xml": 1, "/lost": None, "/deeper": None} and graph.stats.pages == 4
    assert graph[site / "/a"].metadata == graph[site / "/lost"].metadata == {"title": "Page", "lastmod": "2024-05-06"}
    site.routes["/"] = links("/a")
    place = {"storage": "sqlite", "storage_config": {"path": tmp_path / "s.db"}}
    assert crawl(site.url, use_sitemaps=True, max_pages=1, **place).stop_reason == "max_pages"
    assert crawl(site.url, resume=True, max_pages=4, **place).stop_reason == "complete"
    assert shape(load(tmp_path / "s.db")) == shape(crawl(site.url, use_sitemaps=True))


def test_a_folders_sitemap_is_read_at_its_base_url(tmp_path):
    (tmp_path / "index.html").write_text("")
    (tmp_path / "sitemap.xml").write_bytes(urlset("https://s.test/d/gone").body)
    assert crawl(tmp_path, base_url="https://s.test/d/", use_sitemaps=True)["https://s.test/d/gone"].status_code == 404
