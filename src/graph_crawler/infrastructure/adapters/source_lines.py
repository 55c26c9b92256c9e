"""Where in an HTML file a link is written."""

from collections.abc import Collection
from urllib.parse import unquote_to_bytes

import turbohtml

from graph_crawler.domain import urls


def lines_of(markup: bytes, page_url: str, targets: Collection[str]) -> dict[str, int]:
    """The first line that names each target. One with a #fragment must be named with it."""
    # Most are in the head or the menu, so first try only as far as their names appear.
    names = [unquote_to_bytes(target.rstrip("/").rpartition("/")[2].rpartition("#")[2]) for target in targets]
    seen_by = markup.find(b">", max(map(markup.find, names))) + 1
    lines = _search(markup[:seen_by], page_url, targets)
    return lines if len(lines) == len(targets) else _search(markup, page_url, targets)


def _search(markup: bytes, page_url: str, targets: Collection[str]) -> dict[str, int]:
    tree = turbohtml.parse(markup)
    tree.remove("template")
    charset, lines = tree.encoding or "utf-8", dict[str, int]()
    declared = tree.select_one("base[href]")
    base = (declared is not None and urls.resolve(page_url, declared.attr("href") or "")) or page_url
    resolver = urls.resolver_for(base, charset)
    for link in tree.links():
        if (url := resolver.resolve(base, link.url)) and (line := link.element.source_line):
            for name in (url, f"{url}#{link.url.partition('#')[2].strip()}"):
                if name in targets:
                    lines.setdefault(name, line)
    return lines
