"""An embedding model in the layout of sentence-transformers, run on this machine's CPU."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from graph_crawler.domain.dto.page_vectors import Matrix
from graph_crawler.domain.errors import ConfigError, MissingExtra, describe
from graph_crawler.extensions.embedding.model_files import SAFETENSORS, find_weights, read_settings

try:
    import onnxruntime  # type: ignore[import-untyped]
    from tokenizers import Tokenizer

    from graph_crawler.extensions.embedding.encoder_graph import MAX_TOKENS, Weights
    from graph_crawler.extensions.embedding.encoders import Bert, ModernBert
except ImportError:
    raise MissingExtra("an embedding model", "search") from None

_POOLINGS: dict[str, Callable[[Matrix], Any]] = {
    "cls": lambda states: states[0],
    "mean": lambda states: states.mean(axis=0),
    "max": lambda states: states.max(axis=0),
    "lasttoken": lambda states: states[-1],
}


class LocalModel:
    """Each text runs alone, on the calling thread.

    On a CPU a passage is already enough work for one call. And 8-bit arithmetic is scaled to the whole input,
    so in a batch a page's vectors would depend on which pages happened to arrive with it.
    """

    def __init__(self, folder: Path, weights: str) -> None:
        config = read_settings(folder, "config.json")
        for module in read_settings(folder, "modules.json"):
            if (kind := module["type"].rpartition(".")[2]) not in ("Transformer", "Pooling", "Normalize"):
                raise ValueError(f"its {kind} module is not supported")
        self._pool = _POOLINGS[_pooling(read_settings(folder, "1_Pooling/config.json"))]
        prompts = read_settings(folder, "config_sentence_transformers.json").get("prompts") or {}
        self._query_prompt = prompts.get("query") or ""
        self._passage_prompt = prompts.get("document") or prompts.get("passage") or ""

        window = read_settings(folder, "sentence_bert_config.json").get("max_seq_length") or MAX_TOKENS
        self._window = min(window, config.get("max_position_embeddings", window), MAX_TOKENS)
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # which also leaves it no thread to lose in a fork
        options.log_severity_level = 4  # its errors are raised too
        self._inputs: Callable[[list[int]], dict[str, Any]] = self._exported_inputs
        graph: str | bytes = str(folder / weights)
        if weights == SAFETENSORS:
            encoder = (ModernBert if config["model_type"] == "modernbert" else Bert)(Weights(folder / weights), config)
            self._inputs, graph = encoder.inputs, encoder.graph()
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def embed_passages(self, texts: list[str]) -> list[Matrix]:
        return [self._embed(self._passage_prompt + text) for text in texts]

    def embed_queries(self, texts: list[str]) -> list[Matrix]:
        return [self._embed(self._query_prompt + text) for text in texts]

    def _embed(self, text: str) -> Matrix:
        """A text that is too long for the model's window is the average of its halves, so that none of it is lost."""
        tokens = self._tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=None).ids
        if len(tokens) > self._window and (half := len(text) // 2):
            half = max(text.rfind(" ", half // 2, half), 0) or half
            return (self._embed(text[:half]) + self._embed(text[half:])) / 2
        (states,) = self._session.run(None, self._inputs(tokens))[0]
        vector: Matrix = self._pool(states) if states.ndim == 2 else states
        return vector

    def _exported_inputs(self, tokens: list[int]) -> dict[str, Any]:
        ids = np.array([tokens], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()}


def load_model(model: str, *, is_trusted: bool) -> LocalModel:
    try:
        folder, weights = find_weights(model, is_trusted=is_trusted)
        return _load(folder, weights, (folder / weights).stat().st_mtime_ns)
    except ConfigError:
        raise
    except ImportError:
        raise MissingExtra("a model from the hub", "search") from None
    except Exception as error:  # of the hub, the network, the tokenizer or the runtime, which share no class
        raise ConfigError(f"the model {model!r} cannot be loaded: {describe(error)}") from error


@lru_cache(maxsize=2)
def _load(folder: Path, weights: str, _changed_at: int) -> LocalModel:
    """Loading takes far longer than a search does."""
    return LocalModel(folder, weights)


def _pooling(settings: dict[str, Any]) -> str:
    """Older files have a flag for each way, such as `pooling_mode_cls_token`, and newer ones its name."""
    flags = [name.removeprefix("pooling_mode_") for name, value in settings.items() if value is True]
    ways = [flag.removesuffix("_tokens").removesuffix("_token") for flag in flags if flag != "include_prompt"]
    way = settings.get("pooling_mode") or "+".join(ways) or "mean"
    if str(way) not in _POOLINGS:
        raise ValueError(f"its pooling, {way}, is not supported")
    return str(way)
