"""Bytes to a tree, as a browser does it, within the limits on a page's cost."""

import re
from time import thread_time

import turbohtml

from graph_crawler.domain.errors import PageRejected
from graph_crawler.domain.limits import MAX_PARSE_SECONDS, MAX_TAGS
from graph_crawler.domain.value_objects.response import FetchResponse

_LARGE = 256 * 1024  # bytes, from which tags are counted
_MANY_TAGS = 50_000  # from which a page is parsed in steps, so that it can be given up
_SAMPLE = 61  # one byte in so many tells well enough
_STEP = 32 * 1024
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
# In XHTML these may close themselves. An HTML parser would read the rest of the page as their text.
_SELF_CLOSED = r"<(script|style|title|textarea|iframe|noscript|noframes|template|select|a)(\s[^<>]*+(?<=/)|/)>"


def parse(response: FetchResponse) -> tuple[turbohtml.Document, str]:
    """The tree, and the charset that it was read in."""
    markup, label = response.markup, response.charset
    if _is_xhtml(response):
        markup, label = _close_tags(markup), _label(response)
    if len(markup) >= _LARGE:
        if len(markup) > MAX_TAGS and _count_tags(markup) > MAX_TAGS:
            raise PageRejected(f"it has more than the limit of {MAX_TAGS:,} tags")
        if _count_tags(markup[::_SAMPLE]) * _SAMPLE > _MANY_TAGS:
            return _parse_in_steps(markup, label)
    document = _parse(markup, label)
    return document, document.encoding or "utf-8"


def decode(response: FetchResponse) -> str:
    import turbohtml.detect  # noqa: F401  (registers the whatwg-* codecs)

    return response.body.decode("whatwg-" + _charset(response.body, _label(response))).removeprefix("\ufeff")


def _count_tags(markup: str | bytes) -> int:
    return markup.count(b"<") if isinstance(markup, bytes) else markup.count("<")


def _is_xhtml(response: FetchResponse) -> bool:
    return "xhtml" in response.type_header.lower()


def _label(response: FetchResponse) -> str | None:
    """The charset declared outside the HTML, which the parser cannot see for itself."""
    if (charset := response.charset) or not _is_xhtml(response):
        return charset
    declared = _XML_ENCODING.match(response.body)
    return declared[1].decode() if declared else None


def _parse(markup: str | bytes, label: str | None) -> turbohtml.Document:
    try:
        return turbohtml.parse(markup, encoding=label, positions=False, allow_declarative_shadow_roots=False)
    except (LookupError, ValueError):  # an unknown label is ignored
        return turbohtml.parse(markup, positions=False, allow_declarative_shadow_roots=False)


def _charset(body: bytes, label: str | None) -> str:
    """What the parser makes of the head. With nothing declared there it must see every byte, but no tags."""
    head = _parse(body[:_STEP], label)
    if head.encoding_confidence != "certain" and len(body) > _STEP:
        head = _parse(body[:_STEP] + body[_STEP:].replace(b"<", b" "), label)
    return head.encoding or "utf-8"


def _parse_in_steps(markup: str | bytes, label: str | None) -> tuple[turbohtml.Document, str]:
    charset = _charset(markup, label) if isinstance(markup, bytes) else "utf-8"
    parser = turbohtml.IncrementalParser(encoding=charset, positions=False)
    deadline = thread_time() + MAX_PARSE_SECONDS
    for start in range(0, len(markup), _STEP):
        parser.feed(markup[start : start + _STEP])
        if thread_time() > deadline:
            raise PageRejected(f"its markup is so misnested that parsing passed the limit of {MAX_PARSE_SECONDS:g} s")
    return parser.close(), charset


def _close_tags(markup: str | bytes) -> str | bytes:
    if isinstance(markup, str):
        return re.sub(_SELF_CLOSED, r"<\1\2></\1>", markup)
    return re.sub(_SELF_CLOSED.encode(), rb"<\1\2></\1>", markup)
