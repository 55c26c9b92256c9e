"""The options of a crawl, defined once for Python, the command line and saved crawls."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Self

from graph_crawler.domain.built_in import BUILT_IN_PLUGINS
from graph_crawler.domain.dto.values import is_plain
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects import option_checks as check
from graph_crawler.domain.value_objects.request import MAX_BODY_BYTES, REQUEST_TIMEOUT, USER_AGENT
from graph_crawler.domain.value_objects.url_rule import URLRule

if TYPE_CHECKING:
    from graph_crawler.domain.entities.edge import Edge
    from graph_crawler.domain.entities.graph import Graph
    from graph_crawler.domain.entities.node import Node
    from graph_crawler.domain.interfaces.driver import IDriver
    from graph_crawler.domain.interfaces.event_bus import IEventBus
    from graph_crawler.domain.interfaces.filter import IFilter
    from graph_crawler.domain.interfaces.middleware import BaseMiddleware
    from graph_crawler.domain.interfaces.parsing import IHashStrategy, ITreeParser
    from graph_crawler.domain.interfaces.plugin import BaseNodePlugin
    from graph_crawler.domain.interfaces.storage import IStorage

AUDIT_CRAWL = {"check_assets": True, "check_fragments": True, "use_sitemaps": True}  # where an audit does the crawl


def _option(kept: str, default: Any, accept: check.Check, about: str) -> Any:
    return field(default=default, repr=kept == "saved", metadata={"kept": kept, "accept": accept, "about": about})


_saved = partial(_option, "saved")  # stored with the crawl, and restored by a resume
_needed = partial(_option, "needed")  # a secret or an object: never stored, so a resume must give it again
_passing = partial(_option, "passing")  # about this run alone


@dataclass(frozen=True, kw_only=True)
class CrawlerConfig:
    """Every option of `crawl`. A wrong name or value raises ConfigError."""

    max_pages: int | None = _saved(100_000, check.optional(check.whole(1)), "stop after this many pages")
    max_depth: int | None = _saved(1000, check.optional(check.whole(0)), "follow at most this many links")
    timeout: float | None = _saved(None, check.optional(check.seconds()), "seconds for the whole crawl")

    same_domain: bool = _saved(True, check.flag, "stay on the start URL's site")
    subdomains: bool = _saved(False, check.flag, "count its subdomains as the site")
    allowed_domains: Sequence[str] = _saved((), check.each(check.domain), "more hosts that count as the site")
    stay_under: bool = _saved(False, check.flag, "crawl only below the start URL's folder")
    follow_links: bool = _saved(True, check.flag, "fetch linked pages, not only the URLs given")
    use_sitemaps: bool = _saved(False, check.flag, "also crawl the pages that sitemaps list")
    check_assets: bool = _saved(False, check.flag, "record and check images, scripts and styles")
    check_fragments: bool = _saved(False, check.flag, "record #fragments and their targets, for an audit")
    check_external: bool = _saved(False, check.flag, "get a status for each link to another site")
    base_url: str | None = _saved(None, check.optional(check.folder_url), "where the site will be published")
    url_rules: Sequence[URLRule] = _saved((), check.each(check.rule), "what to do with matching URLs")
    filters: Sequence[IFilter] = _needed((), check.each(check.having("should_scan")), "objects that veto URLs")

    concurrency: int = _saved(32, check.whole(1, 10_000), "requests at once")
    per_host: int = _saved(6, check.whole(1, 10_000), "requests at once to one host")
    request_delay: float = _saved(0.0, check.seconds(zero=True), "seconds between requests to one host")
    respect_robots: bool = _saved(True, check.flag, "obey robots.txt")
    allow_private: bool = _saved(False, check.flag, "let links lead to other private addresses")
    public_only: bool = _passing(False, check.flag, "refuse private addresses even as start URLs")

    headers: Mapping[str, str] | None = _needed(None, check.optional(check.headers), "for the start URL's origin")
    cookies: Mapping[str, str] | str | PathLike[str] | None = _needed(
        None, check.optional(check.cookies), "for the start URL's origin"
    )
    auth: tuple[str, str] | None = _needed(None, check.optional(check.login), "user and password, sent as Basic")
    user_agent: str = _saved(USER_AGENT, check.header_value, "the User-Agent header")
    request_timeout: float = _saved(REQUEST_TIMEOUT, check.seconds(), "seconds for one request")
    retries: int = _saved(2, check.whole(0, 50), "further tries after a passing failure")
    max_body_bytes: int = _saved(MAX_BODY_BYTES, check.whole(1), "the largest page, after decompression")

    driver: str | IDriver = _saved("http", check.having("fetch", or_name=True), "what fetches pages")
    driver_config: Mapping[str, Any] | None = _needed(None, check.optional(check.mapping), "its settings")
    storage: str | IStorage = _passing("memory", check.having("save_graph", or_name=True), "where to save")
    storage_config: Mapping[str, Any] | None = _passing(None, check.optional(check.mapping), "its settings")
    resume: bool = _passing(False, check.flag, "continue the stored crawl")
    overwrite: bool = _passing(False, check.flag, "replace the stored crawl")
    since: Graph | str | PathLike[str] | None = _passing(
        None, check.optional(check.graph_or_path), "an earlier crawl: unchanged pages are not downloaded"
    )
    mode: str = _passing("sequential", check.text, "where the work is done")
    mode_config: Mapping[str, Any] | None = _passing(None, check.optional(check.mapping), "its settings")

    plugins: Sequence[BaseNodePlugin | str | Mapping[str, Any]] = _needed(
        (), check.plugins, "added to the default plugins"
    )
    default_plugins: bool = _saved(True, check.flag, "extract metadata, links and text")
    middleware: Sequence[BaseMiddleware] = _needed((), check.each(check.having("process")), "added to the defaults")
    tree_parser: ITreeParser | None = _needed(None, check.optional(check.having("parse")), "builds html_tree")
    hash_strategy: IHashStrategy | None = _needed(
        None, check.optional(check.having("compute_hash")), "computes content_hash"
    )
    node_class: type[Node] | None = _needed(None, check.optional(check.subclass("node_class")), "a Node subclass")
    edge_class: type[Edge] | None = _needed(None, check.optional(check.subclass("edge_class")), "an Edge subclass")
    node_factory: Callable[..., Node] | None = _needed(None, check.optional(check.function), "makes each node")
    edge_factory: Callable[..., Edge] | None = _needed(None, check.optional(check.function), "makes each edge")
    event_bus: IEventBus | None = _passing(None, check.optional(check.having("publish")), "receives events")
    progress: bool = _passing(False, check.flag, "show live progress on stderr")

    given: ClassVar[frozenset[str]]  # set on each instance: the options that were named, not defaulted

    def __new__(cls, /, **options: Any) -> Self:
        for name in options.keys() - cls.__dataclass_fields__.keys():
            raise _misspelt(name)
        config = super().__new__(cls)
        object.__setattr__(config, "given", frozenset(options))
        return config

    def __post_init__(self) -> None:
        for name in self.given:
            try:
                value = self.__dataclass_fields__[name].metadata["accept"](getattr(self, name))
            except check.Unacceptable as error:
                raise ConfigError(f"{name} {error}") from None
            object.__setattr__(self, name, value)
        if self.allow_private and self.public_only:
            raise ConfigError("allow_private and public_only contradict each other: choose one")
        if self.resume and self.overwrite:
            raise ConfigError("resume keeps the stored crawl and overwrite replaces it: choose one")

    def options(self) -> dict[str, Any]:
        """The options that were given, so that `CrawlerConfig(**config.options())` is a copy."""
        return {option.name: getattr(self, option.name) for option in fields(self) if option.name in self.given}

    def for_saving(self) -> tuple[dict[str, Any], list[str]]:
        """The given options that may be stored, as JSON, and the names of those that may not."""
        saved, needed = {}, []
        for name, value in self.options().items():
            kept = self.__dataclass_fields__[name].metadata["kept"]
            if _is_named(name, value) if name in ("driver", "plugins") else kept == "saved":
                saved[name] = plain(value)
            elif kept != "passing" and value:
                needed.append(name)
        return saved, needed


def _is_named(option: str, value: Any) -> bool:
    """Whether a driver or plugins are given as data that is safe to store, and to act on when read back."""
    if option == "driver":
        return isinstance(value, str)
    names = [each.get("name") if isinstance(each, dict) and is_plain(each) else each for each in value]
    return all(name in BUILT_IN_PLUGINS for name in names)


def plain(item: object) -> object:
    """An option's value as JSON holds it."""
    if isinstance(item, tuple | list):
        return list(map(plain, item))
    if isinstance(item, URLRule):
        return {name: value for name, value in vars(item).items() if name[0] != "_" and value is not None}
    return item


def _misspelt(name: str) -> ConfigError:
    from difflib import get_close_matches

    known = [option.name for option in fields(CrawlerConfig)]
    words = set(re.split("[_-]", name.lower()))
    close = get_close_matches(name.lower(), known, 1, 0.7) or [k for k in known if words <= set(k.split("_"))]
    advice = f"did you mean {close[0]!r}?" if close else f"the options are {', '.join(known)}"
    return ConfigError(f"unknown option {name!r}: {advice}")
