"""A process that answers requests in order, and cannot outlive its parent."""

import asyncio
import gc
import io
import multiprocessing
import os
import pickle
import signal
import socket
import sys
import threading
import warnings
from array import array
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from graph_crawler.infrastructure.event_loop import run_sync

_HEAD = 8  # bytes that give a message's length
_BUFFER = 4 * 1024 * 1024
_PR_SET_PDEATHSIG = 1


class Service(Protocol):
    async def answer(self, request: list[bytes]) -> bytes: ...

    async def close(self) -> None: ...


class ChildLost(Exception):
    """It died, or was killed for not answering."""


class ChildProcess:
    """`make_service` runs in the child. Several requests may be under way, so that it never sits idle."""

    def __init__(self, make_service: Callable[[], Service], start_method: str) -> None:
        self._socket, theirs = socket.socketpair()
        for end in (self._socket, theirs):
            with suppress(OSError):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER)
        context: Any = multiprocessing.get_context(start_method)
        self._process = context.Process(target=_child_main, args=(theirs, make_service), name="graph-crawler-scanner")
        with theirs, warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)  # the child shares no lock with our threads
            self._process.start()
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._turn = asyncio.Lock()
        self.is_lost = False

    async def connect(self) -> None:
        self._streams = await asyncio.open_connection(sock=self._socket, limit=_BUFFER)

    async def ask(self, request: list[bytes], timeout: float | None) -> bytes:
        """The parts of a request are sent without being copied. The time counts from when the child is free."""
        assert self._streams is not None
        reader, writer = self._streams
        if self.is_lost or writer.is_closing():
            self.kill()
            raise ChildLost(self._ending())
        writer.writelines([array("Q", [len(request), *map(len, request)]).tobytes(), *filter(None, request)])
        async with self._turn:
            try:
                async with asyncio.timeout(timeout):
                    return await reader.readexactly(int.from_bytes(await reader.readexactly(_HEAD)))
            except TimeoutError:
                self.kill()
                raise ChildLost(f"it took more than {timeout:g} s") from None
            except (EOFError, OSError):
                self.kill()
                raise ChildLost(self._ending()) from None
            except asyncio.CancelledError:
                self.is_lost = True  # its answer would go to the wrong request
                raise

    @property
    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def kill(self) -> None:
        self.is_lost = True
        self._process.kill()
        self._process.join()
        if self._streams:
            self._streams[1].close()
        else:
            self._socket.close()

    async def close(self, patience: float) -> None:
        """Let it finish and tidy up, but not for longer than `patience`."""
        try:
            if self._streams and not self._streams[1].is_closing():
                reader, writer = self._streams
                writer.write(bytes(_HEAD))
                with suppress(TimeoutError, OSError):
                    async with asyncio.timeout(1.0 if self.is_lost else patience):
                        await reader.read()
                        await asyncio.to_thread(self._process.join, 1.0)
        finally:
            self.kill()

    def _ending(self) -> str:
        code = self._process.exitcode or 0
        return f"it died of {signal.Signals(-code).name}" if code < 0 else f"it exited with code {code}"


def dumps(value: object, *, by_value: bool = False) -> bytes:
    """Pickle. cloudpickle can also send lambdas, and classes that the other process cannot import."""
    if not by_value:
        with suppress(Exception):
            return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    import cloudpickle

    try:
        data: bytes = cloudpickle.dumps(value)
    except Exception:  # it would have copied some global that cannot be
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return data


def _child_main(connection: socket.socket, make_service: Callable[[], Service]) -> None:
    for sent_to_all in (signal.SIGINT, signal.SIGTERM):  # they are the parent's to handle
        signal.signal(sent_to_all, signal.SIG_IGN)
    _die_with_parent()
    gc.freeze()  # collecting what a fork inherited would copy its memory pages
    connection.setblocking(True)
    with connection, connection.makefile("rb") as requests, suppress(ConnectionError):
        run_sync(_serve(connection, requests, make_service()))


async def _serve(connection: socket.socket, requests: io.BufferedIOBase, service: Service) -> None:
    try:
        while parts := int.from_bytes(requests.read(_HEAD), sys.byteorder):
            answer = await service.answer(list(map(requests.read, array("Q", requests.read(_HEAD * parts)))))
            connection.sendall(len(answer).to_bytes(_HEAD) + answer)
    finally:
        await service.close()


def _die_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":  # this works even while the child is stuck in C code
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
