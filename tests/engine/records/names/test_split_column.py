"""Splitting by shape gives what splitting each name on its own does."""

import random

import pytest

from linkreview.engine.records.names import shapes
from linkreview.engine.records.names.name_words import bare, column_habits
from linkreview.engine.records.names.split import Layout, Vocabulary
from linkreview.engine.records.names.split_column import beside_name, split_names
from linkreview.engine.records.names.written import read_names
from linkreview.engine.records.table import Column

GIVEN = "Anna Maria John Peter Xiu Ying Xiuying Zoë James Mary Li محمد"
FAMILY = "Smith Jones Müller García Mac Donald Macdonald O'Neil Lee James Smith-Ford Brown السيد"
OTHERS = "Mr Dr. Mme M. M van der al bin Jr III J K. J.R. KR Baby Girl geb. (Bob) 王伟 , A"
LAYOUTS = [Layout(order, most) for order in ("given_first", "family_first", "given_last", "either") for most in (1, 2)]


def made_up(count, rng):
    for _ in range(count):
        words = rng.choices(GIVEN.split(), k=rng.choice([0, 1, 1, 2, 2, 3])) + rng.choices(
            FAMILY.split(), k=rng.choice([1, 1, 2])
        )
        while rng.random() < 0.25:
            words.insert(rng.randint(0, len(words)), rng.choice([*OTHERS.split(), ""]))
        if rng.random() < 0.3:
            words = [rng.choice([words[-1] + ",", words[-1].upper(), words[-1]]), *words[:-1]]
        yield rng.choice([str, str, str, str.upper, str.lower])(" ".join(words).strip())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_name_is_split_as_it_would_be_alone(monkeypatch, layout):
    monkeypatch.setattr(shapes, "STEP", 900)
    column = Column.of(["", *made_up(1500, random.Random(LAYOUTS.index(layout)))])
    vocabulary = Vocabulary([(column, layout)], [], [])
    found = zip(*(part.cells() for part in split_names(column.values, layout, vocabulary)), strict=True)
    assert list(found) == [vocabulary.parts(written, layout) for written in read_names(column.values.tolist())]


@pytest.mark.parametrize("what", ["sex", "suffix"])
def test_titles_and_suffixes_are_read_as_they_would_be_alone(what):
    names = list(made_up(1500, random.Random(1)))
    expected = [getattr(bare(name), what) for name in map(column_habits(list(set(names))), names)]
    assert beside_name(Column.of(names), what).cells().tolist() == expected
    assert any(expected)
