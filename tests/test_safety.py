"""The address guard, and where credentials go."""

import asyncio
import base64
import logging

import pytest

from graph_crawler import CrawlerConfig, EventType, Failure, HTTPDriver, Request, crawl
from graph_crawler.domain.addresses import is_private_host
from graph_crawler.domain.value_objects.request import Reach
from tests.support.site import html, links, redirect


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.9", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.1", "[::1]", "[::]", "[fe80::1]", "[fd00::1]", "[::ffff:a00:1]", "[64:ff9b::a00:1]"),
        *("[2002:a00:1::]", "[::a00:1]", "localhost", "app.localhost."),
    ],
)
def test_private_hosts(host):
    assert is_private_host(host)


@pytest.mark.parametrize("host", ["93.184.216.34", "[2606:4700::1]", "[64:ff9b::5db8:d822]", "notlocalhost", "s.test"])
def test_other_hosts(host):
    assert not is_private_host(host)


@pytest.mark.parametrize("by_proxy", [False, True])
def test_no_link_or_redirect_leads_to_another_private_host_or_port(serve, bus, new_proxy, by_proxy):
    other = serve({"*": links()})
    site = serve({"/go": redirect(other / "/moved")})
    spellings = [other.url, f"http://localhost:{other.port}/", f"http://0x7f.1:{other.port}/hex"]
    site.routes["/"] = links("/go", *spellings)
    options = {"same_domain": False, "driver_config": {"proxy": new_proxy().address} if by_proxy else None}
    graph = crawl(site.url, event_bus=bus, **options)
    refused = [node for node in graph if node.outcome == "excluded" and "allow_private" in node.reason]
    assert other.log == [] and len(refused) == len(bus.seen(EventType.ADDRESS_BLOCKED)) == 4
    assert crawl(site.url, allow_private=True, same_domain=False).stats.pages == 5


def test_robots_txt_cannot_redirect_to_a_private_host(serve):
    other = serve({})
    site = serve({"/robots.txt": redirect(other / "/robots.txt"), "/": links()})
    crawl([site.url, serve({"/": links()}).url])
    assert other.log == []


def test_the_driver_judges_what_dns_answers(serve):
    site = serve({"/": links()})

    async def fetch(reach, was_public=False):
        async with HTTPDriver() as driver:
            if was_public:
                await driver.fetch(site.url)
                driver._session._public_hosts.add("localhost")
            return (await driver.fetch(f"http://localhost:{site.port}/", Request(reach=reach))).failure

    assert asyncio.run(fetch(Reach.PUBLIC)) is Failure.PRIVATE and site.log == []
    assert asyncio.run(fetch(Reach.TYPED)) is None
    assert asyncio.run(fetch(Reach.TYPED, was_public=True)) is Failure.PRIVATE


def test_credentials_go_only_to_the_typed_origin(serve):
    other = serve({"*": links()})
    site = serve({"/": links("/go", other / "/linked"), "/go": redirect(other / "/moved")})
    secrets = {"headers": {"X-Key": "k"}, "cookies": {"sid": "s"}, "auth": ("u", "pä")}
    crawl(site.url, same_domain=False, allow_private=True, **secrets)
    basic = "Basic " + base64.b64encode("u:pä".encode()).decode()
    for asked in site.log:
        assert [asked.headers[name] for name in ("x-key", "cookie", "authorization")] == ["k", "sid=s", basic]
    assert len(other.paths) == 2
    assert not any({"x-key", "cookie", "authorization"} & asked.headers.keys() for asked in other.log)


def test_a_renewed_cookie_replaces_the_given_one(serve):
    site = serve({"/": links("/a", Set_Cookie="sid=new; Path=/"), "/a": links()})
    crawl(site.url, headers={"cookie": "sid=old; theme=dark"})
    assert sorted(site.log[-1].headers["cookie"].split("; ")) == ["sid=new", "theme=dark"]


@pytest.mark.parametrize("name", ["site.json", "site.db"])
def test_secrets_reach_no_file_log_or_event(serve, bus, tmp_path, caplog, name):
    site = serve({"/a": links()})
    site.routes["/"] = html('<a href="/a">a</a><a href="http://x:hunter2@outside.test/">out</a>')
    options = {"headers": {"X-Key": "hunter2"}, "cookies": {"sid": "hunter2"}}
    with caplog.at_level(logging.DEBUG):
        graph = crawl(site.url.replace("//", "//user:hunter2@"), event_bus=bus, **options)
    graph.save(tmp_path / name)
    assert site.log[-1].headers["authorization"] == "Basic " + base64.b64encode(b"user:hunter2").decode()
    assert "http://outside.test/" in graph
    shown = repr(bus.history) + caplog.text + repr(CrawlerConfig(auth=("u", "hunter2"), **options))
    assert b"hunter2" not in (tmp_path / name).read_bytes() + shown.encode()


@pytest.mark.parametrize("change", ["sid=; Max-Age=0; Path=/old", "sid=x; Path=/app", "sid=x; Domain=other.test"])
def test_the_given_cookie_stays_where_the_servers_does_not_apply(serve, change):
    site = serve({"/": links("/a", Set_Cookie=change), "/a": links()})
    crawl(site.url, cookies={"sid": "mine"})
    assert site.log[-1].headers["cookie"] == "sid=mine"
