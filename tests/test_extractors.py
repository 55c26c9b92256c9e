"""Phones, emails and prices."""

import gzip
import json
import random
import subprocess
import sys
import time

import phonenumbers
import pytest

from graph_crawler import ConfigError
from graph_crawler.extensions.plugins import page_text
from graph_crawler.extensions.plugins.phones import PhoneExtractorPlugin
from tests.support.extraction import BATCHES, EXTRACTORS, extract, label, score

PHONES, EMAILS, PRICES = EXTRACTORS
each_extractor = pytest.mark.parametrize("plugin", EXTRACTORS, ids=lambda plugin: plugin.name)


@each_extractor
def test_the_labelled_cases(plugin):
    precision, recall, labels, mistakes = score(plugin, *BATCHES)
    assert labels > 40 and precision >= 0.99 and recall >= 0.97, "\n".join(mistakes)


def test_a_price_has_its_parts_and_its_source_text():
    found = extract(PRICES, "<p>Зарплата від 30&nbsp;000 до 45 000 грн/міс.<p>Квиток 1 299,50 грн, ще раз 1299.5 грн")
    assert json.dumps(found, ensure_ascii=False) == (
        '[{"amount": 30000, "max_amount": 45000, "currency": "UAH", "period": "month", '
        '"text": "від 30 000 до 45 000 грн/міс"}, '
        '{"amount": 1299.5, "max_amount": null, "currency": "UAH", "period": null, "text": "1 299,50 грн"}]'
    )


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<a>iPhone 15</a> <span>999 грн</span>", ["UAH 999"]),
        ("12<span>&nbsp;</span>999<span>₴</span>", ["UAH 12999"]),
        ("<table><tr><td>3<td><b>1.299<sup>99</sup> €</b><td>2</table>", ["EUR 1299.99"]),
        ("$5<sup>1</sup>", ["USD 5"]),
        ("$<!-- -->49<!-- -->.90", ["USD 49.9"]),
        ("<div>$</div><div>29</div><div>per month</div>", ["USD 29/month"]),
        ("<select><option>$5<option>10 items</select>", ["USD 5"]),
        ("$20 500 GB", ["USD 20"]),
        ("5 euros 20 cents, but just my 2 cents", ["EUR 5.2"]),
        ('"$1"-style parameters', []),
        ("a $1.1-billion deal, a $6.99-a-month plan", ["USD 1100000000", "USD 6.99/month"]),
        ("Rs 95,000 cr, Rs 10 lakh crore", ["INR 950000000000", "INR 10000000000000"]),
        ("$20/hr - $30/hr", ["USD 20-30/hour"]),
        ("$10 - 30 minutes", ["USD 10"]),
        ("Refer to them as $1 and $2, for $100. <code>SELECT $1</code>", ["USD 100"]),
        ("<script>pay('$5')</script><style>a{content:'$6'}</style><template>$7</template>", []),
        ("<div>" * 2000 + "$3", ["USD 3"]),
    ],
)
def test_prices_in_markup(markup, expected):
    assert list(map(label, extract(PRICES, markup))) == expected


@pytest.mark.parametrize(
    ("plugin", "markup", "expected"),
    [
        (PHONES, "<pre>text\nto_hex(2147483647)</pre> text to_hex(2147483647)", []),
        (PHONES, "<pre>Ann Lee\nPhone: 212-555-0198</pre><code>x = 212-555-0199</code>", ["+12125550198"]),
        (EMAILS, "joe:password@python.org &lt;20030112190404.GE29873@epoch.metaslash.com&gt;", []),
        (EMAILS, "<code>filter(email=joe@example.com)</code>", ["joe@example.com"]),
        (EMAILS, "a" * 65 + "@example.com", []),
    ],
)
def test_look_alikes_from_documentation(plugin, markup, expected):
    assert extract(plugin, markup) == expected


@pytest.mark.parametrize(
    ("lang", "host", "more", "expected"),
    [
        ("de", "shop.test", "", "+49446681800"),
        ("de-CH", "shop.test", "", "+41446681800"),
        ("en-US", "shop.ch", "", "+41446681800"),
        ("de", "shop.io", "", "+49446681800"),
        ("de", "shop.test", "+41 31 350 00 10", "+41446681800"),
        ("de", "shop.test", "+44 20 7946 0958", "+49446681800"),
        ("en", "shop.test", "+380 67 123 4567", "+380446681800"),
        (None, "shop.test", "Її офіс є в Києві", "+380446681800"),
    ],
)
def test_the_region_is_inferred(lang, host, more, expected):
    assert extract(PHONES, f"<p>Tel. 044 668 18 00<p>{more}", lang, host)[0] == expected


