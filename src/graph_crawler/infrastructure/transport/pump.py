import asyncio
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pycurl

_LONGEST_WAIT = 0.02  # libcurl does not list sockets numbered past select()'s limit


class Pump:
    """Runs libcurl transfers under any asyncio loop.

    While answers keep coming, one call a turn advances them all, at half the cost of watching each socket.
    When none is ready, a thread waits on the sockets. libcurl itself is only ever called from the loop.
    """

    def __init__(self, max_connections: int) -> None:
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, max_connections)
        self._running: dict[pycurl.Curl, asyncio.Future[None]] = {}
        self._task: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "graph-crawler-sockets")
        self._bell, self._bell_pull = socket.socketpair()
        self._is_waiting = False

    async def perform(self, curl: pycurl.Curl) -> None:
        """Raises pycurl.error if the transfer fails."""
        self._multi.add_handle(curl)
        done = self._running[curl] = asyncio.get_running_loop().create_future()
        if self._task is None:
            self._task = asyncio.create_task(self._run())
        elif self._is_waiting:
            self._interrupt_wait()
        try:
            await done
        finally:
            if self._running.pop(curl, None):  # it was cancelled
                self._multi.remove_handle(curl)

    async def close(self) -> None:
        while self._running:
            curl, done = self._running.popitem()
            self._multi.remove_handle(curl)
            done.cancel()
        self._interrupt_wait()
        if self._task:
            await asyncio.wait([self._task])
        self._thread.shutdown()
        for resource in (self._multi, self._bell, self._bell_pull):
            resource.close()

    async def _run(self) -> None:
        try:
            was_idle = False
            while self._running:
                is_idle = not self._advance()
                await (self._wait() if is_idle and was_idle else asyncio.sleep(0))
                was_idle = is_idle
        except pycurl.error as error:
            for curl in list(self._running):
                self._finish(curl, error)
        finally:
            self._task = None

    def _advance(self) -> bool:
        """Tells whether any transfer ended."""
        self._multi.perform()
        _, succeeded, failed = self._multi.info_read()
        for curl in succeeded:
            self._finish(curl, None)
        for curl, code, message in failed:
            self._finish(curl, pycurl.error(code, message))
        return bool(succeeded or failed)

    def _finish(self, curl: pycurl.Curl, error: Exception | None) -> None:
        self._multi.remove_handle(curl)
        done = self._running.pop(curl)
        if not done.done():
            done.set_exception(error) if error else done.set_result(None)

    async def _wait(self) -> None:
        milliseconds = self._multi.timeout()
        if milliseconds == 0:
            return await asyncio.sleep(0)
        seconds = _LONGEST_WAIT if milliseconds < 0 else min(milliseconds / 1000, _LONGEST_WAIT)
        self._is_waiting = True
        try:
            reading, writing, _ = self._multi.fdset()
            await asyncio.wrap_future(self._thread.submit(self._select, reading, writing, seconds))
        finally:
            self._is_waiting = False

    def _select(self, reading: list[int], writing: list[int], seconds: float) -> None:
        with suppress(OSError):  # a cancelled transfer's socket was closed meanwhile
            if hasattr(select, "poll"):
                poller = select.poll()
                for descriptor in {*reading, *writing, self._bell.fileno()}:
                    poller.register(descriptor, select.POLLIN | (select.POLLOUT if descriptor in writing else 0))
                ready = [descriptor for descriptor, _ in poller.poll(seconds * 1000)]
            else:
                ready = select.select([*reading, self._bell.fileno()], writing, writing, seconds)[0]
            if self._bell.fileno() in ready:
                self._bell.recv(1024)

    def _interrupt_wait(self) -> None:
        if self._is_waiting:
            self._is_waiting = False
            self._bell_pull.send(b"\0")
