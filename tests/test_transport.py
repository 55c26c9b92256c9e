import asyncio
import gzip
import subprocess
import sys
import time
import zlib

import brotli
import pytest

from graph_crawler import AsyncDriver, ContentType, EventType, HTTPDriver, IDriver, StartFailed, crawl
from tests.support.site import HANG_UP, Answer, anchors, html, links

PAGE = anchors("/ok").encode()


def fetch_one(serve, answer, **options):
    site = serve({"/": links("/p"), "/p": answer, "/ok": links()})
    graph = crawl(site.url, **options)
    return graph[site / "/p"], site


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gzip", gzip.compress(PAGE) + b"<!-- cached -->"),
        ("x-gzip", gzip.compress(PAGE[:9]) + gzip.compress(PAGE[9:])),
        ("deflate", zlib.compress(PAGE)),
        ("Deflate", zlib.compress(PAGE, wbits=-15)),
        ("br", brotli.compress(PAGE)),
        ("gzip, br", brotli.compress(gzip.compress(PAGE))),
        ("gzip", PAGE),
        ("none", PAGE),
        ("gzip", zlib.compress(PAGE)),
        ("br", brotli.compress(PAGE) + b"\n"),
    ],
    ids=range(10),
)
def test_content_encodings(serve, encoding, body):
    node, site = fetch_one(serve, html(body, Content_Encoding=encoding))
    assert "/ok" in site.paths and node.reason is None and node.size == len(PAGE)


def test_a_cut_gzip_stream_is_read_and_said_to_be(serve):
    node, site = fetch_one(serve, html(gzip.compress(PAGE)[:-8], Content_Encoding="gzip"))
    assert "/ok" in site.paths and "ends early" in node.reason


@pytest.mark.parametrize(("status", "outcome"), [(302, "redirect"), (404, "fetched"), (200, "failed")])
def test_a_false_encoding_label_matters_only_to_a_page(serve, status, outcome):
    node, _ = fetch_one(serve, html("\x1f plain", status=status, Content_Encoding="br", Location="/ok"))
    assert (node.outcome, node.status_code) == (outcome, status)


@pytest.mark.parametrize(
    "content_type", [None, "", "TEXT/HTML", "application/xhtml+xml", "text/html, text/html", "text/html charset=utf-8"]
)
def test_what_is_a_page(serve, content_type):
    assert "/ok" in fetch_one(serve, html(PAGE, content_type))[1].paths


@pytest.mark.parametrize(
    ("content_type", "body"), [("text/plain", PAGE), ("image/svg+xml", PAGE), (None, b"\x89PNG\0" + PAGE)]
)
def test_what_is_not(serve, content_type, body):
    node, site = fetch_one(serve, html(body, content_type))
    assert (node.outcome, node.content_hash, node.text) == ("fetched", None, None) and "not HTML" in node.reason
    assert "/ok" not in site.paths


def test_an_empty_body_is_an_empty_page(serve):
    assert fetch_one(serve, html(""))[0].text == ""


def silence():
    time.sleep(5)
    yield b""


def test_what_is_not_a_page_costs_only_its_headers(serve):
    began = time.monotonic()
    node, _ = fetch_one(serve, lambda _: html(silence(), "audio/mpeg"))
    assert (node.status_code, node.content_type) == (200, "audio/mpeg") and time.monotonic() - began < 4


@pytest.mark.parametrize(
    "header",
    [
        b"Big: " + b"a" * 60_000,
        b"a line with no colon",
        b"Bad Name : v",
        b"X: a\0b",
        b"X: caf\xe9\rx",
        b"Content-Length: many",
        b"Transfer-Encoding: odd",
        b"Location: /a\r\nLocation: /b",
    ],
    ids=range(8),
)
def test_sloppy_headers_do_not_fail_a_page(serve, header):
    raw = b"HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\n" + header + b"\r\nContent-Type: text/html\r\n\r\n" + PAGE
    node, site = fetch_one(serve, Answer(raw=raw))
    assert node.status_code == 200 and "/ok" in site.paths


