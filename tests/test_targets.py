"""URLs, hosts, folders and staging sites as targets, and bad input."""

import pytest

from graph_crawler import ConfigError, StartFailed, URLRule, crawl
from graph_crawler.application.services.targets import read_targets
from tests.conftest import ROOT
from tests.support.servers import free_port
from tests.support.site import anchors, html, links, redirect, robots


@pytest.fixture
def folder(tmp_path):
    def build(files):
        for name, markup in files.items():
            (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "site" / name).write_text(markup)
        return tmp_path / "site"

    return build


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com", "https://example.com/"),
        (" Example.com/Docs#x\n", "https://example.com/Docs"),
        ("localhost:8000", "http://localhost:8000/"),
        ("127.0.0.1", "http://127.0.0.1/"),
        ("example.com:443", "https://example.com/"),
        ("HTTP://u:p@example.com", "http://example.com/"),
    ],
)
def test_what_is_typed(typed, url):
    assert read_targets(typed, None).urls == [url]


@pytest.mark.parametrize(
    ("target", "complaint"),
    [
        ("http://[x", "not a web address"),
        ("ftp://example.com/", "not a web address"),
        ("htp:/example.com", "not a web address"),
        ("http://u:hunter2@exa mple.com", "not a web address"),
        ("", "not a web address"),
        ("./no-such-folder", "no folder"),
        ("no-such-folder", "neither a folder"),
        (ROOT / "LICENSE", "is a file"),
        (ROOT / "scripts", "no HTML file"),
        ([], "nothing to crawl"),
        (None, "not a NoneType"),
    ],
    ids=range(11),
)
def test_a_bad_target(target, complaint):
    with pytest.raises(ConfigError, match=complaint) as error:
        crawl(target)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"max_page": 5}, "did you mean 'max_pages'"),
        ({"depth": 5}, "did you mean 'max_depth'"),
        ({"max_pages": 0}, "max_pages must be a whole number of at least 1"),
        ({"concurrency": "8"}, "concurrency must be a whole number"),
        ({"timeout": float("nan")}, "seconds"),
        ({"same_domain": "no"}, "True or False"),
        ({"headers": {"X": "a\r\nEvil: 1"}}, "line breaks"),
        ({"auth": "u:p"}, "a pair"),
        ({"base_url": "/docs/"}, "base_url must be an address"),
        ({"url_rules": ["/admin"]}, "URLRule"),
        ({"url_rules": [{"pattern": "*.pdf"}]}, "bad pattern.*regular expression"),
        ({"driver": "curl"}, "unknown driver 'curl': choose from async.*http"),
        ({"driver_config": {"verfy": False}}, "unknown driver setting"),
        ({"driver_config": {"max_connections": "many"}}, "max_connections must be a whole number"),
        ({"storage": "sqlite"}, "needs storage_config"),
        ({"storage_config": {"path": "x.db"}}, "takes no settings"),
        ({"mode": "threads"}, "unknown mode.*sequential"),
        ({"plugins": [URLRule]}, "instance, not a class"),
        ({"plugins": ["nowhere:Plugin"]}, "cannot be loaded"),
        ({"node_class": dict}, "subclass of Node"),
        ({"resume": True, "overwrite": True}, "choose one"),
    ],
)
def test_a_bad_option(serve, options, complaint):
    site = serve({})
    with pytest.raises(ConfigError, match=complaint):
        crawl(site.url, **options)
    assert site.log == []


@pytest.mark.parametrize(
    ("routes", "complaint"),
    [
        ({}, "404 Not Found; check the address"),
        ({"/": html(status=403)}, "403 Forbidden; it may want a login"),
        ({"/": html("%PDF", "application/pdf")}, "application/pdf, not HTML"),
        ({"/": redirect("/gone")}, "which redirects to .*/gone: it answered 404"),
        ({"/": redirect("/")}, "redirect loop"),
        (
            {"/robots.txt": robots("User-agent: *\nDisallow: /")},
            r"robots.txt forbids it \(Disallow: /\); .* respect_robots",
        ),
    ],
    ids=range(6),
)
def test_a_start_that_gives_no_page(serve, routes, complaint):
    site = serve(routes)
    with pytest.raises(StartFailed, match=complaint) as failure:
        crawl(site.url)
    assert site.url in failure.value.graph


def test_an_unreachable_start_fails_unless_another_gives_a_page(serve):
    dead = f"http://127.0.0.1:{free_port()}/"
    with pytest.raises(StartFailed, match=r"could not connect.*check that the server is running"):
        crawl(dead)
    assert crawl([dead, serve({"/": links()}).url])[dead].outcome == "failed"


