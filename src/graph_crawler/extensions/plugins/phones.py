import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.interfaces.plugin import NodePluginContext
from graph_crawler.extensions.plugins import phone_plans
from graph_crawler.extensions.plugins.extractor import ExtractorPlugin
from graph_crawler.extensions.plugins.page_locale import Locale, page_locale
from graph_crawler.extensions.plugins.page_text import page_text, plain_text
from graph_crawler.extensions.plugins.phone_grammar import may_hold_numbers, numbers_in
from graph_crawler.extensions.plugins.phone_plans import Phone

_DIALLING_LINKS = 'a:is([href*="tel:" i], [href*="callto:" i])'
_DIALLING_HREF = re.compile(r"\s*(?:tel|callto):/*([^?]{1,200})", re.IGNORECASE)


class PhoneExtractorPlugin(ExtractorPlugin):
    """`user_data["phones"]`: the numbers in `tel:` links and in the text, in E.164, each once.

    `region` is the country of numbers that have no +code. Without it, each page's own is inferred.
    """

    name = "phones"
    settings = ("region",)

    def __init__(self, config: Mapping[str, Any] | None = None, **more: Any) -> None:
        super().__init__(config, **more)
        if (given := self.config.get("region")) is not None:
            region = str(given).strip().upper()
            if region not in phone_plans.REGIONS:
                raise ConfigError(f"a phone region is a country's ISO code, such as US, GB, UA or DE, not {given!r}")
            self.config = {"region": region}

    def extract(self, context: NodePluginContext) -> list[str]:
        targets, plain = list(_link_targets(context)), plain_text(context)
        prose, code = page_text(context) if may_hold_numbers(plain) else ("", "")
        if not (targets or prose or code):
            return []

        def find(regions: tuple[str, ...]) -> list[Phone]:
            linked = filter(None, (phone_plans.dialled(target, regions) for target in targets))
            return list(dict.fromkeys([*linked, *numbers_in(prose, regions), *numbers_in(code, regions, is_code=True)]))

        if region := self.config.get("region"):
            found = find((region,))
        else:
            found = find(_likely_regions(page_locale(context, plain), international=find(())))
        return list(dict.fromkeys(phone.e164 for phone in _without_misreadings(found)))


def _link_targets(context: NodePluginContext) -> Iterator[str]:
    for link in context.document.tree.select(_DIALLING_LINKS):
        if found := _DIALLING_HREF.match(link.attr("href") or ""):
            yield unquote(found[1]).strip()


def _likely_regions(locale: Locale, international: list[Phone]) -> tuple[str, ...]:
    """The page's country. An English page may also quote North American numbers, whose shape is their own."""
    likely = tuple(country for country in locale.likely_countries if country in phone_plans.REGIONS)
    seen = Counter(phone.region for phone in international if phone.region in (likely or phone_plans.REGIONS))
    regions = (seen.most_common(1)[0][0],) if seen else likely[:1]
    return (*regions, "US") if locale.language == "en" and "US" not in regions else regions


def _without_misreadings(found: list[Phone]) -> list[Phone]:
    """A number that the page also gives with its country code belongs to that country, whatever the region."""
    certain = {phone.national for phone in found if phone.has_country_code}
    return [phone for phone in found if phone.has_country_code or phone.national not in certain]
