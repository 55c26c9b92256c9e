"""The language and country of a page, which decide what `030 1234567`, `$5` and `1,799` mean."""

import re
from typing import NamedTuple

from graph_crawler.domain import urls
from graph_crawler.domain.interfaces.plugin import NodePluginContext

# Country domains that are sold to everyone, and so say nothing.
_WORLDWIDE = frozenset("ac ai am cc co eu fm gg gl im io is la ly me nu sh so su tk to tv ws".split())  # noqa: SIM905
_TAG = re.compile(r"\s*([a-z]{2,3})\b(?:-[a-z]{4}\b)?(?:-([a-z]{2})\b)?")
_UKRAINIAN = re.compile("[єії]")
_SPOKEN_IN = (
    "bg:BG cs:CZ da:DK de:DE,AT,CH,LI,LU el:GR,CY es:ES,MX,AR,CO,CL,PE et:EE fi:FI fr:FR,BE,CH,CA,LU he:IL hi:IN hr:HR "
    "hu:HU id:ID is:IS it:IT,CH ja:JP ko:KR lt:LT lv:LV nb:NO nl:NL,BE no:NO pl:PL pt:BR,PT ro:RO,MD ru:RU,UA,KZ,BY "
    "sk:SK sl:SI sv:SE th:TH tr:TR uk:UA vi:VN zh:CN,TW,HK"
)
_COUNTRIES = {entry[:2]: tuple(entry[3:].split(",")) for entry in _SPOKEN_IN.split()}


class Locale(NamedTuple):
    language: str
    country: str | None  # if the domain or `lang` names one

    @property
    def likely_countries(self) -> tuple[str, ...]:
        """The likeliest first. English, which is written everywhere, has none."""
        return (self.country,) if self.country else _COUNTRIES.get(self.language, ())


def page_locale(context: NodePluginContext, text: str) -> Locale:
    tag = _TAG.match(context.document.metadata().get("lang", "").lower().replace("_", "-"))
    language, country = tag.groups() if tag else ("en", None)
    if language in ("en", "ua") and country in (None, "us", "ua"):  # what templates say when nobody has set it
        is_ukrainian = language == "ua" or len(_UKRAINIAN.findall(text)) * 100 > len(text)
        language, country = "uk" if is_ukrainian else "en", None if country == "us" else country
    host = urls.host_of(url) if (url := urls.normalize(context.url)) else ""
    *_, second, top = ["", *host.rstrip(".").split(".")]
    if len(top) == 2 and top.isalpha() and (top not in _WORLDWIDE or second == "com"):
        country = top
    return Locale(language, country and ("GB" if country == "uk" else country.upper()))
