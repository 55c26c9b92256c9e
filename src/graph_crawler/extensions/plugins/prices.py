from collections.abc import Iterator
from decimal import Decimal
from typing import TypedDict

import regex

from graph_crawler.domain.interfaces.plugin import NodePluginContext
from graph_crawler.extensions.plugins import price_words as words
from graph_crawler.extensions.plugins.extractor import ExtractorPlugin
from graph_crawler.extensions.plugins.page_locale import Locale, page_locale
from graph_crawler.extensions.plugins.page_text import page_text, plain_text
from graph_crawler.extensions.plugins.price_amounts import Amount, Table, amounts_in, may_hold_prices

_PERIODS, _HEADINGS = Table(words.UNITS, words.ADVERBS), Table(words.HEADINGS)
_PERIOD = regex.compile(
    rf"(?i)(?:(?<=грн)\.)?\+?\*?(?:[ \t]\(?(?:{words.TAX})\)?)?"
    r"(?:(?: ?/ ?| (?:per|pro|за) )\w{3,12}(?=,? ?/|,? p| на ))??"  # "per user", before "per month"
    rf"(?:(?:,?[ \t]?|\n(?=/|per |pro ))(?:{words.PER})(?P<word>{Table(words.UNITS).pattern})"
    rf"|[ \t]?(?P<word>{Table(words.ADVERBS).pattern}))(?!\w|-\w| (?:ago|earlier|later|before|after|\d{{4}}\b))"
)
_CENTS = regex.compile(rf"(?i)\.? (\d\d?) (?:{words.CENTS})\b")
_LINK = regex.compile(
    rf"(?i)\.?[ \t]?(?:(?P<dash>[-\u2010-\u2015\u2212~…]|\.\.\.?)|{words.TO}|(?P<and>{words.AND}))[ \t]?"
)
_COUNTED = regex.compile(r" ?\p{L}")
# (?r) matches backward from the end.
_OPENER = regex.compile(
    rf"(?ir)(?P<change>\b(?:{words.CHANGES}) )?"
    rf"\b(?P<word>{words.FROM}|(?P<change>{words.CHANGED_FROM})|(?P<between>{words.BETWEEN})|{words.UP_TO})[ \t]"
)
_HEADING = regex.compile(
    rf"(?ir)\b(?P<word>{_HEADINGS.pattern})(?: (?:of|is|range|von|nur|beträgt|становить|{words.TAX}))?(?: ?[:–—-])?\s?"
)
_PARAMETER = regex.compile(r"\$[0-9](?![.,]?[0-9])")
_QUOTED_PARAMETER = regex.compile(r"""["'“‘]\$[0-9]["'”’]""")
_REACH = 60  # characters before a price that may speak of it


class Price(TypedDict):
    amount: float  # the lower end of a range
    max_amount: float | None
    currency: str
    period: str | None
    text: str


class PriceExtractorPlugin(ExtractorPlugin):
    """`user_data["prices"]`: the sums of money in the text, salaries too, each once and in order."""

    name = "prices"

    def extract(self, context: NodePluginContext) -> list[Price]:
        plain = plain_text(context)
        if not may_hold_prices(plain):
            return []
        found: dict[object, Price] = {}
        prose, code = page_text(context)
        # Where code has "$1", or quotation marks enclose it, the prose means a parameter by it too.
        has_parameters = _PARAMETER.search(code) or _QUOTED_PARAMETER.search(prose)
        for price in _prices(prose, page_locale(context, plain)):
            if has_parameters and _PARAMETER.fullmatch(price["text"]):
                continue
            found.setdefault((price["amount"], price["max_amount"], price["currency"], price["period"]), price)
        return list(found.values())


def _prices(text: str, locale: Locale) -> Iterator[Price]:
    amounts = amounts_in(text, locale)[::-1]
    while amounts:
        low = amounts.pop()
        high = amounts.pop() if amounts and _is_range(text, low, amounts[-1]) else None
        currency = (high and high.currency) or low.currency
        if not currency:
            continue
        start, end, value = low.start, (high or low).end, _lower_value(low, high)
        if opener := _before(_OPENER, text, start):
            start = opener.start("word")
        if not high and (cents := _CENTS.match(text, end)):
            value, end = value + Decimal(cents[1]) / 100, cents.end()
            del amounts[-1:]  # the cents
        period = None
        if after := _PERIOD.match(text, end):
            is_russian_year = locale.language == "ru" and after["word"] == "год"
            period, end = "year" if is_russian_year else _PERIODS.meaning(after["word"]), after.end()
        elif heading := _before(_HEADING, text, start):
            period, start = _HEADINGS.meaning(heading["word"]), heading.start()
        yield Price(
            amount=_plain(value),
            max_amount=_plain(high.value) if high else None,
            currency=currency,
            period=period,
            text=" ".join(text[start:end].split()),
        )


def _is_range(text: str, low: Amount, high: Amount) -> bool:
    if len({low.currency, high.currency} - {None}) != 1:
        return False
    period = _PERIOD.match(text, low.end, high.start)  # "$20/hr - $30/hr"
    link = _LINK.fullmatch(text, period.end() if period else low.end, high.start)
    value = _lower_value(low, high)
    if not link or value >= high.value:
        return False
    opener = _before(_OPENER, text, low.start)
    if opener and opener["change"] and not link["dash"]:
        return False
    if link["and"]:
        return bool(opener and opener["between"])
    is_tight = link[0] == link["dash"]
    if not high.currency:  # not "$10 - 30 minutes"
        return is_tight or high.scale > 1 or bool(_PERIOD.match(text, high.end)) or not _COUNTED.match(text, high.end)
    if not low.currency and not opener:  # not "iPhone 15 - 32 999 грн"
        return high.value <= value * (100 if is_tight else 5) and not (low.is_year and low.number % 50)
    return True


def _lower_value(low: Amount, high: Amount | None) -> Decimal:
    """In "$50-70k" and "від 30 до 45 тис.", one word scales both ends."""
    return low.number * high.scale if high and low.scale == 1 and low.number < high.number else low.value


def _before(pattern: regex.Pattern[str], text: str, position: int) -> regex.Match[str] | None:
    return pattern.match(text, max(0, position - _REACH), position)


def _plain(value: Decimal) -> float:
    return int(value) if value == int(value) and value < 2**53 else float(value)
