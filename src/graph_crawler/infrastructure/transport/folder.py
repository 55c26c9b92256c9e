"""A folder of built HTML, answered as a static host would answer for it."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote

from graph_crawler.domain.value_objects.request import Request
from graph_crawler.domain.value_objects.response import Failure, FetchResponse

_PAGE_TYPES = {".html": "text/html", ".htm": "text/html", ".xhtml": "application/xhtml+xml"}
_INDEXES = ("index.html", "index.htm")
_LEFT_AS_IS = "/!$&'()*+,:;=@[]|~"  # by the URL standard, in a path


class Folder:
    """Which file each URL under `base_url` names. Nothing outside the folder is ever named."""

    def __init__(self, root: Path, base_url: str) -> None:
        self.root = root.resolve()
        self.base_url = base_url

    def locate(self, url: str) -> Path | None:
        """The file to serve, or a folder if the URL lacks its final slash."""
        relative = unquote(
            url.removeprefix(self.base_url).partition("#")[0].partition("?")[0], errors="surrogateescape"
        )
        if not relative or relative.endswith("/"):
            candidates = [relative + index for index in _INDEXES]
        else:
            candidates = [relative, f"{relative}.html", *(f"{relative}/{index}" for index in _INDEXES)]
        for position, candidate in enumerate(candidates):
            if path := self._file(candidate):
                return path.parent if position >= 2 else path
        return None

    def has_file_at(self, url: str) -> bool:
        """By a path that passes no symbolic link, since those can lead in circles."""
        path = self.locate(url) if url.startswith(self.base_url) and "?" not in url else None
        return path is not None and path.resolve() == path

    def unreached(self, urls: Iterable[str]) -> list[str]:
        """A URL for each HTML file that none of `urls` names."""
        reached = {self.locate(url) for url in urls if url.startswith(self.base_url)}
        return [url for url in self.page_urls() if self.locate(url) not in reached]

    def page_urls(self) -> list[str]:
        found = []
        for folder, _, names in os.walk(self.root):
            for name in names:
                relative = Path(folder, name).relative_to(self.root).as_posix()
                if Path(name).suffix.lower() in _PAGE_TYPES and self._file(relative):
                    address = relative.removesuffix(name) if name == _INDEXES[0] else relative
                    found.append(self.base_url + quote(address, _LEFT_AS_IS, errors="surrogateescape"))
        return sorted(found)

    def _file(self, relative: str) -> Path | None:
        try:
            path = self.root / relative.lstrip("/")
            return path if path.is_file() and path.resolve().is_relative_to(self.root) else None
        except (OSError, ValueError):  # a name too long, or with a NUL
            return None

    def read(self, url: str, request: Request) -> FetchResponse | None:
        """None if the URL is not this folder's."""
        if not url.startswith(self.base_url):
            return None
        try:
            return self._read(url, request)
        except OSError as error:
            return FetchResponse(url, error=f"its file cannot be read: {error.strerror}", failure=Failure.UNREADABLE)

    def _read(self, url: str, request: Request) -> FetchResponse:
        path = self.locate(url)
        if path is None:
            return FetchResponse(url, status_code=404)
        if path.is_dir():
            address, mark, query = url.partition("?")
            return FetchResponse(url, status_code=301, headers={"location": f"{address}/{mark}{query}"})
        size, suffix = path.stat().st_size, path.suffix.lower()
        headers = {"content-type": _PAGE_TYPES.get(suffix) or _media_type(suffix), "content-length": str(size)}
        if request.is_page and headers["content-type"] not in ("", *_PAGE_TYPES.values()):
            return FetchResponse(url, None, 200, headers)
        if request.is_page and size > request.max_body_bytes and suffix:
            return FetchResponse(url, None, 200, error=request.too_large, failure=Failure.UNREADABLE)
        with path.open("rb") as file:
            return FetchResponse(url, None, 200, headers, body=file.read(min(size, request.max_body_bytes)))


@cache
def _media_type(suffix: str) -> str:
    """From Python's own table, not the machine's, so that every machine agrees. No suffix: the body decides."""
    from mimetypes import MimeTypes

    return suffix and MimeTypes().types_map[True].get(suffix, "application/octet-stream")
