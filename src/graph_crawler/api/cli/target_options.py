"""What to crawl and how: from the command line, a list of URLs and a config file."""

import argparse
from typing import Any

from graph_crawler.api.cli import crawl_options
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects.config import CrawlerConfig


def add_to(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=about)
    parser.add_argument("--urls", metavar="FILE", help="more targets: a text or CSV file of URLs")
    parser.add_argument("--config", metavar="FILE", help="options and urls in TOML, JSON or YAML; flags go over it")


def read(arguments: argparse.Namespace) -> tuple[list[str], dict[str, Any]]:
    """The targets and the options. Flags add to the file's lists and tables, and replace its other values."""
    targets, options = list(arguments.targets), crawl_options.read(arguments)
    if arguments.config:
        listed, saved = _read_config(arguments.config)
        targets = targets or listed
        for name, value in saved.items():
            given = options.setdefault(name, value)
            if given is not value and isinstance(given, list) and isinstance(value, tuple):
                options[name] = [*given, *value]
            elif isinstance(given, dict) and isinstance(value, dict):
                options[name] = value | given
    if arguments.urls:
        from graph_crawler.infrastructure.url_tables import read_url_list

        targets += read_url_list(arguments.urls)
    if not targets:
        raise ConfigError("there is nothing to crawl: give a URL, a host or a folder")
    return targets, options


def _read_config(path: str) -> tuple[list[str], dict[str, Any]]:
    from graph_crawler.infrastructure.config_file import read_config_file

    options = read_config_file(path)

    def take(*names: str) -> list[Any]:
        values = [options.pop(name) for name in names if name in options]
        return [item for value in values for item in (value if isinstance(value, list) else [value])]

    targets = take("url", "urls")
    if rules := [{"pattern": pattern, "should_scan": False} for pattern in take("exclude")] + take("url_rules"):
        options["url_rules"] = rules
    try:
        return targets, CrawlerConfig(**options).options()
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None
