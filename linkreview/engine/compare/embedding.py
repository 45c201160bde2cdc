"""Texts as vectors of their meaning, from a small ONNX model in a folder. No record leaves the machine."""

import importlib
import os
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from linkreview.core.arrays import Floats
from linkreview.core.errors import InputError
from linkreview.core.settings.fields_and_passes import Field

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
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


def download_model(folder: Path, name: str = DEFAULT_MODEL) -> str:
    """Fetch a public model's two files from the Hugging Face hub. Returns the revision that both came from.

    `name` may end in @REVISION. Without one, any model but the default is taken as it is today.
    """
    model, _, revision = name.partition("@")
    revision = revision or (_DEFAULT_REVISION if model == DEFAULT_MODEL else "main")
    hub, http = _optional("huggingface_hub"), _optional("httpx2")
    by_hand = f"copy its {_TOKENIZER} and model.onnx into {folder} from another machine"
    try:
        commit = hub.get_hf_file_metadata(hub.hf_hub_url(model, _TOKENIZER, revision=revision)).commit_hash
    except (http.HTTPError, OSError, ValueError) as error:
        advice = f"Check its name and the connection, or {by_hand}."
        raise InputError(f"The model {name} could not be reached ({type(error).__name__}). {advice}") from None
    try:
        for file in (_NETWORKS[0], _TOKENIZER):
            hub.hf_hub_download(model, file, revision=commit, local_dir=folder)
    except hub.errors.RemoteEntryNotFoundError:
        raise InputError(f"The model {name} has no {_NETWORKS[0]}. Choose an ONNX sentence model.") from None
    # The hub's own downloader of large files raises RuntimeError.
    except (http.HTTPError, OSError, RuntimeError) as error:
        why = getattr(error, "strerror", None) or "the connection was lost"
        raise InputError(f"The download of {name} stopped part way: {why}. Run this again, or {by_hand}.") from None
    return str(commit)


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
    # ONNX Runtime's telemetry starts as it is loaded, before any call could turn it off.
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError('Embeddings need an optional extra: pip install "linkreview[embeddings]".') from None
