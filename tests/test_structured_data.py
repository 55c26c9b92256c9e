import json

import pytest

from graph_crawler.domain.dto.values import is_plain
from graph_crawler.extensions.plugins.structured_data import StructuredDataPlugin
from tests.support.extraction import extract


def read(markup):
    found = extract(StructuredDataPlugin(), markup)
    assert is_plain(found)
    return found


def block(text):
    return f'<script type="application/LD+JSON; charset=utf-8">{text}</script>'


def test_a_page_without_any():
    assert read("<p>Hello" + block(" ")) == {"json_ld": [], "microdata": [], "opengraph": {}, "errors": []}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[{"a": 1}, [{"b": 2.5}], 3, null]', [{"a": 1}, {"b": 2.5}]),
        ('{"@context": "c", "@graph": [{"a": 1}, {"@context": "d"}]}', [{"@context": "c", "a": 1}, {"@context": "d"}]),
        ('{"@id": "named", "@graph": [{"a": 1}]}', [{"@id": "named", "@graph": [{"a": 1}]}]),
        ('//<![CDATA[\n{"a": 1}\n//]]>', [{"a": 1}]),
        ('/* <![CDATA[ */ {"a": 1}; /* ]]> */', [{"a": 1}]),
        ('<!-- {"a": 1} -->', [{"a": 1}]),
        ('{"a": "two\nlines"}{"b": 2}', [{"a": "two\nlines"}, {"b": 2}]),
        ('/* why */ {"a": "http://x/,]", // note\n "b": [1,],}', [{"a": "http://x/,]", "b": [1]}]),
        (r'{"a": "it\'s C:\dir \u00e9\\"}', [{"a": "it's C:\\dir é\\"}]),
        (
            '{"a": NaN, "b": 1e999, "c": 12345678901234567890}',
            [{"a": "NaN", "b": "1e999", "c": "12345678901234567890"}],
        ),
    ],
)
def test_json_ld_as_sites_write_it(text, expected):
    found = read(block(text))
    assert (found["json_ld"], found["errors"]) == (expected, [])


@pytest.mark.parametrize("text", ['{"a": }', '{"a": "', "[" * 50 + "]" * 50, "[" * 100_000, '"' + '\\"' * 100_000])
def test_a_broken_block_is_named_and_costs_only_itself(text):
    found = read(block('{"a": 1}') + block(text) + block('{"b": 2}'))
    [error] = found["errors"]
    assert found["json_ld"] == [{"a": 1}, {"b": 2}] and error.startswith("JSON-LD block 2 is unreadable")


def test_microdata():
    found = read(
        """<base href="/shop/"><div itemscope itemtype="https://schema.org/Product" itemid="#mug" itemref="far gone">
        <h1 itemprop="name alternateName"> Blue
           mug<script>track()</script></h1><img itemprop=image src=1.jpg><img itemprop=image src="//u:p@cdn.test/2.jpg">
        <div itemprop=offers itemscope><span itemprop=price content="1000.00">$1,000</span>
          <link itemprop=availability href="https://schema.org/InStock"><meta itemprop=priceCurrency content=USD>
          <time itemprop=validFrom datetime=2024-05-01>May</time><a itemprop=email href="mailto:a@b.com">us</a></div>
        <p itemscope><b itemprop=other>apart</b></p></div>
        <div id=far><p itemprop=brand itemscope><i itemprop=name>Acme</i></div>
        <p itemprop=stray itemscope><data itemprop=n value=7>seven</data><template><p itemscope></template>"""
    )
    offer = {"price": "1000.00", "availability": "https://schema.org/InStock", "priceCurrency": "USD"}
    product = {
        "@type": "https://schema.org/Product",
        "@id": "https://shop.test/shop/#mug",
        "name": "Blue mug",
        "alternateName": "Blue mug",
        "image": ["https://shop.test/shop/1.jpg", "https://cdn.test/2.jpg"],
        "offers": offer | {"validFrom": "2024-05-01", "email": "mailto:a@b.com"},
        "brand": {"name": "Acme"},
    }
    assert found["microdata"] == [product, {"other": "apart"}, {"n": "7"}]


def test_a_cycle_of_references_ends():
    markup = "<p itemscope itemref=a><p id=a itemprop=a itemscope itemref=b><p id=b itemprop=b itemscope itemref=a>"
    assert read(markup)["microdata"] == [{"a": {"b": {}}}]


@pytest.mark.parametrize(
    "markup",
    [
        "<div itemscope>" + "<div itemprop=a itemscope>" * 400,
        "<div itemscope>" + "<div itemprop=a>" * 400 + "word " * 10_000,
        "<p itemscope itemref=a>" * 2000 + "<p id=a itemprop=a>" + "word " * 10_000,
        "<p itemscope itemref=0>"
        + "".join(f"<p id={n} itemprop='a b c' itemscope itemref={n + 1}>" for n in range(18)),
    ],
    ids=["deep", "nested text", "shared text", "multiplying"],
)
def test_microdata_cannot_outgrow_its_page_and_says_so(markup):
    found = read("<p itemscope><b itemprop=kept>yes</b></p>" + markup)
    assert found["microdata"][0] == {"kept": "yes"} and "cut short" in found["errors"][0]
    assert len(json.dumps(found)) < 10 * len(markup) + 100_000


def test_opengraph():
    tags = [("og:title", " Mug "), ("OG:Title", "Mug"), ("og:image", "/1.png"), ("og:image", "2.png"), ("og:x", "")]
    markup = "".join(f'<meta property="{name}" content="{content}">' for name, content in tags)
    markup += "<meta name=twitter:card content=summary><meta property=product:price:amount content=9>"
    assert read(markup + "<meta name=description content=no>")["opengraph"] == {
        "og:title": "Mug",
        "og:image": ["https://shop.test/1.png", "https://shop.test/a/2.png"],
        "twitter:card": "summary",
        "product:price:amount": "9",
    }
