import json

import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.embedding import embed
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
