"""CrawlerConfig's options as flags."""

import argparse
import json
import os
from collections.abc import Callable, Collection
from dataclasses import fields
from typing import Any

from graph_crawler.api.cli import content_options
from graph_crawler.api.cli.arguments import find_modules_here
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects.config import CrawlerConfig
from graph_crawler.domain.value_objects.cookie import cookies_in

_OPTIONS = {option.name: option for option in fields(CrawlerConfig)}


def _number(text: str) -> int | float | str | None:
    """What is no number is passed on, for CrawlerConfig to refuse in its own words."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return None if text.lower() == "none" else text


def _pair(separator: str, example: str) -> Callable[[str], tuple[str, str]]:
    def split(text: str) -> tuple[str, str]:
        name, found, value = text.partition(separator)
        if not found:
            raise argparse.ArgumentTypeError(f"write it like {example!r}")
        return name.strip(), value

    return split


def _cookies(given: list[str]) -> str | dict[str, str]:
    """One file, or any number of `name=value; name=value`."""
    if all("=" in text and not os.path.isfile(text) for text in given):  # noqa: PTH113  (it must not raise)
        return {cookie.name: cookie.value for text in given for cookie in cookies_in(text)}
    if len(given) > 1:
        raise ConfigError("--cookies takes one cookie file, or name=value pairs, but not both")
    return given[0]


def _setting(text: str) -> tuple[str, Any]:
    name, value = _pair("=", "verify=false")(text)
    try:
        return name, json.loads(value.lower() if value in ("True", "False") else value)
    except ValueError:
        return name, value


def _rule(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise argparse.ArgumentTypeError("""write it like '{"pattern": "/blog/", "priority": 5}'""") from None


_NUMBER: dict[str, Any] = {"type": _number, "metavar": "N"}
_SECONDS = {"type": _number, "metavar": "SECONDS"}
_SWITCH = {"action": argparse.BooleanOptionalAction}
SETTINGS: dict[str, Any] = {"type": _setting, "action": "append", "metavar": "KEY=VALUE"}

# Each group's options, with argparse's settings and any further spellings.
_GROUPS: dict[str, dict[str, dict[str, Any]]] = {
    "limits ('none' lifts one)": {"max_pages": _NUMBER, "max_depth": _NUMBER, "timeout": _SECONDS},
    "scope": {
        "same_domain": _SWITCH,
        "subdomains": _SWITCH,
        "allowed_domains": {"type": lambda text: text.split(","), "action": "extend", "metavar": "HOST"},
        "stay_under": _SWITCH,
        "follow_links": _SWITCH,
        "use_sitemaps": _SWITCH,
        "base_url": {"metavar": "URL"},
        "url_rules": {"type": _rule, "action": "append", "metavar": "JSON"},
    },
    "checks": {"check_assets": _SWITCH, "check_fragments": _SWITCH, "check_external": _SWITCH},
    "politeness": {
        "concurrency": _NUMBER,
        "per_host": _NUMBER,
        "request_delay": _SECONDS,
        "respect_robots": _SWITCH,
        "allow_private": _SWITCH,
        "public_only": _SWITCH,
    },
    "requests": {
        "headers": {
            "type": _pair(":", "Name: value"),
            "action": "append",
            "metavar": "'NAME: VALUE'",
            "also": ["--header", "-H"],
        },
        "cookies": {"action": "append", "metavar": "NAME=VALUE|FILE", "also": ["--cookie"]},
        "auth": {"type": _pair(":", "user:password"), "metavar": "USER:PASSWORD"},
        "user_agent": {"metavar": "TEXT"},
        "request_timeout": _SECONDS,
        "retries": _NUMBER,
        "max_body_bytes": _NUMBER,
        "since": {"metavar": "FILE"},
    },
    "parts": {
        "driver": {"metavar": "NAME"},
        "driver_config": SETTINGS,
        "mode": {"metavar": "NAME"},
        "mode_config": SETTINGS,
        "plugins": {"action": "append", "metavar": "NAME|module:Class", "also": ["--plugin"]},
        "default_plugins": _SWITCH,
    },
}


def add_to(parser: argparse.ArgumentParser, on_by_default: Collection[str] = (), groups: Collection[str] = ()) -> None:
    """All the options, or only these groups."""
    parser.add_argument("--progress", action=argparse.BooleanOptionalAction, default=True, help="show it on stderr")
    for title in groups or _GROUPS:
        options = _GROUPS[title]
        group = parser.add_argument_group(title)
        for name, settings in options.items():
            about, default = _OPTIONS[name].metadata["about"], name in on_by_default or _OPTIONS[name].default
            shown = ("off", "on")[default] if isinstance(default, bool) else default
            flags = [f"--{name.replace('_', '-')}", *settings.get("also", ())]
            group.add_argument(
                *flags,
                **{key: value for key, value in settings.items() if key != "also"},
                default=argparse.SUPPRESS,
                help=about + (f" (default: {shown})" if shown else ""),
            )
        if "url_rules" in options:
            group.add_argument(
                "--exclude",
                dest="url_rules",
                type=lambda pattern: {"pattern": pattern, "should_scan": False},
                action="append",
                default=argparse.SUPPRESS,
                metavar="PATTERN",
                help="do not fetch URLs in which this regular expression is found",
            )
    if not groups:
        group.add_argument("--processes", **_NUMBER, help="scan in so many processes: --mode multiprocessing")
        group.add_argument("--broker", metavar="URL", help="crawl with the workers at this Redis: --mode celery")
        content_options.add_to(parser)


def read(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, as `crawl` takes them."""
    options = {name: value for name, value in vars(arguments).items() if name in _OPTIONS}
    for name in options.keys() & {"headers", "driver_config", "mode_config", "storage_config"}:
        options[name] = dict(options[name])
    if "cookies" in options:
        options["cookies"] = _cookies(options["cookies"])
    for setting, mode in (("processes", "multiprocessing"), ("broker", "celery")):
        if (value := getattr(arguments, setting, None)) is not None:
            options.setdefault("mode", mode)
            options.setdefault("mode_config", {})[setting] = value
    if any(":" in plugin for plugin in options.get("plugins", ())):
        find_modules_here()
    if switched_on := content_options.read(arguments):
        options["plugins"] = [*options.get("plugins", ()), *switched_on]
    try:
        CrawlerConfig(**options)
    except ConfigError as error:
        name, _, rest = str(error).partition(" ")
        raise ConfigError(f"--{name.replace('_', '-')} {rest}" if name in options else str(error)) from None
    return options
