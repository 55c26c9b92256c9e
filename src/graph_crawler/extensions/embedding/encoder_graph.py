"""Builds an ONNX graph with 8-bit weights from a safetensors file, so that a model needs no torch and no export."""

import json
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import onnx
from numpy.typing import NDArray

from graph_crawler.domain.dto.page_vectors import Matrix

MAX_TOKENS = 512
_TYPES = {"F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}
_PEAK = 63  # of a weight: with all 8 bits, sums overflow on x86 processors that lack VNNI


class Weights:
    """A mapped file. The safetensors library would copy the table of words, which is most of it, into each process."""

    def __init__(self, file: Path) -> None:
        data = np.memmap(file, np.uint8, "r")
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        self._tensors: dict[str, NDArray[Any]] = {}
        for name, about in json.loads(data[8:start].tobytes()).items():
            if kind := _TYPES.get(about.get("dtype")):
                values = data[start:][slice(*about["data_offsets"])].view(kind).reshape(about["shape"])
                self._tensors[name.removeprefix("bert.").removeprefix("roberta.").removeprefix("model.")] = values

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def read(self, name: str, rows: slice | list[int] = slice(None)) -> Matrix:
        return np.array(self._tensors[name][rows], np.float32)


class EncoderGraph:
    """Each method adds a step, and returns the name of its result."""

    def __init__(self, weights: Weights, epsilon: float) -> None:
        self._weights = weights
        self._epsilon = epsilon
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def step(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """An operator that is not ONNX's is ONNX Runtime's, as in `com.microsoft.Gelu`."""
        domain, _, operator = operator.rpartition(".")
        output = f"step{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def constant(self, values: NDArray[Any]) -> str:
        self._constants.append(onnx.numpy_helper.from_array(values, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)

    def linear(self, state: str, name: str, part: int = 0, of: int = 1) -> str:
        """A layer, or one of the equal parts of its outputs."""
        weights = np.split(self._weights.read(f"{name}.weight"), of)[part]
        scales = np.maximum(np.abs(weights).max(axis=1), 1e-12) / _PEAK
        constants = [np.rint(weights.T / scales).astype(np.int8), scales, np.zeros(len(scales), np.int8)]
        if f"{name}.bias" in self._weights:
            constants.append(np.split(self._weights.read(f"{name}.bias"), of)[part])
        return self.step("com.microsoft.DynamicQuantizeMatMul", state, *map(self.constant, constants))

    def exact_linear(self, state: str, name: str) -> str:
        """In 32 bits, for inputs with outliers, beside which 8 bits would round the rest to nothing."""
        result = self.step("MatMul", state, self.constant(self._weights.read(f"{name}.weight").T))
        has_bias = f"{name}.bias" in self._weights
        return self.step("Add", result, self.constant(self._weights.read(f"{name}.bias"))) if has_bias else result

    def norm(self, state: str, name: str) -> str:
        names = [each for each in (f"{name}.weight", f"{name}.bias") if each in self._weights]
        constants = map(self.constant, map(self._weights.read, names))
        return self.step("LayerNormalization", state, *constants, epsilon=self._epsilon)

    def finish(self, inputs: list[str], output: str) -> bytes:
        *given, result = (
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in (*inputs, output)
        )
        graph = onnx.helper.make_graph(self._nodes, "encoder", given, [result], self._constants)
        versions = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)]
        return bytes(onnx.helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())
