"""A folder of built HTML, answered as a static host would answer for it."""

import os
import stat
from collections.abc import Iterable
from functools import cache, lru_cache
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
        self._inside = os.path.join(self.root, "")
        self._real_folder = lru_cache(maxsize=4096)(os.path.realpath)

    def locate(self, url: str) -> str | None:
        """The file to serve, or a folder and a slash if the URL lacks that slash."""
        relative = unquote(
            url.removeprefix(self.base_url).partition("#")[0].partition("?")[0], errors="surrogateescape"
        )
        if not relative or relative.endswith("/"):
            candidates = [relative + index for index in _INDEXES]
        else:
            candidates = [relative, f"{relative}.html", *(f"{relative}/{index}" for index in _INDEXES)]
        for position, candidate in enumerate(candidates):
            if path := self._file(candidate):
                return os.path.join(os.path.dirname(path), "") if position >= 2 else path
        return None

    def has_file_at(self, url: str) -> bool:
        """By a path that passes no symbolic link, since those can lead in circles."""
        path = self.locate(url) if url.startswith(self.base_url) and "?" not in url else None
        return path is not None and os.path.realpath(path) == os.path.normpath(path)

    def unreached(self, urls: Iterable[str]) -> list[str]:
        """A URL for each HTML file that none of `urls` names."""
        reached = {self.locate(url) for url in urls if url.startswith(self.base_url)}
        return [url for url in self.page_urls() if self.locate(url) not in reached]

    def page_urls(self) -> list[str]:
        found = []
        for folder, _, names in os.walk(self.root):
            for name in names:
                relative = os.path.join(folder, name).removeprefix(self._inside).replace(os.sep, "/")
                if _suffix(name) in _PAGE_TYPES and self._file(relative):
                    address = relative.removesuffix(name) if name == _INDEXES[0] else relative
                    found.append(self.base_url + quote(address, _LEFT_AS_IS, errors="surrogateescape"))
        return sorted(found)

    def _file(self, relative: str) -> str | None:
        path = self._inside + "/".join(part for part in relative.split("/") if part not in ("", "."))
        try:
            is_link = stat.S_ISLNK(mode := os.lstat(path).st_mode)
            real = os.path.realpath(path) if is_link else os.path.join(self._real_folder(os.path.dirname(path)), "")
            is_file = os.path.isfile(real) if is_link else stat.S_ISREG(mode)
        except (OSError, ValueError):  # there is none, or its name is too long or has a NUL
            return None
        return path if is_file and real.startswith(self._inside) else None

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
        if path.endswith(os.sep):
            address, mark, query = url.partition("?")
            return FetchResponse(url, status_code=301, headers={"location": f"{address}/{mark}{query}"})
        size, suffix = os.stat(path).st_size, _suffix(path)
        headers = {"content-type": _PAGE_TYPES.get(suffix) or _media_type(suffix), "content-length": str(size)}
        if request.is_page and headers["content-type"] not in ("", *_PAGE_TYPES.values()):
            return FetchResponse(url, None, 200, headers)
        if request.is_page and size > request.max_body_bytes and suffix:
            return FetchResponse(url, None, 200, error=request.too_large, failure=Failure.UNREADABLE)
        with open(path, "rb") as file:
            return FetchResponse(url, None, 200, headers, body=file.read(min(size, request.max_body_bytes)))


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


@cache
def _media_type(suffix: str) -> str:
    """From Python's own table, not the machine's, so that every machine agrees. No suffix: the body decides."""
    from mimetypes import MimeTypes

    return suffix and MimeTypes().types_map[True].get(suffix, "application/octet-stream")
