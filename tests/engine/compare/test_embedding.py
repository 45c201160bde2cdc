import importlib
import json
import os
import re
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.embedding import download_model, embed
from linkreview.engine.compare.encode import encode
from linkreview.engine.records.table import Table

VECTORS = {"[PAD]": [9, 9, 9], "[UNK]": [0, 0, 1], "doctor": [1, 0, 0], "physician": [1, 0.1, 0], "baker": [0, 1, 0]}


def field(folder):
    return Field("job", ("job",), ("job",), "embedding", model=folder and str(folder))


@pytest.fixture
def model(tmp_path):
    """A toy model that looks each word up."""
    onnx = pytest.importorskip("onnx")
    pytest.importorskip("onnxruntime")
    make = onnx.helper
    graph = make.make_graph(
        [make.make_node("Gather", ["table", "input_ids"], ["by_token"])],
        "toy",
        [make.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, ["texts", "tokens"])],
        [make.make_tensor_value_info("by_token", onnx.TensorProto.FLOAT, ["texts", "tokens", 3])],
        [onnx.numpy_helper.from_array(np.array(list(VECTORS.values()), np.float32), "table")],
    )
    onnx.save(make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 13)]), tmp_path / "model.onnx")
    words = {"type": "WordLevel", "vocab": {word: n for n, word in enumerate(VECTORS)}, "unk_token": "[UNK]"}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": words}
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    return tmp_path


def test_vectors_are_unit_means_of_the_words_without_padding(model):
    vectors = embed(["", "doctor baker", "baker"], field(model))
    assert vectors == pytest.approx(np.array([[0, 0, 0], [0.5**0.5, 0.5**0.5, 0], [0, 1, 0]]))


def test_words_of_one_meaning_are_close(model):
    a, b = Table.of("a", {"job": ["Doctor"]}), Table.of("b", {"job": ["physician", "baker"]})
    comparison = encode(a, b, Settings(fields=(field(model),)), Progress())
    levels = comparison.levels(np.array([0, 0]), np.array([0, 1]))[:, 0]
    assert [comparison.fields[0].level_names[level] for level in levels] == ["meaning within 0.05", "different"]


def test_a_missing_or_damaged_model_is_explained(model):
    for folder in (None, model / "absent"):
        with pytest.raises(InputError, match="fetch-model"):
            embed(["a"], field(folder))
    (model / "model.onnx").write_text("not a model")
    with pytest.raises(InputError, match="cannot be read"):
        embed(["a"], field(model))


def test_telemetry_is_off_before_the_runtime_is_imported(model, monkeypatch):
    seen, load = {}, importlib.import_module
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")

    def watched(name):
        seen.setdefault(name, os.environ["ORT_DISABLE_TELEMETRY"])
        return load(name)

    monkeypatch.setattr(importlib, "import_module", watched)
    embed(["baker"], field(model))
    assert seen["onnxruntime"] == "1"


class Dropped(Exception):
    """Like the faults of the hub's HTTP library, it is no OSError."""


@pytest.fixture
def hub(monkeypatch):
    asked = []
    fake = SimpleNamespace(
        asked=asked,
        errors=SimpleNamespace(RemoteEntryNotFoundError=KeyError),
        hf_hub_url=lambda model, file, revision: revision,
        get_hf_file_metadata=lambda revision: SimpleNamespace(commit_hash={"main": "latest"}.get(revision, revision)),
        hf_hub_download=lambda model, file, revision, local_dir: asked.append(revision),
    )
    monkeypatch.setitem(sys.modules, "huggingface_hub", fake)
    monkeypatch.setitem(sys.modules, "httpx2", SimpleNamespace(HTTPError=Dropped))
    return fake


def test_both_files_come_from_one_revision_and_the_defaults_is_pinned(hub, tmp_path):
    revisions = [download_model(tmp_path, *name) for name in ((), ("some/model",), ("some/model@v2",))]
    assert re.fullmatch("[0-9a-f]{40}", revisions[0]) and revisions[1:] == ["latest", "v2"]
    assert hub.asked[::2] == hub.asked[1::2] == revisions


@pytest.mark.parametrize(("step", "message"), [("hf_hub_download", "stopped part way"), ("hf_hub_url", "be reached")])
def test_a_dropped_download_is_reported_as_that(hub, tmp_path, step, message):
    setattr(hub, step, Mock(side_effect=Dropped))
    with pytest.raises(InputError, match=message):
        download_model(tmp_path)