def test_a_folder_is_read_as_a_static_host_would(folder, tmp_path):
    (tmp_path / "secret.html").write_text("<title>Secret</title>")
    hrefs = ["d", "p", "my file é.html?v=1", "logo.png", "gone", "out.html", "/..%2Fsecret.html", "/%00"]
    files = {"index.html": anchors(*hrefs), "d/index.html": "", "p.html": "", "my file é.html": "", "logo.png": "x"}
    root = folder(files | {"robots.txt": "User-agent: *\nDisallow: /", "a#1/lost.html": anchors("../p")})
    (root / "out.html").symlink_to(tmp_path / "secret.html")
    graph = crawl(root)
    assert {node.url.removeprefix("http://localhost"): (node.status_code, node.depth) for node in graph} == {
        "/": (200, 0),
        "/d": (301, 1),
        "/d/": (200, 1),
        "/p": (200, 1),
        "/my%20file%20%C3%A9.html?v=1": (200, 1),
        "/logo.png": (200, 1),
        "/gone": (404, 1),
        "/out.html": (404, 1),
        "/..%2Fsecret.html": (404, 1),
        "/%00": (404, 1),
        "/a%231/lost.html": (200, None),
    }


def test_a_folder_without_an_index_has_no_phantom_root(folder):
    assert [(node.url, node.depth) for node in crawl(str(folder({"a.html": ""})))] == [
        ("http://localhost/a.html", None)
    ]


def test_a_folder_at_its_base_url(folder):
    base = "https://docs.example.test/3.11/"
    hrefs = [base + "a.html", "/3.11/b.html", "/a.html", "http://docs.example.test/3.11/a.html", "/3.11"]
    graph = crawl(folder({"index.html": anchors(*hrefs), "a.html": "", "b.html": ""}), base_url=base.rstrip("/"))
    assert [str(node.outcome) for node in graph] == ["fetched"] * 3 + ["external", "redirect", "redirect"]
    assert "outside base_url" in graph["https://docs.example.test/a.html"].reason


@pytest.mark.parametrize("prefix", ["/", "/preview/", "/3.11/"])
def test_a_staging_site_at_its_base_url(serve, prefix):
    base, site = "https://docs.example.test/3.11/", serve({"/robots.txt": robots("User-agent: *\nDisallow: /*no")})
    site.routes |= {prefix: links(base + "a", "no", site / f"{prefix}b"), prefix + "b": links()}
    site.routes[prefix + "a"] = redirect(site / f"{prefix}b")
    graph = crawl(site / prefix, base_url=base, auth=("u", "p"))
    assert [str(graph[base + path].outcome) for path in ("", "a", "b", "no")] == [
        "fetched",
        "redirect",
        "fetched",
        "robots",
    ]
    assert [edge.target_url for edge in graph.links_from(base + "a")] == [base + "b"]
    assert site.counts[prefix + "b"] == 1 and all("authorization" in asked.headers for asked in site.log)


@pytest.mark.parametrize("landing", ["/docs/", "/docs", "/docs/a?lang=en"])
@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_staging_root_that_redirects_to_the_public_path(serve, tmp_path, landing, is_resumed):
    site = serve({"/": redirect(landing), "/docs/": links("/docs/a", "b"), "/docs/a": links(), "/docs/b": links()})
    options = {
        "base_url": "https://s.test/docs/",
        "storage": "sqlite",
        "storage_config": {"path": tmp_path / "site.db"},
    }
    if is_resumed:
        crawl(site / "/", max_pages=1, **options)
    graph = crawl(site / "/", max_pages=10, resume=is_resumed, **options)
    assert {node.url: node.status_code for node in graph} == {f"https://s.test/docs/{p}": 200 for p in ("", "a", "b")}


def test_real_files_are_never_traps(folder):
    root = folder(
        {
            "index.html": anchors("a/a/a/", "p.html?x=1&x=1&x=1"),
            "a/a/a/index.html": "",
            "p.html": "",
            "b/b/b/o.html": "",
        }
    )
    assert crawl(root).stats.pages == 4


def test_a_staging_page_as_the_start(serve):
    graph = crawl(serve({"/about": links("/b"), "/b": links()}) / "/about", base_url="https://s.test")
    assert [(node.url, node.status_code) for node in graph] == [
        ("https://s.test/about", 200),
        ("https://s.test/b", 200),
    ]
