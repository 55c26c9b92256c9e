import os
import secrets
from pathlib import Path

import msgspec

from graph_crawler.domain.dto.service_dto import CrawlStatus
from graph_crawler.domain.errors import StorageError
from graph_crawler.infrastructure.output_file import replacing
from graph_crawler.infrastructure.persistence.file_lock import lock_exclusively
from graph_crawler.infrastructure.text_file import read_text

_SUFFIX = ".status.json"


class DataFolder:
    """A service's own files: its token, and a status for each crawl. One server holds it, until that process ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.mkdir(0o700, parents=True, exist_ok=True)
            is_ours = lock_exclusively(os.open(path / "server.lock", os.O_RDWR | os.O_CREAT, 0o600))
        except OSError as error:
            raise StorageError(f"cannot use the data folder {path}: {error.strerror}") from error
        if not is_ours:
            raise StorageError(f"another server is using {path}: stop it, or choose another data folder")

    def token(self) -> str:
        """Made at the first start."""
        file = self.path / "token"
        if not file.exists() or not read_text(file).strip():
            with replacing(file, overwrite=True) as draft:
                draft.touch(0o600)
                draft.write_text(secrets.token_urlsafe(24) + "\n")
        return read_text(file).strip()

    def read_all(self) -> list[CrawlStatus]:
        """The oldest first."""
        return sorted(map(_read, self.path.glob(f"*{_SUFFIX}")), key=lambda status: status.created_at)

    def write(self, status: CrawlStatus) -> None:
        with replacing(self.path / f"{status.id}{_SUFFIX}", overwrite=True) as draft, draft.open("wb") as file:
            file.write(msgspec.json.encode(status))
            file.flush()
            os.fsync(file.fileno())

    def delete(self, crawl_id: str) -> None:
        (self.path / f"{crawl_id}{_SUFFIX}").unlink(missing_ok=True)


def _read(file: Path) -> CrawlStatus:
    try:
        return msgspec.json.decode(read_text(file), type=CrawlStatus)
    except msgspec.DecodeError as error:
        raise StorageError(f"{file} is damaged ({error}): move it away") from error
