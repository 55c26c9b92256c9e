"""URLs by the WHATWG standard. A *normal* URL is absolute http(s), with no fragment, user or session id."""

import hashlib
import re
from functools import lru_cache
from itertools import count
from urllib.parse import quote_from_bytes, unquote

from ada_url import join_url

_SESSION_IN_PATH = re.compile(r";jsessionid=[^/;?]*", re.IGNORECASE)
_SESSION_IN_QUERY = re.compile(r"(?:jsessionid|phpsessid|aspsessionid[a-z]{8})=", re.IGNORECASE)
_ESCAPED_LETTERS = re.compile("(?:%[89A-Fa-f][0-9A-Fa-f])+")
_USER_INFO = re.compile(r"^([^/@]*//)?[^/]*@")

# An href that the standard leaves as it is, but for a leading "/" or run of "../".
_PLAIN_HREF = re.compile(
    r"(/(?!/)|(?:\.\./)*+)((?:[A-Za-z0-9_~-][A-Za-z0-9_.~%+,-]*+/?)*+(?:\?[A-Za-z0-9_.~%+,=&/-]*+)?)"
).fullmatch
# One that means the page itself, with or without a new query, or that a cut at "#" would change.
_DEPENDS_ON_PAGE = re.compile(r"[\0- ]*(?:[hH][\w\t\n\r]+:[\t\n\r]*)?(?:\?|\Z)|.*[\0- ]\Z", re.DOTALL).match
ASK_THE_PAGE = ""
_WORTH_KEEPING = 600  # characters
_MAX_REMEMBERED = 100_000

# Where Python's codec of the same name is narrower than the web's, or is missing.
_WEB_CODECS = {
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "iso-8859-8-i": "iso-8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
}
_UTF8_QUERIES = ("utf-", "replacement", "x-user-defined")
_VISIBLE_ASCII = bytes(range(0x20, 0x7F))


def resolve(base: str, href: str, encoding: str = "utf-8") -> str | None:
    """The normal URL that `href` leads to from a page in `encoding`, or None if it leads to no web page."""
    if not href.isascii() and not encoding.lower().startswith(_UTF8_QUERIES):
        href = _with_legacy_query(href, encoding.lower())
    try:
        url = join_url(base, href)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    url = url.partition("#")[0]
    if "@" in url:
        url = without_credentials(url)
    return _without_session_ids(url) if "=" in url else url


def normalize(url: str, keep_route: bool = False) -> str | None:
    normal = resolve("about:blank", url)
    return normal + route_of(url) if normal and keep_route else normal


def with_session_id(url: str, location: str) -> str | None:
    """Where a redirect leads, if that is the same URL but for a session id, without which it is not served."""
    if resolve(url, location) != url:
        return None
    target = without_credentials(join_url(url, location).partition("#")[0])
    return None if target == url else target


def route_of(href: str) -> str:
    """The fragment, if it is a single-page app's route such as `#/a` or `#!/a`. Its root is the page itself."""
    fragment = href.partition("#")[2].strip()
    if not fragment.startswith(("/", "!")) or not fragment.strip("!/"):
        return ""
    return (
        "#"
        + join_url("http://host/", "#" + fragment.partition("#")[0].encode(errors="replace").decode()).partition("#")[2]
    )


def origin_of(url: str) -> str:
    """`https://host:8443` of a normal URL."""
    return url[: url.index("/", 8)]


def authority_of(url: str) -> str:
    """`host:8443` of a normal URL; a default port is never spelt out."""
    return url.split("/", 3)[2]


def split_authority(authority: str) -> tuple[str, str]:
    """The host, and the explicit port or an empty string."""
    host, colon, port = authority.rpartition(":")
    return (host, port) if colon and not authority.endswith("]") else (authority, "")


def host_of(url: str) -> str:
    """Without the port. An IPv6 address keeps its brackets."""
    return split_authority(authority_of(url))[0]


def folder_of(url: str) -> str:
    return url[: url.partition("#")[0].partition("?")[0].rindex("/") + 1]


