"""A model as the plugin and `search` use it, whether it comes from the hub, a folder or a function."""

import os
from collections.abc import Callable
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

import numpy as np

from graph_crawler.domain.dto.page_vectors import Matrix, pack, unit, unpack
from graph_crawler.domain.errors import ConfigError, describe

DEFAULT_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"

EmbeddingFunction = Callable[[list[str]], Any]
Model = str | os.PathLike[str] | EmbeddingFunction

# A model is known by what it makes of this text. A name would not do: folders move, repositories are updated,
# and most functions are called <lambda>. Saved crawls depend on all three values.
_PROBE = "The quick brown fox jumps over 13 lazy dogs, and this page says how to find it."
_SIGNATURE_SIZE = 48
_SAME_MODEL = 0.95  # processors and services round differently, so signatures are compared by their cosine


def check_model(model: object) -> str | EmbeddingFunction:
    """A function, a hub name, or a folder's absolute path, which still holds when the crawl is read elsewhere."""
    if isinstance(model, str | os.PathLike) and (name := os.fspath(model).strip()):
        folder = os.path.expanduser(name)  # noqa: PTH111  (pathlib raises for an unknown user)
        is_path = not isinstance(model, str) or name[0] in "~." or os.path.exists(folder)  # noqa: PTH110
        return str(Path(folder).resolve()) if is_path else name
    if not callable(model) or isinstance(model, type):
        raise ConfigError(f"model must be a hub name, a folder, or a function from texts to vectors, not {model!r}")
    if iscoroutinefunction(model):
        raise ConfigError("model must be a plain function, not an async one: it is run on a thread")
    return model


class Embedder:
    """Raises ConfigError unless the model loads and answers. `is_trusted` is False for one that only a file names."""

    def __init__(self, model: str | EmbeddingFunction, *, is_trusted: bool = True) -> None:
        self.name = model if isinstance(model, str) else None
        self._embed_passages: EmbeddingFunction
        self._embed_queries: EmbeddingFunction
        if isinstance(model, str):
            from graph_crawler.extensions.embedding.local_model import load_model

            local = load_model(model, is_trusted=is_trusted)
            self._embed_passages, self._embed_queries = local.embed_passages, local.embed_queries
        else:
            self._embed_passages = self._embed_queries = model
        self.dimensions = 0
        probe = self._checked(self._embed_passages, [_PROBE])[0]
        self.dimensions = len(probe)
        self.signature = pack(np.pad(probe, (0, -len(probe) % _SIGNATURE_SIZE)).reshape(-1, _SIGNATURE_SIZE).sum(0))

    def passages(self, texts: list[str]) -> Matrix:
        return self._checked(self._embed_passages, texts)

    def query(self, text: str) -> Matrix:
        return unit(self._checked(self._embed_queries, [text])[0])

    def made(self, signature: str, dimensions: int) -> bool:
        """Whether vectors with these marks are this model's."""
        try:
            (theirs,), (ours,) = (unpack(each, _SIGNATURE_SIZE) for each in (signature, self.signature))
        except ValueError:
            return False
        return dimensions == self.dimensions and (signature == self.signature or float(theirs @ ours) > _SAME_MODEL)

    def _checked(self, embed: EmbeddingFunction, texts: list[str]) -> Matrix:
        try:
            # No tokenizer or service takes half of a surrogate pair.
            answer = embed([text.encode(errors="replace").decode() for text in texts])
            vectors = np.array(list(answer), np.float32)
        except Exception as error:
            raise ConfigError(f"the model gave no vectors: {describe(error)}") from error
        if vectors.ndim != 2 or not vectors.size or vectors.shape != (len(texts), self.dimensions or vectors.shape[1]):
            raise ConfigError(
                f"the model must give a vector for each text, all of one size: for {len(texts)} it gave {vectors.shape}"
            )
        if not np.isfinite(vectors).all():
            raise ConfigError("the model gave a vector that holds NaN or infinity")
        return vectors
