import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from graph_crawler.domain.errors import StorageError
from graph_crawler.domain.paths import typed_path
from graph_crawler.domain.value_objects.settings import REQUIRED, settings
from graph_crawler.infrastructure.persistence.durable import DurableStorage
from graph_crawler.infrastructure.persistence.file_lock import lock_exclusively

_held_locks: set[int] = set()


def _let_go_of_locks() -> None:
    """A forked child would keep its parent's locks for a moment after the parent is killed."""
    while _held_locks:
        os.close(_held_locks.pop())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_let_go_of_locks)


class FileStorage(DurableStorage):
    """A crawl in one file. While it is written, FILE.lock stands beside it."""

    def __init__(self, config: Mapping[str, Any] | str | os.PathLike[str] | None = None, **more: Any) -> None:
        given = config if config is None or isinstance(config, Mapping) else {"path": config}
        path = typed_path(settings("storage", {"path": REQUIRED}, given, more)["path"])
        self.label = str(path)
        self.path = path.resolve()  # so that two names for one file take one lock
        self._lock_file: int | None = None

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)

    def _exists(self) -> bool:
        if self.path.exists() and not self.path.is_file():
            raise StorageError(f"{self.label} is not a file: name a file such as site.db")
        return self.path.exists() and self.path.stat().st_size > 0

    def _try_lock(self) -> bool:
        self._exists()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        path = self._beside(".lock")
        while self._lock_file is None:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
            is_held = lock_exclusively(descriptor)
            with suppress(FileNotFoundError):  # the last holder may have removed it under us
                if is_held and os.path.samestat(os.fstat(descriptor), path.stat()):
                    self._lock_file = descriptor
                    _held_locks.add(descriptor)
                    break
            os.close(descriptor)
            if not is_held:
                return False
        return True

    def _release(self) -> None:
        if self._lock_file is not None:
            with suppress(OSError):
                self._beside(".lock").unlink()
            _held_locks.discard(self._lock_file)
            os.close(self._lock_file)
            self._lock_file = None

    @contextmanager
    def _replacement(self) -> Iterator[Path]:
        """A new file that takes the old one's place and permissions if the block succeeds."""
        draft = self._beside(".tmp")
        draft.unlink(missing_ok=True)
        try:
            draft.touch(self.path.stat().st_mode if self.path.exists() else 0o666)
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)
