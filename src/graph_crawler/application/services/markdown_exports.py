"""A crawl's Markdown as a mapping, a folder, llms.txt or chunks. `pages` are positions in the graph's table."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TextIO

from graph_crawler.application.use_cases.analysis.site import Site
from graph_crawler.application.use_cases.content.chunks import split_chunks
from graph_crawler.application.use_cases.content.file_names import FileNames
from graph_crawler.application.use_cases.content.llms_index import Entry, llms_lines
from graph_crawler.application.use_cases.content.site_markdown import MarkdownByUrl, SiteMarkdown
from graph_crawler.domain.entities.graph import Graph
from graph_crawler.domain.errors import ConfigError

CHUNK_SIZE = 2000  # characters, or about 500 tokens of English
_SMALLEST_CHUNK = 20
# JSON allows these raw, but YAML refuses some, and readers of lines take others for a line's end.
_UNSAFE_RAW = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def to_markdown(graph: Graph, within: str | None = None) -> Mapping[str, str]:
    """Each page's Markdown by its URL, without the blocks that the site repeats."""
    return MarkdownByUrl(graph, Site.of(graph).shown(within))


def write_markdown(graph: Graph, path: Path, pages: Sequence[int]) -> int:
    """A file for each page, with its URL and title as front matter."""
    site, names, written = SiteMarkdown(graph), FileNames(), 0
    path.mkdir()
    for page in site.pages(pages):
        file = path / names.take(page.url)
        file.parent.mkdir(parents=True, exist_ok=True)
        with _create(file) as output:
            output.write(f"---\nurl: {_json(page.url)}\ntitle: {_json(page.title)}\n---\n\n{page.markdown}\n")
        written += 1
    return written


def write_llms_txt(graph: Graph, path: Path, pages: Sequence[int]) -> int:
    """The page nearest the start gives the file its name and summary."""
    site = SiteMarkdown(graph)
    entries = list(map(Entry.of, site.pages(pages)))
    home = entries[0] if entries else Entry.of(next(site.pages(range(len(graph)))))
    with _create(path) as output:
        output.writelines(f"{line}\n" for line in llms_lines(entries, home))
    return len(entries)


def write_chunks(graph: Graph, path: Path, pages: Sequence[int], chunk_size: int = CHUNK_SIZE) -> int:
    """JSON Lines. Of chunks with the same text, the one nearest the start is written."""
    if type(chunk_size) is not int or chunk_size < _SMALLEST_CHUNK:
        raise ConfigError(f"chunk_size is a number of characters, {_SMALLEST_CHUNK} or more, not {chunk_size!r}")
    site = SiteMarkdown(graph)
    seen: set[bytes] = set()
    with _create(path) as output:
        for page in site.pages(pages):
            for headings, text in split_chunks(page.markdown, chunk_size):
                # Two copies of a page differ in their links to themselves.
                compared = text.replace(f"({page.url}#", "(#").encode(errors="replace")
                if (digest := hashlib.blake2b(compared, digest_size=12).digest()) not in seen:
                    seen.add(digest)
                    record = {"id": digest.hex(), "url": page.url, "title": page.title, "headings": headings}
                    output.write(_json(record | {"text": text}) + "\n")
    return len(seen)


def _create(path: Path) -> TextIO:
    return path.open("x", encoding="utf-8", errors="replace", newline="\n")


def _json(value: object) -> str:
    return _UNSAFE_RAW.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
