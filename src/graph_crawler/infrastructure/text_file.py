import os

from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.paths import typed_path


def read_text(path: str | os.PathLike[str]) -> str:
    try:
        return typed_path(path).read_text("utf-8-sig")
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text: save it with that encoding") from None
