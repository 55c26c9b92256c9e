import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from graph_crawler.domain.dto.page_vectors import Matrix

_Order = tuple[str, Future[Matrix]]


class Batcher:
    """Embeds on threads. A free thread takes the texts that are there, of any pages, and never waits for more."""

    def __init__(self, embed: Callable[[list[str]], Matrix], batch_size: int, threads: int) -> None:
        self._embed = embed
        self._batch_size = batch_size
        self._waiting: deque[_Order] = deque()
        self._pool = ThreadPoolExecutor(threads, "graph-crawler-embedding")

    async def embed(self, texts: list[str]) -> Matrix:
        orders = [(text, Future[Matrix]()) for text in texts]
        self._waiting.extend(orders)
        for _ in range(0, len(orders), self._batch_size):
            self._pool.submit(self._take_batch)
        return np.stack(await asyncio.gather(*(asyncio.wrap_future(answer) for _, answer in orders)))

    def close(self) -> None:
        self._pool.shutdown(wait=False)

    def _take_batch(self) -> None:
        batch: list[_Order] = []
        with suppress(IndexError):
            while len(batch) < self._batch_size:
                order = self._waiting.popleft()
                if order[1].set_running_or_notify_cancel():
                    batch.append(order)
        if batch:
            self._answer(batch)

    def _answer(self, batch: list[_Order]) -> None:
        try:
            vectors = self._embed([text for text, _ in batch])
        except BaseException as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            else:  # so that one text that the model refuses fails only its own page
                for order in batch:
                    self._answer([order])
        else:
            for (_, answer), vector in zip(batch, vectors, strict=True):
                answer.set_result(vector)
