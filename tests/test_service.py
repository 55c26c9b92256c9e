"""A real server process, through its client and over plain HTTP."""

import asyncio
import io
import json
import os
import re
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import graph_crawler
from graph_crawler import (
    AccessDenied,
    AsyncGraphCrawlerClient,
    ConfigError,
    CrawlStatus,
    GraphCrawlerClient,
    ServiceError,
    StartFailed,
    UnknownCrawl,
    UnknownPage,
    URLRule,
    WrongState,
    crawl,
)
from graph_crawler.application.services.hosting.news_feed import NewsFeed
from graph_crawler.domain.dto.service_dto import CrawlState
from tests.support.browsing import browser_tab
from tests.support.graphs import RandomSite, shape
from tests.support.service import TOKEN, Service, until
from tests.support.site import html, links


@pytest.fixture(scope="module")
def service():
    with Service("--allow-private", "--max-crawls", "1", "--max-pages", "5000") as running:
        yield running
        assert "Traceback" not in running.log.read_text()


@pytest.fixture
def slow_site(serve):
    """A chain of pages that takes as long as the test leaves `delay` above 0."""

    def answer(asked):
        number = int(asked.path.strip("/") or 0)
        return links(f"/{min(number + 1, 299)}", "/", delay=site.delay)

    site = serve({"*": answer})
    site.delay = 0.1
    return site


def test_the_client_gets_the_librarys_graph_and_answers(service, serve):
    client, site = service.client, serve(RandomSite(4, slowest=0).routes)
    options = {"url_rules": [URLRule("/p7$", should_scan=False)], "check_assets": True, "plugins": ["markdown"]}
    graph = client.crawl(site.url, **options)
    assert shape(graph) == shape(crawl(site.url, **options))
    status = client.crawls()[0]
    assert (status.state, status.stop_reason, status.waiting) == ("completed", "complete", 0)
    assert client.audit(status) == graph_crawler.audit(graph)
    assert client.explain(status, "/") == graph_crawler.explain(graph, "/")
    assert client.report(status) == graph_crawler.report(graph)
    assert client.export(status, "csv", table="links").count(b"\r\n") == len(graph.edges) + 1
    assert any(
        name.endswith(".md") for name in zipfile.ZipFile(io.BytesIO(client.export(status, "markdown"))).namelist()
    )

    paged = [
        row["url"] for offset in range(0, len(graph), 7) for row in client.nodes(status, offset=offset, limit=7).items
    ]
    assert paged == [node.url for node in graph]
    assert client.nodes(status, status_code=404).total == graph.stats.status_codes[404]
    assert client.edges(status, source="/").total == len(graph.links_from(site.url))
    assert client.edges(status, link_type="redirect").total == sum("redirect" in edge.link_type for edge in graph.edges)

    site.routes["/"] = html(site.routes["/"].body + b"<p>news")
    newer = client.wait(client.start(site.url, **options))
    assert [page.diff for page in client.diff(status, newer).changed] == [["+ news"]]
    client.delete(status)
    assert not list(service.folder.glob(f"data/{status.id}*"))
    with pytest.raises(UnknownCrawl):
        client.status(status)


def test_errors_arrive_as_the_librarys_own(service, serve):
    client, site = service.client, serve({"/": links()})
    with pytest.raises(StartFailed, match="404"):
        client.crawl(site / "/nope")
    with pytest.raises(WrongState, match="saved no page"):
        client.graph(client.crawls()[0])
    with pytest.raises(ConfigError, match="did you mean 'max_pages'"):
        client.start(site.url, max_page=1)
    with pytest.raises(UnknownPage):
        client.explain(client.wait(client.start(site.url)), "/nope")
    with pytest.raises(AccessDenied):
        GraphCrawlerClient(service.url, "wrong").crawls()
    with pytest.raises(ServiceError, match="does not answer as"):
        GraphCrawlerClient(site.url, TOKEN).crawls()


def test_queue_pause_resume_stop_and_events(service, slow_site):
    client = service.client
    first, second = client.start(slow_site.url), client.start(slow_site.url)
    assert (first.state, second.state) == ("running", "queued")
    assert (
        next(event for event in client.events(first) if event.event_type == "node_scanned").data["url"] == slow_site.url
    )
    assert client.pause(first).state == "paused"
    until(lambda: client.status(second).pages)
    assert (client.stop(second).state, client.graph(second).stop_reason) == ("stopped", "stopped")
    with pytest.raises(WrongState):
        client.resume(second)
    slow_site.delay = 0

    async def finish():
        async with AsyncGraphCrawlerClient(f"{service.url}/#token={TOKEN}") as other:
            await other.resume(first)
            return [event async for event in other.events(first)][-1], await other.graph(first)

    last, graph = asyncio.run(finish())
    assert (last.event_type, last.data["pages"], graph.stats.pages) == ("crawl_completed", 300, 300)


