import json
import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from graph_crawler.domain.errors import ConfigError, MissingExtra
from graph_crawler.infrastructure.text_file import read_text


def read_config_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Options from a JSON, TOML or YAML file. Their names may have dashes, in any letter case."""
    parsers: dict[str, Callable[[str], Any]] = {
        ".json": json.loads,
        ".toml": tomllib.loads,
        ".yaml": _yaml,
        ".yml": _yaml,
    }
    parse = parsers.get(Path(path).suffix.lower())
    if parse is None:
        raise ConfigError(f"cannot tell the format of {path}: name a .json, .toml or .yaml file")
    text = read_text(path)
    try:
        options = parse(text)
    except ValueError as error:
        raise ConfigError(f"cannot read {path}: {error}") from None
    if not isinstance(options, dict):
        raise ConfigError(f"{path} must hold options by name, such as max_pages")
    return {str(name).strip().lower().replace("-", "_"): value for name, value in options.items()}


def _yaml(text: str) -> Any:
    try:
        import yaml
    except ImportError:
        raise MissingExtra("reading YAML", "yaml") from None
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:  # its own message quotes the line, which may hold a password
        raise ValueError(
            f"{error.problem} at line {error.problem_mark.line + 1 if error.problem_mark else '?'}"
        ) from None
    except yaml.YAMLError as error:
        raise ValueError(str(error).partition("\n")[0]) from None
