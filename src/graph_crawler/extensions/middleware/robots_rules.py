"""One robots.txt, as RFC 9309 reads it."""

import re

from graph_crawler.domain.limits import MAX_PAUSE_SECONDS, MAX_ROBOTS_BYTES

_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t]*[: \t][ \t]*(\*(?![^\s#])|[\w-]*).*$", re.I | re.M | re.A)
_ALLOWED_INDEX = re.compile(r"^[ \t]*allow[ \t]*:[ \t]*\S*/index\.html(?![^\s#])", re.IGNORECASE | re.MULTILINE)
_COMPATIBLE = re.compile(r"compatible;\s*([\w-]+)", re.IGNORECASE)


def product_token(user_agent: str) -> str:
    """`mybot` from `MyBot/1.0`, or from `Mozilla/5.0 (compatible; MyBot/1.0)`."""
    found = _COMPATIBLE.search(user_agent) or re.match(r"\s*([\w-]*)", user_agent)
    return found[1].lower() if found else ""


class RobotsRules:
    def __init__(self, body: bytes, user_agent: str) -> None:
        from protego import Protego

        text = body[:MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace").lstrip("\ufffd").replace("\r", "\n")
        if len(body) > MAX_ROBOTS_BYTES:
            text = text.rpartition("\n")[0]  # half a rule would say something else
        text = _ALLOWED_INDEX.sub(r"\g<0>*", text)  # protego would take it to allow the folder too
        token = product_token(user_agent)
        # protego matches agents by prefix, where the RFC wants the whole token. So it sees only these three.
        names = {token: "ours", "*": "*"}
        self._parsed = Protego.parse(
            _AGENT_LINE.sub(lambda line: f"User-agent: {names.get(line[1].lower() or '?', 'another')}", text)
        )
        self.crawl_delay = min(self._parsed.crawl_delay("ours") or 0.0, MAX_PAUSE_SECONDS)

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(url, "ours")

    def rule_against(self, url: str) -> str:
        """The line that forbids `url`. protego does not say, so this reads its rules, best match first."""
        from protego._utils import _quote_path

        group, path = self._parsed._get_matching_rule_set("ours"), _quote_path(url)
        patterns = (rule.value for rule in (group._rules if group else ()) if rule.value.match(path))
        return f"Disallow: {next(patterns)._pattern:.200}"