@pytest.mark.parametrize("database", [None, "postgresql"])
def test_crawls_survive_a_killed_server_and_secrets_are_kept_nowhere(slow_site, database, request):
    flags = ["--database", request.getfixturevalue(database).url] if database else []
    with Service("--allow-private", *flags) as service:
        client = service.client
        secret = client.start(slow_site.url.replace("//", "//me:hunter2@"), headers={"X-Key": "hunter2"})
        plain, queued = client.start(slow_site.url), client.start(slow_site.url, max_pages=2)
        until(lambda: min(client.status(each).pages for each in (plain, secret)) > 8)
        service.crash_and_restart()
        slow_site.delay = 0
        assert [client.wait(each).pages for each in (plain, queued)] == [300, 2]
        assert (client.status(secret).state, client.status(secret).needs_credentials) == ("paused", True)
        with pytest.raises(ConfigError, match="used headers and the url's password"):
            client.resume(secret)
        client.resume(secret, auth=("me", "hunter2"), headers={"X-Key": "hunter2"})
        assert (client.wait(secret).pages, slow_site.log[-1].headers["x-key"]) == (300, "hunter2")
        assert slow_site.counts["/2"] == 2
        refused = service.call("POST", "", json={"url": "ftp://me:hunter2@x/", "auth": "hunter2"})
        files = [path.read_bytes() for path in service.folder.rglob("*") if path.is_file()]
        answers = [service.call("GET", path).content for path in ("", f"/{secret.id}/graph", f"/{secret.id}/report")]
        assert not any(b"hunter2" in data or TOKEN.encode() in data for data in (*answers, refused.content))
        assert not any(b"hunter2" in data for data in files)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"url": "/etc"}, "not a web address"),
        ({"url": "file:///etc"}, "not a web address"),
        ({"url": "data"}, "full host name"),
        ({"url": []}, "url must be"),
        ({"cookies": "/etc/hosts"}, "cannot name a file"),
        ({"since": "a.db"}, "server's to choose"),
        ({"storage_config": {"path": "x.db"}}, "server's to choose"),
        ({"driver_config": {"proxy": "http://127.0.0.1:1"}}, "server's to choose"),
        ({"cls": 1}, "unknown option"),
        ({"mode": "celery"}, "server's to choose"),
        ({"public_only": False}, "server's to choose"),
        ({"driver": "os:system"}, "driver must be"),
        ({"plugins": ["os:getcwd"]}, "plugins may only"),
        ({"plugins": [{"name": "vectors", "model": "/etc"}]}, "default model"),
        ({"max_pages": None}, "at most 5,000"),
        ({"concurrency": 1000}, "at most 256"),
        ({"url_rules": [{"pattern": "((a{999}){999}){999}"}]}, "repeats too much"),
        ({"url_rules": [{"pattern": "(?x)(a{9 99}) {9 99}"}]}, "repeats too much"),
    ],
)
def test_what_a_request_may_not_ask(service, serve, options, message):
    response = service.call("POST", "", json={"url": serve({}).url} | options)
    assert (response.status_code, response.json()["error"]) == (422, "ConfigError")
    assert message in response.json()["message"]


def test_a_slow_pattern_or_a_large_body_is_refused(service, serve):
    site = serve({"/": links(*(f"/{'a' * 60}{number}" for number in range(50)))})
    status = service.client.wait(service.client.start(site.url))
    with pytest.raises(ConfigError, match="takes too long"):
        service.client.nodes(status, within="(a|aa)+$")
    assert service.call("POST", "", content=iter([b" " * 600_000] * 2)).status_code == 413


def test_defaults_are_safe(serve):
    site = serve({"/": links()})
    with Service(token=None) as service:
        token = until(lambda: re.search(r"http://127\.0\.0\.1:\d+/#token=(\S+)", service.log.read_text()))[1]
        assert (service.folder / "data/token").stat().st_mode & 0o077 == 0
        service.crash_and_restart()
        with pytest.raises(ConfigError, match="--allow-private"):
            GraphCrawlerClient(service.url, token).start(site.url)
        for path, methods in httpx.get(f"{service.url}/openapi.json").json()["paths"].items():
            for method in methods:
                assert service.call(method, path.removeprefix("/api/v1/crawls"), token=None).status_code == 401
        asked = httpx.options(
            f"{service.url}/api/v1/crawls", headers={"Origin": site.origin, "Access-Control-Request-Method": "POST"}
        )
        assert "access-control-allow-origin" not in asked.headers
        second = subprocess.run(service.command, cwd=service.folder, capture_output=True, text=True)
        assert (second.returncode, "another server is using" in second.stderr) == (3, True)
    with pytest.raises(StartFailed, match="private address"):
        crawl(site.url, public_only=True)
    assert not site.log


