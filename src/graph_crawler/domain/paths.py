import os
from pathlib import Path

from graph_crawler.domain.errors import ConfigError


def typed_path(path: object) -> Path:
    """With `~` expanded. pathlib's own way raises for an unknown user."""
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise ConfigError(f"{path!r:.80} is not a path")
    return Path(os.path.expanduser(path))  # noqa: PTH111
