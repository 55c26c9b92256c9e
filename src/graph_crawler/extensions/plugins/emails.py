import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from turbohtml.clean import LinkDetector

from graph_crawler.domain.interfaces.plugin import NodePluginContext
from graph_crawler.extensions.plugins.extractor import ExtractorPlugin
from graph_crawler.extensions.plugins.page_text import page_text, plain_text

_MAX_NAME, _MAX_ADDRESS = 64, 254  # RFC 5321, section 4.5.3.1
_LETTER = r"0-9A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u052f"  # scripts without spaces would run into the address
_DOMAIN = re.compile(rf"@((?:[{_LETTER}][{_LETTER}-]{{0,62}}+\.){{1,8}}(?:xn--[a-z0-9-]++|[{_LETTER}]{{2,24}}+))")
_NAME_BACKWARDS = re.compile(rf"(?:[{_LETTER}_+-]|[.'%](?=[{_LETTER}_+-])){{1,{_MAX_NAME + 1}}}+")
_SPELT_AT = re.compile(r"[\[({] ?(?:at|@) ?[\])}]", re.IGNORECASE)
_SPELT = re.compile(rf" ?({_SPELT_AT.pattern}) ?| ?[\[({{] ?(?:dot|punkt|крапка|\.) ?[\])}}] ?", re.IGNORECASE)

# Look-alikes: a fediverse handle, a URL, a remote login, a password, a message's id;
# a remote path, a call, a scaled image.
_BAD_START = re.compile(
    r"(?:[@\\]|://\S*|\b(?:ssh|scp|sftp|rsync|ssh-copy-id)(?: -\w+(?: [^\s-]\S*+)?)* "
    r"|(?:message-id|in-reply-to):\s*<?)\Z",
    re.IGNORECASE,
)
_BAD_NAME = re.compile(r":(?:pass(?:word|wd)?|pwd|secret)\Z|<?\d{12,}\.", re.IGNORECASE).match
_BAD_END = re.compile(r":[\w~/]|[@_]|\((?![^()]*[ :])").match
_SCALE = re.compile(r"\d(?:\.\d+)?x\.\w+").fullmatch


class EmailExtractorPlugin(ExtractorPlugin):
    """`user_data["emails"]`: the addresses in `mailto:` links and in the text, in lower case, each once."""

    name = "emails"

    def extract(self, context: NodePluginContext) -> list[str]:
        texts = list(_recipients(context))
        plain = plain_text(context)
        if _DOMAIN.search(plain) or _SPELT_AT.search(plain):
            texts += page_text(context)
        return list(dict.fromkeys(address for text in texts for address in _addresses(text)))


def _recipients(context: NodePluginContext) -> Iterator[str]:
    """RFC 6068: they stand in the path and in three of the headers."""
    for link in context.document.tree.select('a[href*="mailto:" i]'):
        scheme, _, rest = (link.attr("href") or "").strip().partition(":")
        if scheme.lower() == "mailto":
            path, *headers = re.split("[?&]", rest)
            yield unquote(path)
            for name, _, value in (header.partition("=") for header in headers):
                if name.lower() in ("to", "cc", "bcc"):
                    yield unquote(value)


def _addresses(text: str) -> Iterator[str]:
    """Found from the `@` outward, so that a long run of letters is not read again from each of them."""
    if _SPELT_AT.search(text):
        text = _SPELT.sub(lambda found: "@" if found[1] else ".", text)
    for found in _DOMAIN.finditer(text):
        before = text[max(0, found.start() - _MAX_ADDRESS) : found.start()]
        backwards = _NAME_BACKWARDS.match(before[::-1])
        if not backwards or before.endswith(".") or len(backwards[0]) > _MAX_NAME:
            continue
        name, domain = backwards[0][::-1], _without_next_sentence(found[1])
        if _BAD_START.search(before[: -len(name)]) or _BAD_NAME(before[-len(name) - 1 :]) or _SCALE(domain):
            continue
        if _BAD_END(text, found.end(), found.end() + 20):
            continue
        address = f"{name.lstrip('+-')}@{domain}".lower()
        if address[0] != "@" and len(address) <= _MAX_ADDRESS and _is_top_level(address.rpartition(".")[2]):
            yield address


def _without_next_sentence(domain: str) -> str:
    """`acme.com.We` lacks a space."""
    rest, _, last = domain.rpartition(".")
    return rest if last.istitle() and rest.islower() and "." in rest else domain


@lru_cache(maxsize=2048)
def _is_top_level(label: str) -> bool:
    """By IANA's list, which turbohtml carries."""
    return LinkDetector().has_link(f"name@host.{label}")
