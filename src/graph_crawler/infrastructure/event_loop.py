"""Running coroutines for synchronous callers, wherever they call from."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


def new_event_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


class SyncRunner:
    """One event loop across calls. Ctrl-C cancels the coroutine, which may still choose to return."""

    def __init__(self) -> None:
        self._runner = asyncio.Runner(loop_factory=new_event_loop)

    def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        tasks: list[asyncio.Task[Any]] = []

        async def watched() -> T:
            tasks.extend(filter(None, [asyncio.current_task()]))
            return await coroutine

        def cancel() -> None:
            for task in tasks:
                with suppress(RuntimeError):
                    task.get_loop().call_soon_threadsafe(task.cancel)

        return _outside_any_loop(lambda: self._runner.run(watched()), cancel)

    def close(self) -> None:
        _outside_any_loop(self._runner.close, lambda: None)


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    runner = SyncRunner()
    try:
        return runner.run(coroutine)
    finally:
        runner.close()


def _outside_any_loop(work: Callable[[], T], interrupt: Callable[[], None]) -> T:
    """A thread can run one loop at a time, so under a running one (as in Jupyter) `work` gets its own."""
    if not _is_in_a_loop():
        return work()
    with ThreadPoolExecutor(1, "graph-crawler") as thread:
        result = thread.submit(work)
        try:
            return result.result()
        except KeyboardInterrupt:
            interrupt()
            return result.result()


def _is_in_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
