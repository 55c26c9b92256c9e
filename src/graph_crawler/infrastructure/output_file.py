import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graph_crawler.domain.errors import StorageError
from graph_crawler.domain.paths import typed_path


@contextmanager
def replacing(path: str | os.PathLike[str], overwrite: bool) -> Iterator[Path]:
    """A path to write a file or folder at. If the block succeeds, that and any files beside it move into place."""
    final = typed_path(path).resolve()
    if final.exists() and not (final.is_file() or final.is_dir()):  # such as /dev/null, which must stay
        raise StorageError(f"{path} is not a file: name one")
    _require_room(final, overwrite)
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".graph-crawler-", dir=final.parent) as scratch:
            yield Path(scratch, final.name)
            drafts = sorted(Path(scratch).iterdir(), key=lambda draft: draft.name == final.name)
            for draft in drafts:
                _require_room(final.with_name(draft.name), overwrite)
            for draft in drafts:
                _move(draft, final.with_name(draft.name))
    except OSError as error:
        raise StorageError(f"could not write {path}: {error.strerror or error}") from error


def _require_room(path: Path, overwrite: bool) -> None:
    if not overwrite and path.exists() and (path.is_file() or any(path.iterdir())):
        raise StorageError(f"{path} exists already: overwrite it, or choose another name")


def _move(draft: Path, final: Path) -> None:
    """A folder is merged into one that exists, since that may hold files that are not ours."""
    if draft.is_dir() and final.is_dir():
        shutil.copytree(draft, final, copy_function=os.replace, dirs_exist_ok=True)
    else:
        draft.replace(final)
