"""Our own URL, charset and robots.txt code against other projects' test data, and against a second parser."""

import base64
import gzip
import json
import random
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from graph_crawler import FetchResponse
from graph_crawler.domain import urls
from graph_crawler.extensions.middleware.robots_rules import RobotsRules
from graph_crawler.infrastructure.adapters.html_document import HtmlDocument
from graph_crawler.infrastructure.adapters.html_parsing import parse


def resolve_on_page(page_url, href):
    return HtmlDocument(page_url, FetchResponse(page_url, "")).resolve(href)


def test_urls_resolve_as_in_web_platform_tests(public_data):
    """On purpose, we keep no fragment and no credentials, and give None for what is not http(s)."""
    cases = [
        case
        for case in json.loads((public_data / "wpt-url/urltestdata.json").read_bytes())
        if "input" in case and isinstance(case, dict)
    ]
    assert len(cases) == 891
    for case in cases:
        expected = None
        if case.get("protocol") in ("http:", "https:"):
            query = case["search"] or "?" * case["href"].partition("#")[0].endswith("?")
            expected = f"{case['protocol']}//{case['host']}{case['pathname']}{query}"
        base = case["base"] or "about:blank"
        assert urls.resolve(base, case["input"]) == expected, case
        if page_url := urls.normalize(base):
            assert resolve_on_page(page_url, case["input"]) == expected, case


@pytest.mark.parametrize("seed", range(4))
def test_the_shortcuts_of_the_resolver_change_no_result(seed):
    chance = random.Random(seed)
    pieces = [
        "/",
        "/",
        "../",
        "..",
        ".",
        "./",
        "a",
        "b.html",
        "?",
        "x=1",
        "#",
        "%2e",
        "%2E%2e",
        "%",
        " ",
        "\t",
        "\\",
        ":",
        "http:",
    ]
    pieces += [
        "https:",
        "http://s.test",
        "http://s.test/",
        "é",
        "&",
        "PHPSESSID=1",
        ";",
        "@",
        "~",
        "+",
        "'",
        "\n",
        "HTTP:",
    ]
    pages = [
        "http://s.test/",
        "http://s.test/a/b/c.html?q=/1/",
        "http://s.test/a/b/d",
        "https://s.test:8/a//b/",
        "http://s.test//x",
    ]
    for _ in range(5000):
        href, page = "".join(chance.choices(pieces, k=chance.randint(0, 5))), chance.choice(pages)
        assert resolve_on_page(page, href) == urls.resolve(page, href), (page, href)


def test_charsets_are_found_as_in_html5lib_tests(public_data):
    cases = []
    for path in sorted((public_data / "html5lib-encoding").glob("*.dat")):
        cases += re.findall(rb"#data\n(.*?)\n?#encoding\n(\S+)", path.read_bytes(), re.DOTALL)
    assert len(cases) == 82
    wrong = []
    for body, expected in cases:
        if parse(FetchResponse("http://s.test/", body=body))[1].lower() != expected.decode().lower():
            wrong.append(body[:200])
    assert wrong == []


NOT_AS_GOOGLE = {
    (110, 112, 113): "RFC 9309 compares paths after normalising their escapes",
    (37,): "Google takes Allow: /d/index.html to allow /d/ as well",
    (133,): "Google takes a space as part of its own name",
    (193, 199, 203, 344): "RFC 9309 always allows /robots.txt itself",
    (200, 201, 202): "we keep the digits of a name such as AB42bot, where Google cuts it to AB",
}


def test_robots_rules_agree_with_googles(public_data):
    cases = json.loads((public_data / "google-robotstxt/cases.json").read_bytes())
    assert len(cases) == 400
    differing = set()
    for number, case in enumerate(cases):
        rules = RobotsRules(base64.b64decode(case["robotstxt_b64"]), case["useragent"])
        if rules.allows(urls.normalize(case["url"]) or case["url"]) != case["allowed"]:
            differing.add(number)
    assert differing == {number for numbers in NOT_AS_GOOGLE for number in numbers}


def test_links_and_titles_of_real_pages_match_a_second_parser(public_data):
    pages = sorted((public_data / "real-pages/html").iterdir())
    assert len(pages) == 181
    for path in pages:
        url, response = "https://s.test/a/b", FetchResponse("", body=gzip.decompress(path.read_bytes()))
        tree, document = LexborHTMLParser(response.html), HtmlDocument(url, response)
        base = (found := tree.css_first("base[href]")) and urls.resolve(url, found.attributes["href"] or "")
        hrefs = [anchor.attributes["href"] or "" for anchor in tree.css("a[href]") if "href" in anchor.attributes]
        expected = {urls.resolve(base or url, href, document._charset) for href in hrefs} - {None, url}
        links = document.links()
        assert expected <= links.anchors.keys(), path.name
        assert all(extra in links.tags for extra in links.anchors.keys() - expected - {url}) or tree.css_first("area")
        assert document.metadata()["title"] == " ".join(tree.css_first("title").text().split())
