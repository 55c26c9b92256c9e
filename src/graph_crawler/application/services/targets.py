"""What the user typed, made into start URLs."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from graph_crawler.application.use_cases.crawling.mount import Mount
from graph_crawler.application.use_cases.crawling.parts import Targets
from graph_crawler.domain import urls
from graph_crawler.domain.addresses import is_private_host
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.paths import typed_path
from graph_crawler.domain.value_objects.config import CrawlerConfig

if TYPE_CHECKING:
    from graph_crawler.infrastructure.transport.folder import Folder

FOLDER_URL = "http://localhost/"

_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:[/\\]|(?:https?|mailto|javascript|data|tel|about):", re.IGNORECASE)
_LOGIN = re.compile(r"https?://([^/?#\\]*)@", re.IGNORECASE)
_IS_PATH = re.compile(r"[.~\\]|/[^/]").match
_HOST = re.compile(r"[\w.-]+|\[.*\]")


@dataclass
class Start:
    urls: list[str] = field(default_factory=list)  # as nodes carry them
    targets: list[str] = field(default_factory=list)  # as they can be typed again, without secrets
    logins: dict[str, tuple[str, str] | None] = field(default_factory=dict)  # for each typed origin
    mount: Mount | None = None
    folder: "Folder | None" = None

    def has_credentials(self, config: CrawlerConfig) -> bool:
        return bool(config.headers or config.cookies or config.auth or any(self.logins.values()))


def read_targets(targets: Targets, base_url: str | None, keep_routes: bool = False) -> Start:
    many = targets if isinstance(targets, Iterable) and not isinstance(targets, str | bytes) else [targets]
    start = Start()
    for target in many:
        if not isinstance(target, str | os.PathLike):
            raise ConfigError(f"a target is a URL, a host or a folder, not a {type(target).__name__}")
        if isinstance(target, os.PathLike) or (target.strip() and os.path.isdir(os.path.expanduser(target))):  # noqa: PTH111, PTH112
            _add_folder(start, typed_path(target), base_url or FOLDER_URL)
        elif target.lower().startswith("file://"):
            _add_folder(start, Path(unquote(target[len("file://") :])), base_url or FOLDER_URL)
        else:
            _add_url(start, target.strip(), keep_routes)
    if not start.targets:
        raise ConfigError("there is nothing to crawl: give a URL, a host or a folder")
    if base_url and not start.folder:
        start.mount = Mount.for_staging(base_url, start.urls[0])
        start.urls = list(map(start.mount.to_public, start.urls))
    start.urls = list(dict.fromkeys(start.urls))
    return start


def _add_folder(start: Start, path: Path, base_url: str) -> None:
    from graph_crawler.infrastructure.transport.folder import Folder

    if not path.is_dir():
        raise _not_a_folder(str(path))
    if start.folder:
        raise ConfigError(
            "two folders cannot share one address: crawl each with a base_url of its own, and add the graphs"
        )
    start.folder, start.mount = Folder(path, base_url), Mount(base_url, base_url)
    if start.folder.locate(base_url):
        start.urls.append(base_url)
    elif not start.folder.page_urls():
        raise ConfigError(f"there is no HTML file in {path}: name the folder that the site is built into")
    start.targets.append(str(start.folder.root))
    start.logins.setdefault(urls.origin_of(base_url), None)


def web_target(target: str) -> str:
    """A URL or bare host as a URL, with any password. It looks at no file."""
    target = target.strip()
    address = target if _HAS_SCHEME.match(target) else _with_scheme(target)
    url = urls.normalize(address)
    if url is None or not _HOST.fullmatch(urls.host_of(url)):
        shown = re.sub(r"^(\w+://)?.*:.*@", r"\1...@", target)
        advice = (
            "escape any / ? or # in its password"
            if "...@" in shown and address.startswith("http")
            else "write it like https://example.com/docs/"
        )
        raise ConfigError(f"{shown!r:.200} is not a web address: {advice}")
    return address


def _add_url(start: Start, target: str, keep_route: bool) -> None:
    if not _HAS_SCHEME.match(target) and (_IS_PATH(target) or os.path.isfile(target)):  # noqa: PTH113
        raise _not_a_folder(target)
    address = web_target(target)
    url = urls.normalize(address, keep_route) or address
    start.urls.append(url)
    start.targets.append(url)
    start.logins.setdefault(urls.origin_of(url), None)
    if login := _LOGIN.match(address):
        user, _, password = login[1].partition(":")
        start.logins[urls.origin_of(url)] = unquote(user), unquote(password)


def _with_scheme(target: str) -> str:
    """A bare host gets https, unless it looks like a development server."""
    if _IS_PATH(target):
        raise ConfigError(f"{target!r:.200} is not a web address: write it like https://example.com/docs/")
    url = urls.normalize("http://" + target)
    host, port = urls.split_authority(urls.authority_of(url)) if url else ("", "")
    if url and "." not in host and not port and not is_private_host(host):
        raise ConfigError(f"{host!r} is neither a folder here nor a full host name: check it, or write http://{host}/")
    is_plain = (port not in ("443", "8443") and (port or is_private_host(host))) or re.search(":80(/|$)", target)
    return ("http://" if is_plain else "https://") + target


def _not_a_folder(path: str) -> ConfigError:
    if os.path.exists(path):  # noqa: PTH110
        return ConfigError(f"{path} is a file: name the folder of the site instead")
    return ConfigError(f"there is no folder {path}: check the path, or write a URL like https://example.com/")
