"""Finds a model's files, in a folder or on the Hugging Face hub."""

import json
from pathlib import Path
from typing import Any

from graph_crawler.domain.errors import ConfigError

SAFETENSORS = "model.safetensors"
_ONNX = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # the fastest first
_SETTINGS = (
    "config.json",
    "modules.json",
    "1_Pooling/config.json",
    "config_sentence_transformers.json",
    "sentence_bert_config.json",
    "tokenizer.json",
)


def find_weights(model: str, *, is_trusted: bool) -> tuple[Path, str]:
    """The model's folder, and the file in it to run. What was downloaded once needs no network."""
    if (folder := Path(model)).is_absolute():
        if not folder.is_dir():
            raise ConfigError(f"the model {model!r} is not a folder")
    else:
        folder = _cached(model) or _download(model, is_trusted)
    if not (folder / "tokenizer.json").is_file() or not (weights := _choose(folder, _held(folder))):
        raise _unsupported(model)
    return folder, weights


def read_settings(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}


def _held(folder: Path) -> list[str]:
    return [name for name in (SAFETENSORS, *_ONNX) if (folder / name).is_file()]


def _choose(folder: Path, files: list[str]) -> str | None:
    if SAFETENSORS in files and _has_encoder(read_settings(folder, "config.json")):
        return SAFETENSORS
    return next((name for name in _ONNX if name in files), None)


def _has_encoder(config: dict[str, Any]) -> bool:
    """Whether `encoders` can run it."""
    if config.get("model_type") == "modernbert":
        return config.get("hidden_activation") in ("gelu", "silu") and "local_rope_theta" in config
    variant = config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    return config.get("model_type") in ("bert", "roberta", "xlm-roberta") and variant == ("gelu", "absolute")


def _cached(model: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(model, "tokenizer.json")
    folder = Path(tokenizer).parent if isinstance(tokenizer, str) else None
    return folder if folder and _choose(folder, _held(folder)) else None


def _download(model: str, is_trusted: bool) -> Path:
    """The weights come last, so a download that was cut short is never taken for a whole one."""
    from huggingface_hub import hf_hub_download, model_info

    about = model_info(model, timeout=30)
    files = [file.rfilename for file in about.siblings or ()]
    if "tokenizer.json" not in files:
        raise _unsupported(model)
    folder = [Path(hf_hub_download(model, name)) for name in _SETTINGS if name in files][-1].parent
    if not (weights := _choose(folder, files)):
        raise _unsupported(model)
    if weights != SAFETENSORS and not is_trusted:  # safetensors are only numbers, but an ONNX file is a program
        raise ConfigError(f"{model!r} is an ONNX model, which is downloaded only if you name it with --model")
    if f"{weights}_data" in files:
        hf_hub_download(model, f"{weights}_data")
    hf_hub_download(model, weights)
    return folder


def _unsupported(model: str) -> ConfigError:
    return ConfigError(
        f"the model {model!r} cannot be run: it needs a tokenizer.json, "
        f"and either a model.onnx or the {SAFETENSORS} of a BERT, RoBERTa or ModernBERT"
    )
