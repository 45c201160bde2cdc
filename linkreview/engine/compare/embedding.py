"""Texts as vectors of their meaning, from a small ONNX model in a folder. No record leaves the machine."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from linkreview.core.arrays import Floats
from linkreview.core.errors import InputError
from linkreview.core.settings.fields_and_passes import Field

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# At 384 numbers a value, this many take about 1.5 GB twice over, and some hours.
MOST_VALUES = 1_000_000
_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model.onnx", "model.onnx")
_BATCH = 32
_MOST_TOKENS = 128


def embed(texts: Sequence[str], field: Field) -> Floats:
    """(texts, dimensions): for each text, the mean of its tokens' vectors, scaled to length 1."""
    if len(texts) > MOST_VALUES:
        raise InputError(
            f"Field '{field.name}' has {len(texts):,} different values, and an embedding takes at most "
            f"{MOST_VALUES:,}. Compare it as long text instead."
        )
    tokenizer, network = _load(field)
    wanted = [entry.name for entry in network.get_inputs()]
    # Texts of like length share a batch, so little time goes on padding, and the files' order changes nothing.
    order = sorted(range(len(texts)), key=lambda number: (len(texts[number]), texts[number]))
    batches = []
    for start in range(0, len(order), _BATCH):
        tokens = tokenizer.encode_batch([texts[number] for number in order[start : start + _BATCH]])
        ids = np.array([text.ids for text in tokens], np.int64)
        mask = np.array([text.attention_mask for text in tokens], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        by_token = network.run(None, {name: inputs[name] for name in wanted})[0]
        batches.append(np.einsum("tkd,tk->td", by_token, mask.astype(np.float32)))
    vectors = np.concatenate(batches)[np.argsort(order)]
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def download_model(folder: Path, name: str = DEFAULT_MODEL) -> None:
    """The only use of the network: fetch a public model's two files from the Hugging Face hub."""
    hub = _optional("huggingface_hub")
    try:
        for file in (_TOKENIZER, _NETWORKS[0]):
            hub.hf_hub_download(name, file, local_dir=folder)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The model {name} could not be fetched into {folder} ({type(error).__name__}). Check its name and the "
            f"connection, or copy its {_TOKENIZER} and model.onnx into that folder from another machine."
        ) from None


def _load(field: Field) -> tuple[Any, Any]:
    folder = Path(field.model or "").expanduser()
    file = next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)
    if not field.model or file is None or not (folder / _TOKENIZER).is_file():
        raise InputError(
            f"Field '{field.name}' needs `model` to name a folder that holds {_TOKENIZER} and model.onnx. "
            "`linkreview fetch-model FOLDER` downloads one."
        )
    runtime, tokenizers = _optional("onnxruntime"), _optional("tokenizers")
    runtime.disable_telemetry_events()
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / _TOKENIZER))
        tokenizer.truncation, tokenizer.padding = tokenizers.Truncation(max_length=_MOST_TOKENS), tokenizers.Padding()
        compiled = tokenizer.compile()
        network = runtime.InferenceSession(str(file), providers=["CPUExecutionProvider"])
    except Exception:  # neither library has a narrower base for its faults
        raise InputError(f"The model in {folder} cannot be read. Fetch or copy it again.") from None
    return compiled, network


def _optional(module: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError('Embeddings need an optional extra: pip install "linkreview[embeddings]".') from None
