import os
import threading
import weakref
from typing import IO

from graph_crawler.domain.errors import StorageError
from graph_crawler.domain.interfaces.shelf import Ticket

MEMORY_BYTES = 64 * 1024 * 1024
_SIZE_BITS = 32


class SpillingShelf:
    """Keeps the first MEMORY_BYTES in memory, and the rest in a temporary file that has no name."""

    def __init__(self) -> None:
        self._room = MEMORY_BYTES
        self._file: IO[bytes] | None = None
        self._end = self._flushed = 0
        self._lock = threading.Lock()

    def put(self, data: bytes) -> Ticket:
        if self._room > 0:
            self._room -= len(data) + 64  # an object's own size counts too
            return data
        with self._lock:
            try:
                (self._file or self._open()).write(data)
            except OSError as error:
                raise _no_room(error) from error
            self._end += len(data)
            return (self._end - len(data)) << _SIZE_BITS | len(data)

    def get(self, ticket: Ticket) -> bytes:
        if isinstance(ticket, bytes):
            return ticket
        assert self._file is not None
        offset, size = divmod(ticket, 1 << _SIZE_BITS)
        with self._lock:
            if offset + size > self._flushed:
                try:
                    self._file.flush()
                except OSError as error:
                    raise _no_room(error) from error
                self._flushed = self._end
            if hasattr(os, "pread"):  # it leaves the position alone, which forked processes share
                return os.pread(self._file.fileno(), size, offset)
            self._file.seek(offset)
            data = self._file.read(size)
            self._file.seek(self._end)
            return data

    def _open(self) -> IO[bytes]:
        import tempfile

        self._file = tempfile.TemporaryFile(buffering=256 * 1024)  # noqa: SIM115  (it lives as long as the shelf)
        weakref.finalize(self, self._file.close)
        return self._file


def _no_room(error: OSError) -> StorageError:
    return StorageError(f"could not keep page text in a temporary file: {error.strerror}; set TMPDIR to a larger disk")