def test_cookies_and_tls_work_with_a_sloppy_server(serve, tls):
    def sloppy(body):
        return Answer(raw=b"HTTP/1.1 200 OK\r\nsloppy\r\nSet-Cookie: k=1\r\n\r\n" + body)

    site = serve({"/": sloppy(PAGE), "/ok": sloppy(b"<title>In</title>")}, tls=tls[0])
    graph = crawl(site.url, driver_config={"verify": tls[1]}, cookies={"given": "2"})
    assert graph[site / "/ok"].metadata == {"title": "In"} and site.log[-1].headers["cookie"] == "k=1; given=2"


@pytest.mark.parametrize(
    ("answer", "options", "status", "complaint"),
    [
        (HANG_UP, {}, None, "connection broke"),
        (Answer(raw=b"SSH-2.0\r\n"), {}, None, "could not be requested or understood"),
        (Answer(raw=b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n<p>"), {}, 200, "connection broke"),
        (html(delay=2), {"request_timeout": 0.3, "retries": 0}, None, "request_timeout"),
        (html(Big="a" * 400_000), {}, None, "headers are past the limit"),
        (html("x" * 2000), {"max_body_bytes": 1000}, 200, "max_body_bytes"),
        (lambda _: html(b"x" * 900 for _ in range(10_000)), {"max_body_bytes": 1000}, 200, "max_body_bytes"),
    ],
    ids=range(7),
)
def test_no_usable_answer_fails_the_page_and_invents_no_status(serve, answer, options, status, complaint):
    node, _ = fetch_one(serve, answer, **options)
    assert (node.outcome, node.status_code) == ("failed", status) and complaint in node.reason


def test_an_overlong_url_fails_without_a_request(serve):
    site = serve({"/": links("/" + "a" * 20_000)})
    assert "16,384" in crawl(site.url)[site / ("/" + "a" * 20_000)].reason and site.paths == ["/"]


MEASURE_BOMB = """
import resource, sys, time, graph_crawler
graph_crawler.crawl(sys.argv[1] + "ok")
before, began = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
print(graph_crawler.crawl(sys.argv[1])[sys.argv[1] + "p"].reason)
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024, time.process_time() - began)
"""


@pytest.mark.parametrize("encoding", ["gzip", "br"])
def test_a_gigabyte_bomb_is_cheap(serve, encoding):
    if encoding == "gzip":
        packer, megabyte = zlib.compressobj(wbits=31), bytes(2**20)
        head, block = (packer.compress(megabyte) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
        bomb = head + block * 1023
    else:
        packer = brotli.Compressor(quality=1, lgwin=24)
        bomb = b"".join(packer.process(bytes(2**24)) for _ in range(64)) + packer.finish()
    site = serve({"/": links("/p"), "/ok": links(), "/p": html(bomb, Content_Encoding=encoding)})
    reason, cost = subprocess.check_output([sys.executable, "-c", MEASURE_BOMB, site.url], text=True).splitlines()
    megabytes, seconds = map(float, cost.split())
    assert "max_body_bytes" in reason and megabytes < 70 and seconds < 2


def test_passing_failures_are_retried_and_lasting_ones_are_not(serve, bus):
    site = serve({"/": links("/drop", "/500", "/404"), "/500": html(status=500)})
    site.routes["/drop"] = lambda asked: HANG_UP if asked.count < 3 else links()
    graph = crawl(site.url, event_bus=bus)
    assert [graph[site / path].status_code for path in ("/drop", "/500", "/404")] == [200, 500, 404]
    assert (site.counts["/500"], site.counts["/404"]) == (3, 1)
    assert bus.seen(EventType.REQUEST_RETRIED) and bus.seen(EventType.REQUEST_FAILED)


def test_time_in_the_queue_is_not_timeout(serve):
    site = serve({"/": links(*(f"/{number}" for number in range(8))), "*": links(delay=0.2)})
    assert crawl(site.url, per_host=1, request_timeout=1, retries=0).stats.pages == 9


def test_requests_say_who_we_are_and_what_we_accept(serve):
    headers = fetch_one(serve, links())[1].log[-1].headers
    assert headers["user-agent"].startswith("graph-crawler/") and "text/html" in headers["accept"]


def test_tls_is_verified(serve, tls, monkeypatch):
    site = serve({"/": links()}, tls=tls[0])
    with pytest.raises(StartFailed, match=r"certificate is not trusted.*SSL_CERT_FILE"):
        crawl(site.url)
    assert crawl(site.url, driver_config={"verify": False}).stats.pages == 1
    monkeypatch.setenv("SSL_CERT_FILE", tls[1])
    assert crawl(site.url).stats.pages == 1


def test_a_body_may_end_with_an_unannounced_end_of_tls(serve, tls):
    site = serve({"/": Answer(raw=b"HTTP/1.1 200 OK\r\n\r\n<title>Whole</title>")}, tls=tls[0])
    assert crawl(site.url, driver_config={"verify": tls[1]})[site.url].metadata == {"title": "Whole"}


def test_a_driver_that_is_never_closed_does_not_spoil_the_exit(serve):
    script = (
        "import asyncio, sys, graph_crawler as g; d = g.HTTPDriver()\nfor _ in 'ab': asyncio.run(d.fetch(sys.argv[1]))"
    )
    done = subprocess.run([sys.executable, "-c", script, serve({"/": links()}).url], capture_output=True, timeout=20)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_proxy_variables_are_honoured(serve, new_proxy, monkeypatch, tls):
    site, secure, proxy = serve({"/": links()}), serve({"/": links("/a"), "/a": links()}, tls=tls[0]), new_proxy()
    monkeypatch.setenv("http_proxy", f"http://{proxy.address}")
    monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy.address}")
    crawl(site.url)
    assert crawl(secure.url, driver_config={"verify": tls[1]}).stats.pages == 2
    assert proxy.seen == [f"GET {site.url}robots.txt", f"GET {site.url}", f"CONNECT {secure.port}"]
    monkeypatch.setenv("no_proxy", "example.test, 127.0.0.0/8")
    crawl(site.url)
    assert len(proxy.seen) == 3


@pytest.mark.parametrize("driver_class", [HTTPDriver, AsyncDriver])
def test_a_driver_on_its_own(serve, driver_class):
    site = serve(
        {"/": html("<p>Київ".encode("cp1251"), "text/html; charset=cp1251"), "/r": html(status=301, Location="/")}
    )

    async def fetch():
        async with driver_class() as driver:
            assert isinstance(driver, IDriver)
            return await driver.fetch_many([site.origin, site / "/r", "file:///etc/hostname"])

    page, moved, refused = asyncio.run(fetch())
    assert (page.status_code, page.html, page.content_type) == (200, "<p>Київ", ContentType.HTML)
    assert (moved.status_code, moved.location) == (301, "/") and "not an http" in refused.error


def test_the_async_driver_asks_more_hosts_at_once(serve):
    site = serve({"/": links(*(f"/{number}" for number in range(60))), "*": links(delay=1)})
    crawl(site.url, driver="async", per_host=100)
    assert site.most_at_once == 60


@pytest.mark.parametrize("status_line", [b"HTTP/1.1 200 OK\r\nsloppy", b"\r\nHTTP/1.1 200 OK", b"HTTP/1.2  200"])
def test_a_sloppy_server_may_also_send_chunks(serve, status_line):
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (PAGE[:20], PAGE[20:], b""))
    assert (
        "/ok" in fetch_one(serve, Answer(raw=status_line + b"\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks))[1].paths
    )
