"""The extractors in a whole crawl: each mode, each storage, a recrawl and the command line."""

import pytest

from graph_crawler import ConfigError, crawl, load
from graph_crawler.application.services.plugin_factory import create_plugin
from tests.support.site import html
from tests.test_modes import mode  # noqa: F401
from tests.test_storage import DURABLE, place_for

PAGE = r"""<meta property=og:title content=Чашка><h1 itemscope><b itemprop=name>Чашка</b></h1>
<script type="application/ld+json">{"odd": "\u0000\ud800", "more": {"$set": [1]}}</script>
<p class=price>1 299,50 грн<p>044 123 45 67, info@firma.ua"""
FOUND = {
    "phones": ["+380441234567"],
    "emails": ["info@firma.ua"],
    "prices": [{"amount": 1299.5, "max_amount": None, "currency": "UAH", "period": None, "text": "1 299,50 грн"}],
    "structured_data": {
        "json_ld": [{"odd": "\0\ud800", "more": {"$set": [1]}}],
        "microdata": [{"name": "Чашка"}],
        "opengraph": {"og:title": "Чашка"},
        "errors": [],
    },
    "fields": {"price": "1 299,50 грн"},
}


def plugins(region="UA", selector=".price"):
    fields = {"name": "fields", "fields": {"price": selector}}
    return [{"name": "phones", "region": region}, "emails", "prices", "structured_data", fields]


@pytest.fixture
def site(serve):
    return serve({"/": lambda asked: html(status=304) if "if-none-match" in asked.headers else html(PAGE, ETag='"1"')})


@pytest.mark.parametrize("default_plugins", [True, False])
def test_with_and_without_the_default_plugins(site, default_plugins):
    graph = crawl(site.url, plugins=plugins(), default_plugins=default_plugins)
    assert graph[site.url].user_data == FOUND and not graph.stats.plugin_errors


def test_the_page_is_left_as_it_was(site):
    plain, extracted = crawl(site.url), crawl(site.url, plugins=[*plugins(), "text"], default_plugins=False)
    assert extracted[site.url].text == plain[site.url].text != ""


def test_in_each_mode(site, mode):  # noqa: F811
    assert crawl(site.url, plugins=plugins(), **mode)[site.url].user_data == FOUND


@pytest.mark.parametrize("kind", DURABLE)
def test_in_each_storage(site, kind, request):
    place = place_for(kind, request)
    crawl(site.url, plugins=plugins(), **place.options)
    assert place.load()[site.url].user_data == FOUND


def test_a_recrawl_keeps_the_finds_unless_a_setting_changed(site):
    used = list(map(create_plugin, plugins()))
    first = crawl(site.url, plugins=used)
    for same in (used, plugins(region="ua")):
        assert crawl(site.url, plugins=same, since=first)[site.url].user_data == FOUND
        assert "if-none-match" in site.log[-1].headers
    assert crawl(site.url, plugins=plugins(region="CH"), since=first)[site.url].user_data["phones"] != FOUND["phones"]
    assert (
        crawl(site.url, plugins=plugins(selector="h1"), since=first)[site.url].user_data["fields"]["price"] == "Чашка"
    )


@pytest.mark.parametrize("name", FOUND)
def test_an_unknown_setting_is_refused_before_any_request(site, name):
    with pytest.raises(ConfigError, match="'regoin'"):
        crawl(site.url, plugins=[{"name": name, "regoin": "UA"}])
    assert not site.log


def test_the_command_line(site, cli, tmp_path):
    switches = ["--phone-region", "ua", "--emails", "--prices", "--structured-data", "--extract", "price=.price"]
    assert cli("crawl", site.url, "-o", "site.db", *switches).returncode == 0
    assert load(tmp_path / "site.db")[site.url].user_data == FOUND
    refused = cli("crawl", site.url, "--extract", "price=p >")
    assert refused.returncode == 2 and "'price'" in refused.err and refused.err.count("\n") == 1
