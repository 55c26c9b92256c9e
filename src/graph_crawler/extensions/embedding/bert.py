"""Runs a BERT or RoBERTa from its safetensors on ONNX Runtime, in 8 bits. It needs no torch and no export."""

import json
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import onnx
from numpy.typing import NDArray

from graph_crawler.domain.dto.page_vectors import Matrix

_TYPES = {"F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}
_PEAK = 63  # of a weight: with all 8 bits, sums overflow on x86 processors that lack VNNI


class Bert:
    """The encoder is an ONNX graph. The table of words, which is most of the file, stays on disk."""

    def __init__(self, file: Path, config: dict[str, Any]) -> None:
        self._config = config
        self._weights = _map_tensors(file)
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self._positions = self._floats("embeddings.position_embeddings.weight")[first:]
        self._positions += self._floats("embeddings.token_type_embeddings.weight")[0]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def inputs(self, tokens: list[int]) -> dict[str, Matrix]:
        words = self._weights["embeddings.word_embeddings.weight"][tokens].astype(np.float32)
        return {"words": words[None], "positions": self._positions[None, : len(tokens)]}

    def graph(self) -> bytes:
        state = self._add_and_norm("words", "positions", "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{number}")
        shape: list[int | str] = [1, "tokens", self._config["hidden_size"]]
        *inputs, output = (
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
            for name in ("words", "positions", state)
        )
        graph = onnx.helper.make_graph(self._nodes, "encoder", inputs, [output], self._constants)
        self._nodes, self._constants = [], []
        versions = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)]
        return bytes(onnx.helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _layer(self, state: str, name: str) -> str:
        parts = [self._linear(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._node("MultiHeadAttention", *parts, num_heads=self._config["num_attention_heads"])
        attended = self._linear(attended, f"{name}.attention.output.dense")
        state = self._add_and_norm(attended, state, f"{name}.attention.output")
        widened = self._node("Gelu", self._linear(state, f"{name}.intermediate.dense"))
        return self._add_and_norm(self._linear(widened, f"{name}.output.dense"), state, f"{name}.output")

    def _linear(self, state: str, name: str) -> str:
        weights = self._floats(f"{name}.weight").T
        scales = np.maximum(np.abs(weights).max(axis=0), 1e-12) / _PEAK
        rounded = np.rint(weights / scales).astype(np.int8)
        constants = rounded, scales, np.zeros(len(scales), np.int8), self._floats(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", state, *map(self._constant, constants))

    def _add_and_norm(self, state: str, skipped: str, name: str) -> str:
        scale, bias = (self._constant(self._floats(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        epsilon = self._config.get("layer_norm_eps", 1e-12)
        return self._node("SkipLayerNormalization", state, skipped, scale, bias, epsilon=epsilon)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, inputs, [output], domain="com.microsoft", **attributes))
        return output

    def _constant(self, values: NDArray[Any]) -> str:
        self._constants.append(onnx.numpy_helper.from_array(values, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)

    def _floats(self, name: str) -> Matrix:
        return np.array(self._weights[name], np.float32)


def _map_tensors(file: Path) -> dict[str, NDArray[Any]]:
    """The safetensors library would copy them, and so cost each process the whole file's size in memory."""
    data = np.memmap(file, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    tensors: dict[str, NDArray[Any]] = {}
    for name, about in json.loads(data[8:start].tobytes()).items():
        if kind := _TYPES.get(about.get("dtype")):
            values = data[start:][slice(*about["data_offsets"])].view(kind).reshape(about["shape"])
            tensors[name.removeprefix("bert.").removeprefix("roberta.")] = values
    return tensors
