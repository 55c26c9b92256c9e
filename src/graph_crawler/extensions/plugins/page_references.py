"""What an audit needs of a page beyond its links: its assets, and both ends of its #fragments."""

from collections.abc import Iterator

from turbohtml import Document, Element

_SOURCES = {
    "audio": ("src",),
    "embed": ("src",),
    "img": ("src", "srcset"),
    "input": ("src",),
    "link": ("href",),
    "object": ("data",),
    "script": ("src",),
    "source": ("src", "srcset"),
    "track": ("src",),
    "video": ("src", "poster"),
}
_LOADED = frozenset({"stylesheet", "icon", "apple-touch-icon", "manifest", "preload", "modulepreload"})


def asset_hrefs(tree: Document) -> Iterator[str]:
    for element in tree.iter_elements(tuple(_SOURCES)):
        if element.tag == "link" and _LOADED.isdisjoint((element.attr("rel") or "").lower().split()):
            continue
        for name in _SOURCES[element.tag]:
            if value := (element.attr(name) or "").strip():
                yield from _candidates(value) if name == "srcset" else [value]


def _candidates(srcset: str) -> list[str]:
    """A URL in a srcset may hold commas, so the parser's own reading is used."""
    return [link.url for link in Element("img", {"srcset": srcset}).links()]


def clickable_hrefs(tree: Document) -> list[str]:
    """Each one once."""
    hrefs = dict.fromkeys([element.attr("href") for element in tree.iter_elements(("a", "area"))])
    return [href for href in hrefs if href]


def fragment_targets(tree: Document) -> list[str]:
    ids = [element.attr("id") for element in tree.select("[id]")]
    names = [element.attr("name") for element in tree.select("a[name]")]
    return [name for name in dict.fromkeys(ids + names) if name]
