"""A page's text with its seams kept, for patterns to search.

`context.text` runs neighbouring elements together, so `<b>Email</b><a>a@b.com</a>` and `$19<sup>99</sup>` mislead.
This reading takes a walk in Python, so extractors ask for it only when the plain text shows something to find.
"""

import re
from typing import NamedTuple
from weakref import WeakKeyDictionary

from turbohtml import Element, Node, Text

from graph_crawler.domain.interfaces.parsing import IDocument
from graph_crawler.domain.interfaces.plugin import NodePluginContext

_SEAM, _BREAK, _CENTS = "\0", "\1", "\2"
_BLOCKS = (
    "address article aside blockquote br button caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol option p section summary table td th tr ul"
)
_EDGES = dict.fromkeys(_BLOCKS.split(), _BREAK) | {"mark": "", "wbr": ""}
_UNSEEN = frozenset(["head", "iframe", "noembed", "noframes", "script", "style", "title"])
_CODE = frozenset(["code", "kbd", "math", "pre", "samp", "textarea", "tt", "var"])
_CENTS_CLASS = re.compile(r"cents?\b|decimal|fraction", re.IGNORECASE).search
# Each begins with its mark and only then looks behind, which lets `re` skip to it.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"[\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]", ""),
        (r"\x00\x00+", _SEAM),
        (r"\x02(?<=\.\d{3}.)|\x02(?<=\.\d{3}\x00.)", ","),
        (r"\x02(?<=\d.)|\x02(?<=\d\x00.)", "."),
        (r"\x02", ""),
        (r"\x00(?<=\d.)[\x00 ]*+(?=\d)|\x00(?<=\d .)[\x00 ]*+(?=\d)", "\t"),
        (r"\x00(?<=\w.)(?=[\w+$£€])|\x00(?<=\..)(?=[A-ZА-ЯІЄЇ])", "\t"),
        (r"\x00", ""),
        (r"\x01[\x01 ]*", "\n"),
        (r"  +", " "),
        (r" (?=[\t\n])", ""),
    ]
]


class PageText(NamedTuple):
    """A newline stands between blocks, a tab between elements whose words would touch, and one space elsewhere."""

    prose: str
    code: str


_read: WeakKeyDictionary[IDocument, PageText] = WeakKeyDictionary()


def plain_text(context: NodePluginContext) -> str:
    return context.text or context.document.text()


def page_text(context: NodePluginContext) -> PageText:
    """Read once for a page, however many extractors ask."""
    document = context.document
    if document not in _read:
        prose: list[str] = []
        code: list[str] = []
        _walk(document.tree, prose, code)
        _read[document] = PageText(_joined(prose), _joined(code))
    return _read[document]


def _walk(parent: Node, prose: list[str], code: list[str]) -> None:
    """The parser nests elements at most 512 deep, which bounds the recursion."""
    for node in parent:
        if type(node) is Text:
            prose.append(node.data)
        elif type(node) is not Element or (tag := node.tag) in _UNSEEN:
            continue
        elif tag in _CODE:
            prose.append(_BREAK)
            code.append(node.to_text().replace("\n", _BREAK) + _BREAK)
        elif len(node) == 1 and type(only := node[0]) is Text:
            text, edge = only.data, _EDGES.get(tag, _SEAM)
            if len(text) == 2 and text.isdecimal() and (tag == "sup" or _CENTS_CLASS(node.attr("class") or "")):
                prose += _CENTS, text, edge
            elif edge == _SEAM and text.isspace():  # as between a number's thousands
                prose.append(text)
            else:
                prose += edge, text, edge
        else:
            prose.append(edge := _EDGES.get(tag, _SEAM))
            _walk(node, prose, code)
            prose.append(edge)


def _joined(pieces: list[str]) -> str:
    text = " ".join("".join(pieces).split())
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text
