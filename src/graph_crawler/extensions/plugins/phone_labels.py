"""The words before a run of digits that say whether it is a phone number."""

import re

REACH = 48  # characters, within which a word speaks of a number

_PHONE = (
    r"(?:tele|cell)?phones?|tel|ph|fax|call(?:s|ing|ed)?|dial|text(?=:| us| me| to\b)|sms|mob(?:ile?)?|cell|toll.free"
    r"|whatsapp|viber|telegram|contact|(?<![a-z]{2})[tf](?=[.:])|(?:hot|help|life|land|info) ?line"
    r"|faxnummer|(?:service|notfall)-?(?:nummer|nr)|telefax|fone?|handy\w*"
    r"|mobil(?:funk|nummer)\w*|festnetz\w*|durchwahl|(?:an|not)?ruf(?:en)?|erreich\w+|kontakt"
    r"|тел|т(?=[.:/])|моб(?:ільн\w+)?|факс|вайбер|ліні[яюї]|контакт\w*"
)
_IN_PHONE_WORD = r"telefon|rufnummer|hotline|телефон|дзвон|звонит"  # as in "Servicetelefon", "зателефонуйте"
_ICON = "[☎✆📞📱]"
_OTHER = (
    r"order|invoice|account|acct|ref|reference|serial|sku|isbn|issn|ean|upc|gtin|doi|iban|vat|tracking|ticket|part"
    r"|item|model|id|ssn|patent|licen[cs]e|case|policy|booking|confirmation|code|version|registration|pin|npi"
    r"|\w+(?:nummer|\.?-?nr)|konto|blz|hr[ab]|az|aktenzeichen|rechnung|bestellung|auftrag|artikel|pzn"
    r"|замовлення|заказ\w*|артикул\w*|код\w*|єдрпоу|іпн|рнокпп|ттн|накладн\w+|рахун\w+|догов[іо]р\w*|ліцензі\w+"
    r"|серійний|справ[аиі]"
)
# A word for another kind of number counts only straight before it: "to order, call ..." is a phone number.
_LABEL = re.compile(
    rf"(?P<phone>\b(?:{_PHONE}|\w*(?:{_IN_PHONE_WORD})\w*)\b(?:[ .-]{{0,2}}(?:numbers?|no|nr|nummer)\b)?|{_ICON})"
    rf"|\b(?:{_OTHER})\b(?=(?:[^\w?!]|\d|\b(?:number|no|nr|is|was|ist|lautet|номер|товару)\b)*+\Z)"
)
_TRACE = re.compile(rf"(?:{_PHONE})\b|{_IN_PHONE_WORD}|{_ICON}")
_INTERRUPTION = re.compile(r"\w{4}[.!?] |[0-9]{3}|[_=]|\n.*\n")  # a sentence's end, another number, code, a block


def may_be_labelled(text: str, start: int) -> bool:
    """For a text whose words may have run together."""
    return bool(_TRACE.search(_before(text, start)))


def says_phone(text: str, start: int) -> bool | None:
    """By the nearest label before `start`. None if there is none."""
    before = _before(text, start)
    *_, label = None, *_LABEL.finditer(before)
    if label is None or (label["phone"] and _INTERRUPTION.search(before, label.end())):
        return None
    return bool(label["phone"])


def ends_with_label(before: str) -> bool:
    return any(label["phone"] and len(before) - label.end() < 3 for label in _LABEL.finditer(before.lower()))


def _before(text: str, start: int) -> str:
    return text[max(0, start - REACH) : start].lower()
