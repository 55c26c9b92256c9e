"""Which runs of digits in a text are meant as phone numbers.

Being valid is not enough: in Germany nearly any digits after a zero are. A number needs a country code, or a word
such as "tel" before it, or else the grouping of a phone number and no word such as "order" before it.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from graph_crawler.extensions.plugins.phone_labels import REACH, ends_with_label, may_be_labelled, says_phone
from graph_crawler.extensions.plugins.phone_plans import Phone, assigned, dialled

_MIN_DIGITS, _MAX_DIGITS = 7, 17  # E.164's fifteen, after "00"
_MIN_UNLABELLED = 9
_MAX_RUN = 120  # characters; a longer one is a table of figures
_MAX_WORDS = 10  # in one number
_MAX_STRAYS = 3  # other figures in a row, after which a run is given up
_DASH = r"\-\u2010-\u2015\u2212"
_YEAR = r"(?:19|20)\d\d"
_GAP = rf"(?:\)?[ \t]?[{_DASH}/][ \t]?\(?|\)?[ \t]?\(|\)[ \t.]?|[ \t.])"

# These three begin with a fixed character or class, which lets `re` skip to it.
_HINT = re.compile(rf"[0-9](?:[\s(){_DASH}./\xad\u200b]{{0,9}}+[0-9]){{{_MIN_DIGITS - 1},}}+")
_RUN = re.compile(rf"[0-9](?:{_GAP}?[0-9]){{{_MIN_DIGITS - 1},}}+")
_VANITY = re.compile(r"1-8(?<![\w-]...)\d\d-(?=[\d-]{0,5}[A-Z]{3})(?:[A-Z0-9]-?){7}")

_OPENING = re.compile(r"(?:\(?\+ ?\(?|\()\Z")
_WORD = re.compile(r"[^ \t]+")
_DIGITS = re.compile(r"[0-9]+")
_PUNCTUATED = re.compile(rf"[+(/.{_DASH}]").search
_NORTH_AMERICAN = re.compile(r"(?:1\D{0,2})?\(?\d{3}\D{1,3}\d{3}\D{1,3}\d{4}").fullmatch
# A date, a span of years or hours, an IP address.
_SOMETHING_ELSE = re.compile(
    rf"(?:\d\d?[./-]\d\d?[./-]{_YEAR}|{_YEAR}[./-]\d\d[./-]\d\d|\d\d[./]{_YEAR})(?![./-]?\d)"
    rf"|{_YEAR} ?[{_DASH}/] ?{_YEAR}"
    rf"|\d\d?\.\d\d ?[{_DASH}] ?\d\d?\.\d\d|[1-9]\d{{0,2}}(?:\.\d{{1,3}}){{3}}$"
).match
_QUANTITY = re.compile(r"\+?(?:\d+\.\d+|[1-9]\d?(?:\.\d{3})+)|[1-9]\d?(?: \d{3})+").fullmatch
_PART_OF_MORE = re.compile(rf"(?:[A-Za-z0-9_=#№$€£₴*^]|[A-Za-z0-9][{_DASH}]|\d[,:]|://\S*|[#№$€£₴] )\Z").search
_GOES_ON = re.compile(
    rf"(?!x\d|ext)[A-Za-z_@]|[,:]\d{{1,3}}(?!\d)|[{_DASH}.][a-z]|[{_DASH}][A-Z]\d"
    r"| ?(?:[%€$₴£°]|(?:грн|шт|EUR|USD|UAH|Euro|km|kg|Uhr)\b)"
).match
_LIST_GAP = re.compile(r"[\s,;/|]*(?:(?:or|and|oder|und|або|чи|та|і)\s+)?").fullmatch


def may_hold_numbers(text: str) -> bool:
    """A quick look at the plain text, where neighbouring elements have run together."""
    for hint in _HINT.finditer(text):
        start, groups = hint.start(), _DIGITS.findall(hint[0])
        if "+" in text[max(0, start - 3) : start]:
            return True
        is_grouped = len(groups) > 1 and max(map(len, groups)) > 2 and not _QUANTITY(hint[0])
        is_shaped = len("".join(groups)) >= _MIN_UNLABELLED and (is_grouped or hint[0][0] == "0")
        if is_shaped or may_be_labelled(text, start):
            return True
    return bool(_VANITY.search(text))


def numbers_in(text: str, regions: tuple[str, ...], is_code: bool = False) -> Iterator[Phone]:
    """In code, where digits are seldom a phone number, one needs a word that says so."""
    list_end = -REACH  # of the last number that was labelled: the label holds for those listed after it
    for run in _RUN.finditer(text):
        start, end = run.span()
        if opening := _OPENING.search(text, max(0, start - 4), start):
            start = opening.start()
        has_plus = bool(opening and "+" in opening[0])
        if end - start > _MAX_RUN or not (regions or has_plus or run[0].startswith("00")):
            continue
        label = (start - list_end < REACH and bool(_LIST_GAP(text, list_end, start))) or says_phone(text, start)
        if (label is False and not has_plus) or (is_code and not label):
            continue
        words = [word.span() for word in _WORD.finditer(text, start, end)]
        if _GOES_ON(text, end):
            words.pop()
        before = text[max(0, start - REACH) : start]
        is_tail = before[-1:].isdigit() if opening else bool(_PART_OF_MORE(before)) and not ends_with_label(before)
        for phone in _split(text, words, int(is_tail), regions, bool(label)):
            list_end = end if label else list_end
            yield phone
    if not is_code:
        yield from filter(None, (dialled(f"+{spelt}", ()) for spelt in _VANITY.findall(text)))


def _split(
    text: str, words: list[tuple[int, int]], first: int, regions: tuple[str, ...], is_labelled: bool
) -> Iterator[Phone]:
    """A run may hold several numbers, a postcode before them or opening hours after. The longest reading wins."""
    strays = first
    while first < len(words) and strays < _MAX_STRAYS:
        for last in reversed(range(first, min(len(words), first + _MAX_WORDS))):
            written = text[words[first][0] : words[last][1]]
            is_whole = not strays and last == len(words) - 1
            is_sure = is_labelled and not strays
            # Among other figures, spaces alone do not show where a number begins and ends.
            stands_out = is_sure or is_whole or _PUNCTUATED(written) or (not strays and written[0] == "0")
            if stands_out and (phone := _read(written, regions, is_sure, is_whole)):
                yield phone
                first, strays = last, 0
                break
        else:
            strays += text[words[first][1] - 1].isdigit()
        first += 1


def _read(written: str, regions: tuple[str, ...], is_labelled: bool, is_whole: bool) -> Phone | None:
    groups = _DIGITS.findall(written)
    digits = "".join(groups)
    if not _MIN_DIGITS <= len(digits) <= _MAX_DIGITS or not written[-1].isdigit() or written[0] not in "+(0123456789":
        return None
    if _SOMETHING_ELSE(written) or (not is_labelled and _QUANTITY(written)):
        return None
    if "+" in written:
        return assigned("+" + digits, None)
    if digits.startswith("00"):
        return assigned("+" + digits[2:], None) if is_labelled or (is_whole and len(groups[0]) in (4, 5)) else None
    if not is_labelled and (len(digits) < _MIN_UNLABELLED or (len(groups) == 1 and digits[0] != "0")):
        return None
    for region in regions:
        phone = assigned(digits, region)
        if phone and (is_labelled or _is_grouped_as(phone, written, groups)):
            return phone
    return None


def _is_grouped_as(phone: Phone, written: str, groups: list[str]) -> bool:
    if phone.e164.startswith("+1"):
        return bool(_NORTH_AMERICAN(written))
    if len(groups) == 1:  # few other numbers begin as a mobile's does
        return phone.is_mobile
    tails = set(accumulate(map(len, reversed(groups))))
    # Where area codes were shortened, as Lviv's 0322 was to 032, both ways are written.
    has_area_code = any(phone.after_area_code + cut in tails for cut in range(3 if len(groups) > 2 else 1))
    return has_area_code and sum(len(group) == 1 for group in groups) < 3
