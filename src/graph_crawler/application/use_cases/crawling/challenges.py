"""Pages that a bot filter shows in place of the site's own."""

import re

from graph_crawler.domain.value_objects.response import FetchResponse

_HEADERS = {"cf-mitigated": "Cloudflare", "x-amzn-waf-action": "AWS WAF", "x-vercel-mitigated": "Vercel"}
# With an error status, one of these is enough. Ordinary pages load some of the same vendors' scripts.
_MARKS = {
    "Cloudflare": rb"_cf_chl|cf-chl|/cdn-cgi/challenge-platform/|cf-error-details|cf-browser-verification",
    "DataDome": rb"captcha-delivery\.com",
    "PerimeterX": rb"px-captcha",
    "Imperva": rb"_Incapsula_Resource|Incapsula incident",
    "Akamai": rb"errors(?:\.|&#46;)edgesuite",
    "Sucuri": rb"Sucuri WebSite Firewall",
    "Anubis": rb"anubis_challenge",
    "DDoS-Guard": rb"ddos-guard/js-challenge",
}
_TITLE = re.compile(
    rb"<title[^>]*>\s*(?:Just a moment|Attention Required|Checking your browser|Making sure you|Robot Check"
    rb"|Access (?:to this page has been )?denied|Pardon Our Interruption|Are you a (?:robot|human)|DDoS-Guard"
    rb"|(?:Please )?verify (?:that )?you are (?:a )?human|(?:Human|Bot) verification|One more step)[^<]{0,20}<",
    re.IGNORECASE,
)
_ANY_CHALLENGE = re.compile(rb"captcha|turnstile|enable JavaScript and cookies|checking your browser", re.IGNORECASE)
_REFUSING_STATUSES = (403, 405, 429, 503)
_HEAD_BYTES = 2048


def challenge_reason(response: FetchResponse) -> str | None:
    vendor = _vendor(response)
    return (
        vendor and f"{vendor} showed a challenge or block page in its place; ask the site's owner to let the crawler in"
    )


def _vendor(response: FetchResponse) -> str | None:
    if not _HEADERS.keys().isdisjoint(response.headers):
        return next(vendor for name, vendor in _HEADERS.items() if name in response.headers)
    body = response.markup if isinstance(response.markup, bytes) else response.markup.encode(errors="replace")
    has_title = _TITLE.search(body, 0, _HEAD_BYTES) is not None
    if not has_title and response.status_code not in _REFUSING_STATUSES:
        return None
    vendor = next((vendor for vendor, marks in _MARKS.items() if re.search(marks, body)), None)
    return vendor or ("a bot filter" if has_title and _ANY_CHALLENGE.search(body) else None)
