"""The amounts in a text, each with the currency that stands beside it, if one does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import Generic, TypeVar

import regex

from graph_crawler.domain.errors import MissingExtra
from graph_crawler.extensions.plugins import price_words as words
from graph_crawler.extensions.plugins.page_locale import Locale

try:
    from price_parser.parser import parse_number
except ImportError:
    raise MissingExtra("finding prices", "extract") from None

T = TypeVar("T")


class Table(Generic[T]):
    """Words by their meaning."""

    def __init__(self, *tables: Mapping[T, str]) -> None:
        self._entries = [entry for table in tables for entry in table.items()]
        self.pattern = "(?:" + "|".join(pattern for _, pattern in self._entries) + ")"
        self.meaning = lru_cache(maxsize=512)(self._meaning)

    def _meaning(self, word: str) -> T | None:
        return next((key for key, pattern in self._entries if regex.fullmatch(pattern, word, regex.I)), None)


_CURRENCIES = Table(words.SIGNS, words.PREFIXES, words.NAMES)
_SCALES = Table(words.SCALES, words.SHORT_SCALES)
_SIGN, _PREFIX, _NAME = (Table(table).pattern for table in (words.SIGNS, words.PREFIXES, words.NAMES))
_END = r"(?![\p{Latin}\p{Cyrillic}_])"
_BEFORE = rf"(?<![A-Za-z\\_$])(?:{_SIGN}|{words.CODES}|{_PREFIX})"
_AFTER = rf"(?:{_SIGN}|{words.CODES}|(?i:{_NAME})(?!-\p{{L}}{{3}}))(?:(?<=[€£₴])|{_END})"
_SCALE = rf"(?i:[ \t-]?{Table(words.SCALES).pattern}|{Table(words.SHORT_SCALES).pattern})(?:{_END}|(?={words.CODES}))"
_NUMBER = (
    r"(?:[0-9]{1,3}(?:,[0-9]{2}){0,4}(?:,[0-9]{3}){1,4}(?:\.[0-9]{1,4})?"
    r"|[0-9]{1,3}(?:\.[0-9]{3}){1,4}(?:,[0-9]{1,4})?"
    r"|[1-9][0-9]{0,2}(?:[ '’][0-9]{3}){1,4}(?:[.,][0-9]{1,4})?"
    r"|[0-9]{1,15}(?:[.,][0-9]{1,8})?)(?![.,]?[0-9])"
)
# A sign may have a block of its own, as it does on many a price card.
_AMOUNT = regex.compile(
    rf"(?=[0-9])(?<![0-9][.,:]?)(?:(?<=(?P<before>{_BEFORE})[ \t]?(?P<point>\.)?|(?:^|\n)(?P<before>{_SIGN})\n)"
    rf"|(?<![\p{{Latin}}\p{{Cyrillic}}_%]))(?P<number>{_NUMBER})(?P<dash>[.,][-–—]{{1,2}}(?![0-9]))?(?P<scale>{_SCALE})?"
    rf"(?:(?=[ \t]?(?P<after>{_AFTER})|\n(?P<after>{_AFTER})\.?(?:$|\n| ?/)|-(?P<after>Euro|Dollar|Franken)-)"
    rf"|(?=(?:p[pmwa]|pcm|ea)\b)|{_END}(?![%^\\]| %))"
)
_HINT = regex.compile(
    rf"[0-9](?:(?<![0-9].)(?<=(?:[{words.SIGN_ENDS}]|{words.CODES}|{_PREFIX}|RMB)\s*+\.?.)"
    rf"|(?![0-9])[-–—.,\s]*+(?=[\p{{L}}\p{{Sc}}])(?i:{_SCALES.pattern}\s?)?(?:{_SIGN}|{words.CODES}|(?i:{_NAME})))"
)
_YEAR = re.compile(r"(?:19|20)\d\d").fullmatch
_THREE_PLACES = re.compile(r"(\d+)([.,])\d{3}").fullmatch
_DECIMAL_POINT = ("en", "he", "hi", "ja", "ko", "th", "zh")
# "Fr." is also Friday, and two dollar signs may enclose a formula.
_FRIDAY = regex.compile(
    r"(?<=(?:[-–] ?|bis )Fr\. ?)|\d+(?![.\d]|\d)|[\d.]+(?:\.(?![-–—])| ?(?:Uhr|h\b|[-–] ?\d|bis))"
).match
_FORMULA = re.compile(r"\$(?![0-9])| ?[-+*/=<>\\][^$\n]{0,30}[^\s$(/-]\$(?![ .]?[0-9])").match
_FORMULA_END = regex.compile(r"(?<=\$[^$\s][^$\n]{0,30}[+*=^_<>] ?)").match


@dataclass(slots=True)
class Amount:
    start: int
    end: int
    number: Decimal
    scale: int
    currency: str | None
    is_year: bool  # it could be one

    @property
    def value(self) -> Decimal:
        return self.number * self.scale


def may_hold_prices(text: str) -> bool:
    return bool(_HINT.search(text))


def amounts_in(text: str, locale: Locale) -> list[Amount]:
    matches = list(_AMOUNT.finditer(text))
    sides = [{side for side in ("before", "after") if match[side]} for match in matches]
    for (left, left_sides), (right, right_sides) in pairwise(zip(matches, sides, strict=True)):
        if left["after"] and right["before"] and right.start("before") < left.end("after"):
            if "before" in left_sides or _belongs_to_right(left, right):
                left_sides.discard("after")
            else:
                right_sides.discard("before")
    return [_amount(match, its_sides, locale) for match, its_sides in zip(matches, sides, strict=True)]


def _belongs_to_right(left: regex.Match[str], right: regex.Match[str]) -> bool:
    """Of a currency between two numbers: "2 $10", "10 € 20 €", "2019 € 50"."""
    gaps = left.string[left.end() : left.start("after")], left.string[right.end("before") : right.start()]
    left_gap, right_gap = (len(gap) + ("\n" in gap) for gap in gaps)
    if left_gap != right_gap:
        return right_gap < left_gap
    has_cents = left["number"].isdigit() and not left["scale"] and not right["number"].isdigit()
    return not right["after"] and bool(_YEAR(left["number"]) or has_cents or right["before"] == "£")


def _amount(match: regex.Match[str], sides: set[str], locale: Locale) -> Amount:
    before, after = _currencies(match, sides, locale)
    written, (start, end) = match["number"], match.span()
    if before and " " in written and locale.language == "en" and not written.endswith("000"):  # "$20 500 GB"
        written, after = written.partition(" ")[0], None
        end = start + len(written)
    currency = before if before and after in words.SHARED else after or before
    is_cents = currency == "cent"
    if choices := words.SHARED.get(currency or ""):
        currency = choices.get(next(iter(locale.likely_countries), ""), choices.get(""))
    scale = _SCALES.meaning(match["scale"].strip(" \t-")) if match["scale"] else 1
    digits = re.sub("[ '’]", "", f"0.{written}" if match["point"] and written.isdigit() else written)
    mark = _decimal_mark(digits, currency, scale != 1, locale)
    return Amount(
        match.start("before") if before else start,
        match.end("after") if after else end,
        (parse_number(digits, mark) or Decimal(0)) / (100 if is_cents else 1),
        scale or 1,
        currency,
        bool(_YEAR(written)),
    )


def _currencies(match: regex.Match[str], sides: set[str], locale: Locale) -> tuple[str | None, str | None]:
    """Those before and after the number, where they are not something else. The second may refine the first."""
    before, after = (
        _CURRENCIES.meaning(match[side]) or match[side] if side in sides else None for side in ("before", "after")
    )
    text, (start, end) = match.string, match.span()
    if (before == "franc" and _FRIDAY(text, start)) or (before == "dollar" and _FORMULA(text, end)):
        return None, None
    is_formula = after == "dollar" and _FORMULA_END(text, start)
    is_name = match["after"] == "Cent" and locale.language != "de"
    is_idiom = after == "cent" and text.endswith("my ", 0, start)
    disagrees = before and before not in (after, *words.SHARED)
    return before, None if is_formula or is_name or is_idiom or disagrees else after


def _decimal_mark(digits: str, currency: str | None, is_scaled: bool, locale: Locale) -> str | None:
    """price-parser takes any three last digits for thousands. "$0.125", "$1.234 billion" and fuel prices are not."""
    if not (found := _THREE_PLACES(digits)):
        return None
    whole, mark = found.groups()
    is_usual = mark == ("." if locale.language in _DECIMAL_POINT else ",")
    is_fuel = len(whole) == 1 and currency in (("USD", "GBP") if mark == "." else ("EUR", "CHF"))
    return mark if whole == "0" or len(whole) > 3 or (is_usual and (is_scaled or is_fuel)) else None
