"""What to crawl and how: from the command line, a list of URLs and a config file."""

import argparse
from typing import Any

from graph_crawler.api.cli import crawl_options
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.value_objects.option_checks import layered


def add_to(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=about)
    parser.add_argument("--urls", metavar="FILE", help="more targets: a text or CSV file of URLs")
    parser.add_argument("--config", metavar="FILE", help="options and urls in TOML, JSON or YAML; flags go over it")


def read(arguments: argparse.Namespace) -> tuple[list[str], dict[str, Any]]:
    """The targets and the options. Flags add to the file's lists and tables, and replace its other values."""
    targets, options = list(arguments.targets), crawl_options.read(arguments)
    if arguments.config:
        from graph_crawler.application.services.job_file import read_job

        listed, saved = read_job(arguments.config)
        targets, options = (
            targets or listed,
            layered(saved, options) | {"progress": arguments.progress and saved.get("progress", True)},
        )
    if arguments.urls:
        from graph_crawler.infrastructure.url_tables import read_url_list

        targets += read_url_list(arguments.urls)
    if not targets:
        raise ConfigError("there is nothing to crawl: give a URL, a host or a folder")
    return targets, options
