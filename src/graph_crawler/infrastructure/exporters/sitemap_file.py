from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from graph_crawler.infrastructure.exporters.xml_text import DECLARATION, xml

# The protocol's limits on one file, less some room for its frame.
_MOST_URLS = 50_000
_MOST_BYTES = 50 * 1024 * 1024 - 1024


def write_sitemap(pages: Iterable[tuple[str, str | None]], path: Path, root_url: str) -> None:
    """URLs with their dates. If they do not fit one file, it is an index of others beside it, served at `root_url`."""
    parts = []
    for number, entries in enumerate(_files(pages), 1):
        parts.append(path.with_stem(f"{path.stem}-{number}"))
        _write(parts[-1], "urlset", entries)
    if len(parts) == 1:
        parts[0].rename(path)
    else:
        _write(
            path,
            "sitemapindex",
            [f"<sitemap><loc>{xml(root_url + quote(part.name))}</loc></sitemap>\n" for part in parts],
        )


def _files(pages: Iterable[tuple[str, str | None]]) -> Iterator[list[str]]:
    entries, size = list[str](), 0
    for url, date in pages:
        entry = f"<url><loc>{xml(url)}</loc>{f'<lastmod>{xml(date)}</lastmod>' if date else ''}</url>\n"
        if len(entries) == _MOST_URLS or size + len(entry) > _MOST_BYTES:
            yield entries
            entries, size = [], 0
        entries.append(entry)
        size += len(entry)
    yield entries


def _write(path: Path, kind: str, entries: list[str]) -> None:
    frame = f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
    path.write_text(f"{DECLARATION}{frame}{''.join(entries)}</{kind}>\n", "utf-8")