def test_events_need_the_token(service, serve):
    status = service.client.wait(service.client.start(serve({"/": links()}).url))
    address = f"ws://127.0.0.1:{service.port}/api/v1/crawls/{status.id}/events"
    with pytest.raises(InvalidStatus):
        connect(address + "?token=wrong")
    with connect(f"{address}?token={TOKEN}") as socket:
        assert json.loads(list(socket)[-1])["crawl"]["state"] == "completed"


def test_a_slow_listener_skips_ahead_and_is_told():
    async def listen():
        status = CrawlStatus("id", [], {}, [], datetime.now(UTC))
        feed = NewsFeed(status)
        messages = feed.messages()
        await anext(messages)
        for tick in range(1000):
            feed.post(b"[%d,0]" % tick, 2)
        status.state = CrawlState.COMPLETED
        return [json.loads(message) async for message in messages]

    news = asyncio.run(listen())
    assert (len(news), news[0]["skipped"], news[-1]["events"]) == (20, 1960, [999, 0])


def test_the_page_from_start_to_report(service, slow_site, chromium, tmp_path):
    with browser_tab(chromium) as tab:
        tab.goto(service.url)
        tab.get_by_label("Token").fill(TOKEN)
        tab.get_by_role("button", name="Sign in").click()
        tab.get_by_label("URL").fill("ftp://x")
        tab.get_by_role("button", name="Crawl", exact=True).click()
        tab.get_by_text("is not a web address").wait_for()
        tab.get_by_label("URL").fill(slow_site.url)
        tab.get_by_role("button", name="Crawl", exact=True).click()
        until(lambda: tab.evaluate("watched?.crawl.state === 'running' && map.model.paths.length > 3"))
        tab.get_by_role("button", name="Pause").click()
        tab.get_by_role("button", name="Resume").click()
        slow_site.delay = 0
        until(lambda: tab.evaluate("map.model.paths.length === 300"))
        tab.locator("#current").get_by_text("completed").wait_for()
        with tab.expect_popup() as opened:
            tab.get_by_role("button", name="Open report").click()
        opened.value.wait_for_selector("[data-drawn=all]")
        assert opened.value.inner_text("#tiles").split()[:2] == ["300", "pages"]
        tab.reload()
        tab.locator("#crawls").get_by_text("300 pages").first.wait_for()
        tab.goto(f"{service.url}/docs")
        tab.get_by_text("Start Crawl").wait_for()
        assert tab.faults == []
        assert all(url.startswith((service.url, "data:")) for url in tab.requests)


def test_schemathesis_finds_no_server_error(serve, tmp_path):
    """The server has one slot, which a crawl that cannot end holds, so no generated URL is ever requested."""
    site = serve({"/": links("/a", "/gone"), "/a": links("/"), "/stuck": html(delay=290)})
    with Service("--allow-private", "--max-crawls", "1") as service:
        done = service.client.wait(service.client.start(site.url, plugins=["markdown"]))
        holder = service.client.start(site / "/stuck", request_timeout=300)
        (tmp_path / "schemathesis.toml").write_text(f'[parameters]\ncrawl_id = "{done.id}"\nold = "{done.id}"\n')
        checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json", "--checks", checks]
        command += [
            "-H",
            f"Authorization: Bearer {TOKEN}",
            "--seed",
            "1",
            "--max-examples",
            "20",
            "--phases",
            "coverage,fuzzing",
        ]
        command += [
            "--exclude-operation-id",
            "list_crawls",
            "--exclude-operation-id",
            "delete_crawl",
        ]  # which would find it
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (run.returncode, service.client.status(holder).state) == (0, "running"), run.stdout[-6000:] + run.stderr
        assert "Traceback" not in service.log.read_text()


def test_a_login_stays_with_its_origin_across_a_signal_to_every_process(slow_site, serve):
    other = serve({"*": links()})
    typed = [slow_site.url.replace("//", "//me:pw@"), other.url]
    with Service("--allow-private") as service:
        client = service.client
        secret, plain = client.start(typed), client.start(slow_site.url)
        until(lambda: min(client.status(each).pages for each in (plain, secret)) > 2)
        os.killpg(service.process.pid, signal.SIGTERM)
        service.process.wait()
        service.command += ["--max-pages", "50"]
        service.start()
        slow_site.delay = 0
        assert client.wait(plain).pages == 50
        with pytest.raises(ConfigError, match="url's password"):
            client.resume(secret, auth=("me", "pw"))
        assert client.wait(client.resume(secret, url=typed)).pages == 50
        assert not any("authorization" in asked.headers for asked in other.log)
        assert "Traceback" not in service.log.read_text()


def test_calls_that_overlap_a_delete_find_nothing(service, slow_site):
    crawl = service.client.start(slow_site.url)
    with pytest.raises(ConfigError, match="unknown parameter 'status'"):
        service.client.nodes(crawl, status=404)
    with ThreadPoolExecutor() as threads:
        answers = threads.map(lambda _: service.call("DELETE", f"/{crawl.id}").status_code, range(3))
    assert sorted(answers) == [204, 404, 404]
