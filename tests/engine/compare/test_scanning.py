from collections import Counter

import numpy as np
import pytest

from linkreview.core.errors import Cancelled, InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import plan
from linkreview.engine.compare.encode import encode
from linkreview.engine.compare.scan import count_patterns
from linkreview.engine.compare.tiles import pattern_keys
from linkreview.engine.suggest.columns import suggest_columns
from tests.engine.compare.made import compared, field

PASSES = Pass(("x",)), Pass(("y", "z")), Pass(("z:start",))


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr("linkreview.engine.compare.tiles.TILE_PAIRS", 97)


def table(seed, rows):
    rng = np.random.default_rng(seed)
    values = {"x": ["", *"abcdefg"], "y": ["", "p", "q"], "z": ["", "annex", "annul", "bread", "broad", "cello"]}
    return {name: rng.choice(choices, rows).tolist() for name, choices in values.items()}


def share_a_block(a, i, b, j):
    x, y, z = (a[name][i] == b[name][j] != "" for name in "xyz")
    return x or (y and z) or a["z"][i][:3] == b["z"][j][:3] != ""


def comparison_of(a, b):
    return compared(a, b, field("x", "code"), field("y", "code"), field("z", "text"))


@pytest.mark.parametrize("remembered", [10**9, 300, 0])
def test_every_blocked_pair_is_counted_once(remembered, monkeypatch):
    monkeypatch.setattr("linkreview.engine.compare.scan._REMEMBERED", remembered)
    monkeypatch.setattr("linkreview.engine.compare.scan._REMEMBERED_EACH", 0)
    a, b = table(1, 60), table(2, 45)
    comparison = comparison_of(a, b)
    expected = [(i, j) for i in range(60) for j in range(45) if share_a_block(a, i, b, j)]
    planned = plan(comparison, PASSES, Progress())
    scan = count_patterns(planned.tiles(), Progress(), "")
    levels = comparison.levels(*np.transpose(expected))
    assert dict(zip(map(tuple, scan.patterns), scan.counts, strict=True)) == Counter(map(tuple, levels))
    assert planned.pairs == len(expected)
    assert set(planned.never_compared_a) == set(range(60)) - {i for i, _ in expected}

    rows_a, rows_b, pattern = scan.pairs(scan.patterns[:, 1] == 1, Progress())
    assert sorted(zip(rows_a, rows_b, strict=True)) == [
        p for p, own in zip(expected, levels, strict=True) if own[1] == 1
    ]
    assert np.array_equal(scan.patterns[pattern], comparison.levels(rows_a, rows_b))


def test_a_scan_that_forgets_pairs_keeps_the_likely_ones_without_comparing_again(example, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr("linkreview.engine.compare.tiles.TILE_PAIRS", 5000)
    monkeypatch.setattr("linkreview.engine.compare.scan._REMEMBERED", len(example.a) * len(example.b) // 20)
    comparison = encode(
        example.a, example.b, suggest_columns(example.a, example.b, Settings(), Progress())[0], Progress()
    )
    scan, said = count_patterns(plan(comparison, (), Progress()).tiles(), Progress(), ""), []
    likely = np.isin(pattern_keys(scan.patterns.T), pattern_keys(comparison.levels_by_field(*example.truth.T)))
    a, _, _ = scan.pairs(likely & (scan.counts < 200), Progress(lambda what, _: said.append(what)))
    assert len(a) == scan.counts[likely & (scan.counts < 200)].sum() >= 0.9 * len(example.truth)
    assert not said
    assert len(scan.pairs(scan.counts > 0, Progress(lambda what, _: said.append(what)))[0]) == scan.counts.sum()
    assert said


@pytest.mark.parametrize("sizes", [(400, 12), (12, 400)])
def test_a_census_that_streams_past_its_survey_in_stretches_gives_every_pair_once(sizes, monkeypatch):
    monkeypatch.setattr("linkreview.engine.compare.blocking._LEAST_STRETCH", 90)
    monkeypatch.setattr("linkreview.engine.compare.blocking._STREAMED_FOR_EACH", 1)
    monkeypatch.setattr("linkreview.engine.compare.pass_index._STREAMED_ROWS", 25)
    a, b = table(8, sizes[0]), table(9, sizes[1])
    rows_a, rows_b = (np.arange(size, dtype=np.int32)[:1:-1] for size in sizes)
    comparison = comparison_of(a, b)
    first, rest = (
        plan(comparison, PASSES[:1], Progress()).runs,
        plan(comparison, PASSES, Progress(), rows_a, rows_b).runs,
    )
    expected = [(i, j) for i in sorted(rows_a) for j in sorted(rows_b) if share_a_block(a, i, b, j)]
    assert sorted(zip(*rest.pairs(), strict=True)) == expected
    later = [(i, j) for i, j in expected if not a["x"][i] == b["x"][j] != ""]
    assert sorted(zip(*rest.less(first).pairs(), strict=True)) == later


def test_pairs_within_one_file_come_once_each():
    a = table(3, 50)
    planned = plan(comparison_of(a, table(4, 9)).within("a"), PASSES, Progress())
    found = sorted(tuple(sorted(pair)) for pair in zip(*planned.runs.pairs(), strict=True))
    assert found == [(i, j) for i in range(50) for j in range(i + 1, 50) if share_a_block(a, i, a, j)]
    assert planned.all_pairs == 50 * 49 // 2


def test_the_sample_holds_only_pairs_that_no_pass_compares():
    a, b = table(5, 60), table(6, 45)
    tiles = plan(comparison_of(a, b), PASSES, Progress()).sample_tiles(1500, np.random.default_rng(0))
    pairs = [pair for tile in tiles for pair in zip(*tiles.runs.take(tile).pairs(), strict=True)]
    assert len(pairs) > 500
    assert not any(share_a_block(a, i, b, j) for i, j in pairs)


def test_patterns_of_many_fields_stay_apart():
    rng = np.random.default_rng(7)
    a, b = ({f"c{number}": rng.choice(["", "1", "2"], 25).tolist() for number in range(50)} for _ in "ab")
    comparison = compared(a, b, *(field(name, "code") for name in a))
    scan = count_patterns(plan(comparison, (), Progress()).tiles(), Progress(), "")
    assert len(np.unique(scan.patterns, axis=0)) == scan.counts.sum() == 625


def test_blank_keys_are_no_block():
    postcodes = {"x": [""] * 12_000 + ["AB1", "AB2"]}
    planned = plan(compared(postcodes, postcodes, field("x", "postcode")), [Pass(("x",))], Progress())
    assert planned.pairs == 2
    assert len(planned.never_compared_a) == len(planned.never_compared_b) == 12_000


def test_a_huge_block_is_counted_first_and_can_be_cancelled(monkeypatch):
    monkeypatch.undo()
    sexes = {"x": ["f", "m"] * 25_000}
    planned = plan(compared(sexes, sexes, field("x", "code")), [Pass(("x",))], Progress())
    assert planned.pairs == 1_250_000_000
    assert planned.expected_seconds > 0
    fractions = []
    progress = Progress(lambda _, fraction: (fractions.append(fraction), len(fractions) == 3 and progress.cancel()))
    with pytest.raises(Cancelled):
        count_patterns(planned.tiles(), progress, "")
    assert fractions == sorted(fractions)
    assert 0 < fractions[-1] < 0.002


def test_an_unknown_key_is_named_with_the_choices():
    with pytest.raises(InputError, match=r"'z:sound'.*z:start"):
        plan(comparison_of(table(1, 5), table(2, 5)), [Pass(("z:sound",))], Progress())
