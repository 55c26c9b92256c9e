"""The built-in extraction plugins as switches."""

import argparse
from typing import Any

from graph_crawler.domain.errors import ConfigError

_PLUGINS = {
    "phones": "find phone numbers",
    "emails": "find email addresses",
    "prices": "find prices and salaries",
    "structured_data": "read JSON-LD, Microdata and OpenGraph",
    "markdown": "keep each page as Markdown, for `export`",
    "vectors": "embed each page, so that `search` goes by meaning",
}
# A flag that implies a plugin: the plugin, and the setting that it gives.
_SETTINGS = {
    "phone_region": ("phones", "region"),
    "extract": ("fields", "fields"),
    "keep": ("markdown", "keep"),
    "drop": ("markdown", "drop"),
    "model": ("vectors", "model"),
}


def add_to(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("content")
    for name, about in _PLUGINS.items():
        group.add_argument(f"--{name.replace('_', '-')}", action="store_true", help=about)
    group.add_argument("--phone-region", metavar="XX", help="the country of numbers that have no +code")
    group.add_argument(
        "--extract", action="append", metavar="NAME=SELECTOR", help="by CSS or XPath; see ::attr(x), ::all"
    )
    group.add_argument("--keep", action="append", metavar="SELECTOR", help="what the Markdown is made from")
    group.add_argument("--drop", action="append", metavar="SELECTOR", help="what the Markdown leaves out")
    group.add_argument("--model", metavar="NAME|FOLDER", help="the embedding model")


def read(arguments: argparse.Namespace) -> list[Any]:
    """The plugins that were switched on."""
    chosen: dict[str, dict[str, Any]] = {name: {} for name in _PLUGINS if getattr(arguments, name, False)}
    for flag, (plugin, setting) in _SETTINGS.items():
        if (value := getattr(arguments, flag, None)) is not None:
            chosen.setdefault(plugin, {})[setting] = _fields(value) if flag == "extract" else value
    return [{"name": name, **settings} if settings else name for name, settings in chosen.items()]


def _fields(given: list[str]) -> dict[str, str]:
    fields = {}
    for text in given:
        name, _, selector = (part.strip() for part in text.partition("="))
        if not selector or not name.replace("-", "_").isidentifier():
            raise ConfigError(f"--extract takes a name and a selector, as in 'price=.product .price', not {text!r}")
        if name in fields:
            raise ConfigError(f"--extract names {name!r} twice: join its selectors with a comma")
        fields[name] = selector
    return fields
