"""The problems that an audit already knows of: sorted lines of text, which suit version control."""

import os
from collections.abc import Iterable

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.paths import typed_path
from graph_crawler.infrastructure.output_file import replacing
from graph_crawler.infrastructure.text_file import read_text

_HEADING = "# graph-crawler baseline 1: check, page, target"


def read_baseline(path: str | os.PathLike[str]) -> set[str]:
    if not typed_path(path).exists():
        raise ConfigError(f"there is no baseline {path}: make it with --update-baseline")
    lines = [line for text in read_text(path).splitlines() if (line := text.strip())]
    if lines and _HEADING not in lines:
        raise ConfigError(f"{path} is not a baseline: it lacks the line {_HEADING!r}")
    return set(lines)


def write_baseline(path: str | os.PathLike[str], keys: Iterable[str]) -> None:
    with replacing(path, overwrite=True) as draft:
        draft.write_text("".join(f"{line}\n" for line in (_HEADING, *sorted(set(keys)))), "utf-8", "replace")
