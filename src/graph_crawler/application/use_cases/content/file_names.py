"""A file for each URL, inside one folder and apart from every other, on Linux, macOS and Windows alike."""

import hashlib
import re
import unicodedata
from itertools import count
from pathlib import PurePosixPath
from urllib.parse import unquote

from graph_crawler.domain import urls

_UNSAFE = re.compile(r"[^\w.@+=,-]+|^[.-]|\.$|\.(?=md$)", re.IGNORECASE)  # so no folder can have a page's name
_DEVICE = re.compile(r"(?=(?:con|prn|aux|nul|com\d|lpt\d|com[¹²³]|lpt[¹²³])(?:\.|$))", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"\.(?:x?html?|md)$", re.IGNORECASE)
_LONGEST_NAME = 100  # bytes; file systems allow 255
_LONGEST_PATH = 400  # bytes; macOS allows 1,024, the export's own folder included


class FileNames:
    """The host is the top folder. A URL whose name is taken, or too long, gets a digest of itself added."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def take(self, url: str) -> PurePosixPath:
        address, query = re.fullmatch(r"([^?#]*)(.*)", url, re.DOTALL).groups()  # type: ignore[union-attr]
        *folders, page = address[len(urls.origin_of(url)) + 1 :].split("/")
        parts = [urls.authority_of(url), *filter(None, folders), (_PAGE_SUFFIX.sub("", page) or "index") + query]
        whole = list(map(_safe, parts))
        names = [name.encode()[:_LONGEST_NAME].decode(errors="ignore") for name in whole]
        if len("/".join(names).encode()) > _LONGEST_PATH:
            names = [names[0], names[-1]]
        stem = "/".join(name if name in whole else _UNSAFE.sub("_", name) for name in names)
        for attempt in count(0 if names == whole else 1):
            digest = hashlib.sha256(f"{attempt} {url}".encode()).hexdigest()[:8]
            path = f"{stem}-{digest}.md" if attempt else f"{stem}.md"
            if (folded := unicodedata.normalize("NFKD", path.upper().casefold())) not in self._taken:
                break
        self._taken.add(folded)
        return PurePosixPath(path)


def _safe(part: str) -> str:
    name = _UNSAFE.sub("_", unicodedata.normalize("NFC", unquote(part)))
    return f"_{name}" if _DEVICE.match(name) else name
