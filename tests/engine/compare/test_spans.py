"""Packed texts, against what Python's own strings and regular expressions give."""

import re

import numpy as np
import pytest

from linkreview.engine.compare.clean_text import clean
from linkreview.engine.compare.comparators import COMPARATORS, parts
from linkreview.engine.compare.hashes import hashes
from linkreview.engine.compare.spans import Spans, batches
from linkreview.engine.compare.words import Words
from linkreview.engine.records.strings import Strings

_RNG = np.random.default_rng(0)
TEXTS = ["".join(_RNG.choice(list("aB00017..  -'\n"), _RNG.integers(0, 8))) for _ in range(3000)]
TIDY = [" ".join(re.sub("[^a-z0-9]", " ", text.lower().replace("'", "")).split()) for text in TEXTS]


def test_texts_are_cut_as_strings_are():
    spans = Spans.of(TEXTS)
    assert spans.after(1).first(3).tolist() == [text[1:4] for text in TEXTS]
    assert spans.last(2).tolist() == [text[-2:] for text in TEXTS]
    assert spans.at(-2).tolist() == [ord(text[-2:-1] or "\0") for text in TEXTS]
    assert spans.after(spans.leading("0.")).tolist() == [text.lstrip("0.") for text in TEXTS]
    assert spans.among(["", "0"]).tolist() == [text in ("", "0") for text in TEXTS]


def test_cleaning_leaves_single_spaces_between_lower_case_words():
    assert clean(TEXTS) == TIDY


def test_only_whole_numbers_lose_their_zeros():
    plain = (" ".join(text.lower().split()) for text in TEXTS)
    expected = [re.sub(r"^0*(\d+?)(?:\.0+)?$", r"\1", text) for text in plain]
    assert COMPARATORS["code"].tidy(TEXTS).tolist() == expected


def test_words_are_those_between_spaces():
    spans = Spans.of(TIDY)
    words = Words(spans)
    assert words.joined(words.alphabetical(), "+").tolist() == ["+".join(sorted(text.split())) for text in TIDY]
    assert np.array_equal(parts.longest_word(spans), hashes([max(sorted(text.split(" ")), key=len) for text in TIDY]))


def test_batches_hold_every_text_once(monkeypatch):
    monkeypatch.setattr("linkreview.engine.compare.spans.BATCH", 700)
    found = [(batch.texts.tolist(), TEXTS[batch.places]) for batch in batches(Strings.of(TEXTS))]
    assert [text for texts, _ in found for text in texts] == TEXTS
    assert all(texts == in_place for texts, in_place in found)


@pytest.mark.parametrize("texts", [[], [""]])
def test_every_kind_tidies_a_column_of_nothing(texts):
    for kind in COMPARATORS.keys() - {"suffix"}:
        assert COMPARATORS[kind].tidy(texts).tolist() == texts