def test_a_given_region_rules_but_a_country_code_rules_more():
    plugin = PhoneExtractorPlugin(region="ua")
    assert extract(plugin, "044 668 18 00", "de", "shop.de") == ["+380446681800"]
    assert extract(plugin, '<a href="tel:+41446681800">044 668 18 00</a>') == ["+41446681800"]


@pytest.mark.parametrize("region", ["UK", "", 380, ["UA", "DE"]])
def test_a_wrong_region_is_refused(region):
    with pytest.raises(ConfigError, match="ISO code, such as US, GB"):
        PhoneExtractorPlugin({"region": region})


def test_every_countrys_example_numbers_are_found():
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        number = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
        if number and len(str(number.national_number)) >= 7:
            e164, international, national = (phonenumbers.format_number(number, style) for style in range(3))
            assert extract(PHONES, f"We are at {international}.") == [e164]
            assert extract(PhoneExtractorPlugin(region=region), f"Phone: {national}.") == [e164], national


def test_any_amount_reads_back_in_each_notation():
    chance = random.Random(9)
    notations = [("en", ",.", "${}", "USD"), ("de", ".,", "{} €", "EUR"), ("uk", "\xa0,", "{} грн", "UAH")]
    for _ in range(600):
        lang, marks, form, currency = chance.choice([*notations, ("de-CH", "'.", "CHF {}", "CHF")])
        places = chance.choice([0, 2])
        amount = chance.randrange(1, 10 ** chance.randint(1, 9)) / 10**places
        written = form.format(f"{amount:,.{places}f}".translate(str.maketrans(",.", marks)))
        [price] = extract(PRICES, f"<p>17.05.2024, 3 x: {written} (2)", lang)
        assert (price["amount"], price["currency"], price["text"]) == (amount, currency, " ".join(written.split()))


def test_jumbles_give_well_formed_finds():
    chance = random.Random(9)
    pieces = "$ € грн 0 1 044 555 2671 + ( ) - – . , @ a.com k Fr. to від /mo <b> </b> <p> <sup> 99 tel: ٣ ² İ".split()  # noqa: SIM905
    for _ in range(1500):
        markup = "".join(chance.choice(pieces) + chance.choice(["", " "]) for _ in range(chance.randint(1, 25)))
        phones, emails, prices = (extract(each, markup, chance.choice(["de-CH", "uk", None])) for each in EXTRACTORS)
        assert all(phonenumbers.is_valid_number(phonenumbers.parse(phone)) for phone in phones), markup
        assert all(email.count("@") == 1 for email in emails), markup
        for price in prices:
            assert len(price["currency"]) == 3 and price["currency"].isupper(), markup
            assert price["max_amount"] is None or price["max_amount"] > price["amount"], markup


@each_extractor
def test_a_page_with_nothing_to_find_is_not_walked(plugin, monkeypatch):
    monkeypatch.setattr(page_text, "_walk", None)
    assert (
        extract(plugin, "<p>Python 3.11.7, © 2001-2024, on 2024-03-15: @property gives 4294967296 or 3.1415926") == []
    )


@each_extractor
@pytest.mark.parametrize(
    "unit", ["1", "a", "1 ", "1,", "0-", "a.", "@", "a@b.", "$", "$1-", "1 €", "+1 ", "(", " ", "<b>1</b>", "<i></i> "]
)
def test_time_is_linear_on_long_runs(plugin, unit):
    def seconds(length):
        markup = f"$5, a@b.com, tel 212-555-0198, 1{unit * (length // len(unit))}"
        began = time.thread_time()
        assert extract(plugin, markup)
        return time.thread_time() - began

    seconds(10)
    assert seconds(64_000) < 16 * 4 * seconds(4_000) + 0.05  # quadratic would be 256 times


def test_real_pages(public_data):
    folder = public_data / "real-pages"
    found = {}
    for name, page in json.loads((folder / "ground-truth.json").read_text()).items():
        if "comwrap.com" in page["url"] or "catchitkansas.com" in page["url"]:
            markup = gzip.decompress((folder / "html" / f"{name}.html.gz").read_bytes()).decode()
            found |= dict.fromkeys(extract(PHONES, markup) + extract(EMAILS, markup))
    phones = {"+13168316143", "+13168316187", "+4969380795200", "+41552804305"}
    assert set(found) == phones | {"stats@catchitkansas.com"}


@pytest.mark.parametrize(("name", "library"), [("phones", "phonenumbers"), ("prices", "price_parser")])
def test_a_missing_library_names_the_extra(name, library):
    code = f"import sys, graph_crawler; sys.modules[{library!r}] = None; graph_crawler.crawl('.', plugins=[{name!r}])"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "MissingExtra" in done.stderr and "[extract]" in done.stderr