def path_under(root: str, url: str) -> str:
    """`/a` for `root` + `a`. Any other URL stays whole. Letters beyond ASCII are shown as themselves."""
    path = url[len(root) - 1 :] if root and url.startswith(root) else url
    return _ESCAPED_LETTERS.sub(_unescaped, path) if "%" in path else path


def _unescaped(run: re.Match[str]) -> str:
    letters = unquote(run[0], errors="surrogateescape")
    return letters if letters.isprintable() and run[0].isupper() else run[0]


def with_https_upgrade(origin: str) -> set[str]:
    return {origin, origin.replace("http://", "https://", 1)}


def without_credentials(text: str) -> str:
    return _USER_INFO.sub(r"\1", text, count=1)


def without_secrets(server_url: str) -> str:
    """A database's or broker's, whose password may hold any character or be in the query. A path stays as it is."""
    return re.sub(r"(?<=://).*@|\?.*", "", server_url) if "://" in server_url else server_url


def node_id_of(url: str) -> str:
    return hashlib.blake2b(url.encode(), digest_size=16).hexdigest()


class Resolver(dict[str, str | None]):
    """`resolve` from any page of one folder, remembered: pages side by side share most of their hrefs.

    It is indexed by hrefs without their fragment. It gives ASK_THE_PAGE where the folder is not enough.
    """

    __slots__ = ("_encoding", "_folder", "_origin")

    def __init__(self, folder: str, encoding: str) -> None:
        self._folder = folder
        self._origin = origin_of(folder) + "/"
        self._encoding = encoding

    def resolve(self, page_url: str, href: str) -> str | None:
        url = self[href.partition("#")[0]]
        return resolve(page_url, href, self._encoding) if url == ASK_THE_PAGE else url

    def __missing__(self, href: str) -> str | None:
        plain = _PLAIN_HREF(href, len(self._origin) - 1 if href.startswith(self._origin) else 0)
        url: str | None
        if not href or href[0] == "?" or (plain is None and _DEPENDS_ON_PAGE(href)):
            url = ASK_THE_PAGE
        elif plain is None or ("=" in href and "sess" in href.lower()):
            if href.startswith(("/", "https://", "http://")) and len(href) < _WORTH_KEEPING:
                url = _resolve_cached(self._origin, href, self._encoding)
            else:
                url = resolve(self._folder, href, self._encoding)
        elif (climb := plain[1]) == "/":
            url = self._origin + plain[2]
        elif climb:
            parent = self._folder.rsplit("/", 1 + len(climb) // 3)[0] + "/"
            url = (parent if len(parent) > len(self._origin) else self._origin) + plain[2]
        else:
            url = self._folder + href
        if len(href) + len(url or "") < _WORTH_KEEPING:
            self[href] = url
            if next(_misses) % _MAX_REMEMBERED == 0:
                _resolvers.clear()
        return url


_resolvers: dict[tuple[str, str], Resolver] = {}
_resolve_cached = lru_cache(maxsize=8192)(resolve)
_misses = count(1)


def resolver_for(url: str, encoding: str) -> Resolver:
    key = folder_of(url), encoding
    resolver = _resolvers.get(key)
    if resolver is None:
        resolver = Resolver(*key)
        if len(url) < _WORTH_KEEPING and len(_resolvers) < _MAX_REMEMBERED // 10:
            _resolvers[key] = resolver
    return resolver


def _with_legacy_query(href: str, encoding: str) -> str:
    """Browsers send a query in the page's own charset, and the path in UTF-8."""
    path, mark, query = href.partition("#")[0].partition("?")
    codec = _WEB_CODECS.get(encoding, encoding)

    def escape(run: re.Match[str]) -> str:
        encoded = run[0].encode(codec, "xmlcharrefreplace")
        return quote_from_bytes(re.sub(rb"&#(\d+);", rb"%26%23\1%3B", encoded), _VISIBLE_ASCII).replace("#", "%23")

    return path + mark + re.sub(r"[^\0-\x7f]+", escape, query)


def _without_session_ids(url: str) -> str:
    if "sess" not in url.lower():
        return url
    path, mark, query = url.partition("?")
    kept = [pair for pair in query.split("&") if not _SESSION_IN_QUERY.match(pair)]
    return _SESSION_IN_PATH.sub("", path) + (mark + "&".join(kept) if kept else "")
