"""Sitemaps and feeds, recognised by their content.

They are read with patterns, not an XML parser: one fault then costs one entry, and there are no entities
to expand or fetch.
"""

import codecs
import re
from collections.abc import Iterator
from datetime import date, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from html import escape, unescape

from graph_crawler.domain.errors import PageRejected
from graph_crawler.domain.limits import MAX_SITEMAP_BYTES
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.domain.value_objects.sitemap import Sitemap
from graph_crawler.infrastructure.transport.compression import decompress

_ROOT = re.compile(r"<(?:[\w.-]{1,40}:)?(urlset|sitemapindex|rss|RDF|feed|html|!doctype html)[\s>/]", re.IGNORECASE)
_UNPARSED = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_URL_LINE = re.compile(r"^[ \t]*(https?://[^\r\n]*)", re.MULTILINE | re.IGNORECASE)
_ATOM_LINK = re.compile(r"<(?:\w+:)?link\s([^<>]*)>")
_ATTRIBUTE = re.compile(r"""(?<!\S)(rel|href)\s*=\s*(?:"([^"]*)"|'([^']*)')""")

# By root element: the kind, an entry's element, and the elements that may hold its address and its date.
_FORMS = {
    "urlset": ("urlset", "url", ("loc",), ("lastmod",)),
    "sitemapindex": ("index", "sitemap", ("loc",), ("lastmod",)),
    "rss": ("rss", "item", ("link", "guid"), ("pubDate", "dc:date", "atom:updated")),
    "rdf": ("rss", "item", ("link",), ("dc:date",)),
    "feed": ("atom", "entry", (), ("updated", "published")),
}


def parse_sitemap(body: bytes | str) -> Sitemap | None:
    """None for anything else. Raises PageRejected if it is too large."""
    text = _UNPARSED.sub(lambda found: escape(found[1] or "", quote=False), _text(body))
    root = _ROOT.search(text)
    if root is None:
        lines = dict.fromkeys(line.strip() for line in _URL_LINE.findall(text.replace("\r", "\n")))
        return Sitemap("text", lines) if lines and not text.lstrip().startswith("<") else None
    if (form := _FORMS.get(root[1].lower())) is None:
        return None
    kind, entry_tag, address_tags, date_tags = form
    entries: dict[str, str | None] = {}
    for prefix, entry in _entries(text, entry_tag):
        address = _atom_address(entry) if kind == "atom" else _field(entry, prefix, address_tags)
        if kind == "index" and not address:  # some leave out <loc>
            address = _content(entry.partition("<")[0])
        if address:
            entries[address] = _iso_date(_field(entry, prefix, date_tags)) or entries.get(address)
    return Sitemap(kind, entries)


def _text(body: bytes | str) -> str:
    too_large = PageRejected(f"it is larger than the limit of {MAX_SITEMAP_BYTES:,} bytes for a sitemap")
    if len(body) > MAX_SITEMAP_BYTES:
        raise too_large
    if isinstance(body, str):
        return body
    plain, _ = decompress(body, "gzip gzip", Request(max_body_bytes=MAX_SITEMAP_BYTES, is_page=False))
    if len(plain) > MAX_SITEMAP_BYTES:
        raise too_large
    return plain.decode("utf-16" if plain[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig", "replace")


def _entries(text: str, tag: str) -> Iterator[tuple[str, str]]:
    """Each entry's namespace prefix, and all from its start to the next one's."""
    opening = re.search(rf"<((?:[\w.-]{{1,40}}:)?){tag}[\s>]", text)
    if opening:
        for entry in re.split(rf"<{re.escape(opening[1])}{tag}(?:\s[^<>]*)?>", text[opening.start() :])[1:]:
            yield opening[1], entry


def _field(entry: str, prefix: str, tags: tuple[str, ...]) -> str:
    """A field has its entry's prefix, which tells `loc` from `image:loc`."""
    for tag in tags:
        if (found := _element(prefix + tag).search(entry)) and (content := _content(found[1])):
            return content if tag != "guid" or content.startswith("http") else ""
    return ""


@lru_cache(maxsize=64)
def _element(name: str) -> re.Pattern[str]:
    return re.compile(rf"<{re.escape(name)}(?:\s[^<>]*)?>([^<]*)")


def _atom_address(entry: str) -> str:
    for link in _ATOM_LINK.findall(entry):
        attributes = {name: double or single for name, double, single in _ATTRIBUTE.findall(link)}
        if attributes.get("rel", "alternate") == "alternate":
            return _content(attributes.get("href", ""))
    return ""


def _content(text: str) -> str:
    """Only XML's own references are read, so that a stray `&copy=1` stays as written."""
    return (_REFERENCE.sub(lambda found: unescape(found[0]), text) if "&" in text else text).strip()


@lru_cache(maxsize=4096)
def _iso_date(text: str) -> str | None:
    if re.fullmatch(r"\d{4}(-(0[1-9]|1[0-2]))?", text):  # the W3C's format allows a year or a month
        return text
    for read in (date.fromisoformat, datetime.fromisoformat, parsedate_to_datetime):
        try:
            return read(text).isoformat()
        except (ValueError, OverflowError):
            continue
    return None
