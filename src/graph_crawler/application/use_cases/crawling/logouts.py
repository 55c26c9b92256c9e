"""Links that would end the user's session, known by their URL or their text."""

import re

_WORDS = r"(?:log|sign)[-_ ]?(?:out|off)|end[-_]?session|abmelden|ausloggen|(?:se )?d[ée]connexion|cerrar[-_ ]sesi[oó]n"
# A whole path segment, query name or query value, with at most one more word on either side.
_IN_URL = rf"[/?&=](?:[a-z]+[-_.:]|do|user)?(?:{_WORDS})(?:[-_]?(?:all|user|now)|[-_.]\w+)?(?:$|[/?&=;])"
_AS_TEXT = rf"\W*(?:{_WORDS}|se déconnecter|вийти|вихід|выйти|выход)(?: \(.*\))?\W*"


def logs_out(url: str, anchor_text: str = "") -> bool:
    address = url[url.index("/", 8) :]
    return bool(re.search(_IN_URL, address, re.IGNORECASE) or re.fullmatch(_AS_TEXT, anchor_text[:200], re.IGNORECASE))
