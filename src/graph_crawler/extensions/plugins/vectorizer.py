import asyncio
import multiprocessing
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path
from threading import Thread
from typing import Any

from graph_crawler.domain.cores import usable_cores
from graph_crawler.domain.dto.page_vectors import KEY, PageVectors, pack
from graph_crawler.domain.interfaces.plugin import BaseNodePlugin, NodePluginContext, NodePluginType
from graph_crawler.domain.value_objects import option_checks as check
from graph_crawler.domain.value_objects.page import decode_text, encode_text
from graph_crawler.domain.value_objects.settings import checked, plugin_settings
from graph_crawler.extensions.embedding import passages
from graph_crawler.extensions.embedding.batcher import Batcher
from graph_crawler.extensions.embedding.embedder import DEFAULT_MODEL, Embedder, EmbeddingFunction, check_model

_DEFAULTS = {"model": DEFAULT_MODEL, "max_passages": 64, "batch_size": 16, "threads": None}
_CHECKS = {
    "max_passages": check.optional(check.whole(1)),
    "batch_size": check.whole(1),
    "threads": check.optional(check.whole(1, 1024)),
}
_TITLE_CHARACTERS = 120


class RealTimeVectorizerPlugin(BaseNodePlugin):
    """Embeds each page's passages into `user_data["vectors"]`, for `search`."""

    name = "vectors"
    plugin_type = NodePluginType.ON_AFTER_SCAN

    def __init__(self, config: Mapping[str, Any] | None = None, **more: Any) -> None:
        chosen = checked(_DEFAULTS | plugin_settings(self.name, _DEFAULTS, config, more), _CHECKS)
        self.model = check_model(chosen.pop("model"))
        self._model_version = _version(self.model)  # so that `since` keeps no vectors of a model that was replaced
        super().__init__(chosen)

    async def setup(self) -> None:
        self._running = await self._start()

    def teardown(self) -> None:
        """The plugin is only its settings again, which can be digested and sent to other processes."""
        if running := vars(self).pop("_running", None):
            running[1].close()

    async def execute(self, context: NodePluginContext) -> NodePluginContext:
        if running := vars(self).get("_running"):
            return await self._embed(context, *running)
        embedder, batcher = await self._start()  # `node.process_html` sets up no plugin
        with closing(batcher):
            return await self._embed(context, embedder, batcher)

    async def _start(self) -> tuple[Embedder, Batcher]:
        embedder = await _load(self.model)
        # A function may not be safe on two threads, and scanning processes already fill the cores.
        is_alone = callable(self.model) or multiprocessing.parent_process()
        threads = self.config["threads"] or (1 if is_alone else usable_cores())
        return embedder, Batcher(embedder.passages, self.config["batch_size"], threads)

    async def _embed(self, context: NodePluginContext, embedder: Embedder, batcher: Batcher) -> NodePluginContext:
        context.user_data.pop(KEY, None)
        text = encode_text(context.text or context.document.text())
        title = str(context.metadata.get("title") or "")[:_TITLE_CHARACTERS]
        if spans := passages.split(text, self.config["max_passages"]) or [(0, 0)] * bool(title):
            # The title tells the model what a passage from the middle of the page is about.
            vectors = await batcher.embed([f"{title}\n{decode_text(text[start:end])}".strip() for start, end in spans])
            found = PageVectors(embedder.name, embedder.signature, embedder.dimensions, spans, pack(vectors))
            found.write(context.user_data)
        return context


async def _load(model: str | EmbeddingFunction) -> Embedder:
    """On a daemon thread: Python waits for any other at exit, so Ctrl-C would wait for a whole download."""
    loaded = Future[Embedder]()
    loaded.set_running_or_notify_cancel()

    def load() -> None:
        try:
            loaded.set_result(Embedder(model))
        except BaseException as error:
            loaded.set_exception(error)

    Thread(target=load, daemon=True).start()
    return await asyncio.wrap_future(loaded)


def _version(model: object) -> float | None:
    if not isinstance(model, str) or not Path(model).is_absolute():
        return None
    files = (file for pattern in ("*", "onnx/*") for file in Path(model).glob(pattern) if file.is_file())
    return max((file.stat().st_mtime for file in files), default=None)
