from typing import NamedTuple


class Sitemap(NamedTuple):
    kind: str  # index, urlset, text, rss or atom
    entries: dict[str, str | None]  # each address as written, with its lastmod in ISO 8601
