"""What the countries' numbering plans say of a string of digits. Answers are kept, as sites repeat their numbers."""

import re
from functools import lru_cache
from typing import NamedTuple

from graph_crawler.domain.errors import MissingExtra

try:
    import phonenumbers
    from phonenumbers import PhoneNumber, PhoneNumberFormat, PhoneNumberType, ValidationResult
except ImportError:
    raise MissingExtra("finding phone numbers", "extract") from None

REGIONS = phonenumbers.SUPPORTED_REGIONS


class Phone(NamedTuple):
    e164: str
    region: str
    national: str  # its digits after the country code
    after_area_code: int  # how many of them follow the first group, as its country writes it
    is_mobile: bool
    has_country_code: bool  # on the page


@lru_cache(maxsize=4096)
def assigned(digits: str, region: str | None) -> Phone | None:
    """The number, if its plan has it and no trunk prefix is missing. `digits` may begin with a plus."""
    for match in phonenumbers.PhoneNumberMatcher(digits, region, max_tries=1):
        if match.raw_string == digits:
            return _phone(match.number, digits)
    return None


@lru_cache(maxsize=4096)
def dialled(target: str, regions: tuple[str, ...]) -> Phone | None:
    """A link's target. Its author says it is a number, so with a country code the right length is enough."""
    target = re.sub(r"^00(?=[1-9])", "+", target)
    readings = [(target, region) for region in regions or [None]]
    if len(re.sub(r"\D", "", target.partition(";")[0])) > 10:  # long enough to hold a code that lacks its plus
        readings.append((f"+{target}", None))
    for text, region in readings:
        try:
            number = phonenumbers.parse(text, region)
        except phonenumbers.NumberParseException:
            continue
        is_possible = phonenumbers.is_possible_number_with_reason(number) == ValidationResult.IS_POSSIBLE
        if is_possible and (target.startswith("+") or phonenumbers.is_valid_number(number)):
            return _phone(number, text)
    return None


def _phone(number: PhoneNumber, written: str) -> Phone:
    groups = phonenumbers.format_number(number, PhoneNumberFormat.RFC3966).partition(";")[0].split("-")[1:]
    return Phone(
        phonenumbers.format_number(number, PhoneNumberFormat.E164),
        phonenumbers.region_code_for_number(number) or "",
        "".join(groups),
        len("".join(groups[1:])),
        phonenumbers.number_type(number) == PhoneNumberType.MOBILE,
        written.startswith("+"),
    )
