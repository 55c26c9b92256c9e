"""A live status line on stderr."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from graph_crawler.application.use_cases.crawling.tally import Progress

_BAR_WIDTH = 20
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 5.0  # where a line cannot be redrawn, as in a CI log


@contextmanager
def show_progress(read: Callable[[], Progress]) -> Iterator[None]:
    import shutil

    stream = sys.stderr
    redraws = stream.isatty() or "ipykernel" in sys.modules
    width = shutil.get_terminal_size().columns - 1

    async def draw() -> None:
        while True:
            await asyncio.sleep(_REDRAW_SECONDS if redraws else _LOG_SECONDS)
            line = describe(read())
            print(f"\r{line:{width}.{width}}" if redraws else line + "\n", end="", file=stream, flush=True)

    drawing = asyncio.create_task(draw())
    try:
        yield
    finally:
        drawing.cancel()
        if redraws:
            print(f"\r{'':{width}}\r", end="", file=stream, flush=True)
        elif read().pages > read().broken:  # after a failed start, the error stands alone
            print(describe(read()), file=stream, flush=True)


def describe(progress: Progress) -> str:
    pages, waiting, broken, seconds = progress
    filled = _BAR_WIDTH * pages // max(pages + waiting, 1)
    rate = pages / seconds if seconds else 0
    return f"[{'#' * filled:.<{_BAR_WIDTH}}] {pages:,} fetched, {waiting:,} waiting, {broken:,} broken, {rate:,.0f}/s"
