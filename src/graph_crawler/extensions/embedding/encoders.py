"""The two architectures that nearly all small embedding models have. Each takes one text's tokens."""

from typing import Any

import numpy as np

from graph_crawler.domain.dto.page_vectors import Matrix
from graph_crawler.extensions.embedding.encoder_graph import MAX_TOKENS, EncoderGraph, Weights

_ATTENTION = "com.microsoft.MultiHeadAttention"


class Bert:
    """RoBERTa and XLM-RoBERTa differ only in where their positions start."""

    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        self._weights, self._config = weights, config
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self._positions = weights.read("embeddings.position_embeddings.weight")[first:]
        self._positions += weights.read("embeddings.token_type_embeddings.weight")[0]

    def inputs(self, tokens: list[int]) -> dict[str, Matrix]:
        words = self._weights.read("embeddings.word_embeddings.weight", tokens) + self._positions[: len(tokens)]
        return {"words": words[None]}

    def graph(self) -> bytes:
        graph = EncoderGraph(self._weights, self._config.get("layer_norm_eps", 1e-12))
        state = graph.norm("words", "embeddings.LayerNorm")

        def add_and_norm(result: str, name: str) -> str:
            return graph.norm(graph.step("Add", graph.linear(result, f"{name}.dense"), state), f"{name}.LayerNorm")

        for number in range(self._config["num_hidden_layers"]):
            name = f"encoder.layer.{number}"
            parts = [graph.linear(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
            attended = graph.step(_ATTENTION, *parts, num_heads=self._config["num_attention_heads"])
            state = add_and_norm(attended, f"{name}.attention.output")
            widened = graph.step("com.microsoft.Gelu", graph.linear(state, f"{name}.intermediate.dense"))
            state = add_and_norm(widened, f"{name}.output")
        return graph.finish(["words"], state)


class ModernBert:
    """Positions are rotations, and most layers attend only to nearby tokens."""

    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        self._weights, self._config = weights, config
        distances = np.abs(np.subtract.outer(range(MAX_TOKENS), range(MAX_TOKENS)))
        self._nearby = np.where(distances <= config["local_attention"] // 2, 0, -1e9).astype(np.float32)

    def inputs(self, tokens: list[int]) -> dict[str, Matrix]:
        words = self._weights.read("embeddings.tok_embeddings.weight", tokens)
        return {"words": words[None], "nearby": self._nearby[None, None, : len(tokens), : len(tokens)]}

    def graph(self) -> bytes:
        config = self._config
        graph = EncoderGraph(self._weights, config["norm_eps"])
        rotations = {reach: self._rotation(graph, config[f"{reach}_rope_theta"]) for reach in ("global", "local")}
        state = graph.norm("words", "embeddings.norm")
        for number in range(config["num_hidden_layers"]):
            name = f"layers.{number}"
            reach = "local" if number % config["global_attn_every_n_layers"] else "global"
            normed = graph.norm(state, f"{name}.attn_norm") if number else state
            query, key, value = (graph.linear(normed, f"{name}.attn.Wqkv", part, of=3) for part in range(3))
            turned = [graph.step("com.microsoft.RotaryEmbedding", each, *rotations[reach]) for each in (query, key)]
            mask = ("", "", "nearby") if reach == "local" else ()
            attended = graph.step(_ATTENTION, *turned, value, *mask, num_heads=config["num_attention_heads"])
            state = graph.step("Add", state, graph.linear(attended, f"{name}.attn.Wo"))
            state = graph.step("Add", state, self._feed_forward(graph, graph.norm(state, f"{name}.mlp_norm"), name))
        return graph.finish(["words", "nearby"], graph.norm(state, "final_norm"))

    def _feed_forward(self, graph: EncoderGraph, state: str, name: str) -> str:
        widened, gate = (graph.linear(state, f"{name}.mlp.Wi", part, of=2) for part in range(2))
        if self._config["hidden_activation"] == "silu":
            widened = graph.step("com.microsoft.QuickGelu", widened, alpha=1.0)
        else:
            widened = graph.step("com.microsoft.Gelu", widened)
        return graph.exact_linear(graph.step("Mul", widened, gate), f"{name}.mlp.Wo")

    def _rotation(self, graph: EncoderGraph, base: float) -> list[str]:
        """The first position, and the cosines and sines by position."""
        size = self._config["hidden_size"] // self._config["num_attention_heads"]
        angles = np.outer(range(MAX_TOKENS), base ** (-np.arange(0, size, 2) / size))
        tables = [graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]
        return [graph.constant(np.zeros(1, np.int64)), *tables]
