import pytest

from graph_crawler import ConfigError
from graph_crawler.extensions.plugins.fields import FieldExtractorPlugin
from tests.support.extraction import extract

PAGE = """<title>Mug</title><meta name=author content=Ann><script id=data>{"a":  1}</script>
<div class=product><h1> Blue
  <b>mug</b><script>track()</script></h1><p class=price title="a::all">$5</p><p class=price>$6</p><p id=empty></p>
<ul><li>red<li>green</ul><a>none</a><a href="../b#top">B</a><a href="mailto:a@b.com">A</a><input disabled></div>
<template><p class=price>$7</template>"""


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        (".product .price", "$5"),
        (".price::all", ["$5", "$6"]),
        ("h1", "Blue mug"),
        ("title::text", "Mug"),
        ("ul", "red green"),
        ("h1 b::html", "<b>mug</b>"),
        ("meta[name=author]", "Ann"),
        ("#data", '{"a":  1}'),
        ("#empty", ""),
        ('[title="a::all"]', "$5"),
        ("a::attr(href)", "../b#top"),
        ("a::all::attr('href')", ["../b#top", "mailto:a@b.com"]),
        ("a::url(href)::all", ["https://shop.test/b#top", "mailto:a@b.com"]),
        ("input::attr(disabled)", ""),
        (".absent", None),
        (".absent::all", []),
        ("//p[@class='price']", "$5"),
        ("(//li)[last()]", "green"),
        ("//li[contains(., 'r') and (not(@id) or . = '$(')]/text()::all", ["red", "green"]),
        ("//li[.='red']/following-sibling::li", "green"),
        (".//a/@href", "../b#top"),
        ("//a::url(href)", "https://shop.test/b#top"),
        ("count(//li)", 2),
        ("number(//h1)", None),
        ("boolean(//table)", False),
        ("substring-after(//p, '$')", "5"),
    ],
)
def test_a_selector(selector, expected):
    found = extract(FieldExtractorPlugin(fields={"it": selector}), PAGE)["it"]
    assert found == expected and type(found) is type(expected)


@pytest.mark.parametrize(
    "selector",
    [
        *["", "::all", "p >", "p:nope", "p::before", "a::attr()", "a::attr(x)::html", "a::attr(x), b::attr(y)", 5],
        *["//p[", "//p[nope()]", "//p[@a and contains(.)]", "//p[$x]", "//svg:a", "//a/@href::url(href)"],
    ],
)
def test_a_bad_selector_is_refused_at_once(selector):
    with pytest.raises(ConfigError, match="'price'") as refusal:
        FieldExtractorPlugin({"fields": {"price": selector}})
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("fields", [None, {}, ".price", ["a=b"]])
def test_fields_are_needed(fields):
    with pytest.raises(ConfigError, match="names and selectors"):
        FieldExtractorPlugin(fields=fields)
