import csv
import json

import numpy as np
import pytest

from linkreview.cli import execute
from linkreview.core.progress import Progress
from linkreview.duplicates import given_pairs, profiles
from linkreview.duplicates.pair_levels import FIELDS
from linkreview.duplicates.pair_model import LEVELS_OF_TWO_VALUES
from linkreview.engine.compare.comparators import levels_of
from linkreview.engine.evaluate.thresholds import across_thresholds
from tests.benchmarks.score_pairs import best_naive_f1, write_unlabelled
from tests.duplicates.synthetic_pairs import synthetic_pairs

EMPTY = {"fullname": "", "email": [], "phone": [], "addr": [], "dob": ""}
CONTACTS = {"email": ["ds@post.org"], "phone": ["415 555 0134"]}


def pair(one, other, both=EMPTY):
    return {"profile1": EMPTY | both | one, "profile2": EMPTY | both | other}


def named(one, other, **both):
    return pair({"fullname": one}, {"fullname": other}, both)


SKINNER = {"fullname": "damien skinner"}
TRAPS = [
    (False, pair({"dob": "1953-11-14"}, {"fullname": "skinner damien", "dob": "2 mar 1987"}, SKINNER | CONTACTS)),
    (False, pair({"dob": "1953-11-14"}, {"dob": "14 nov 1983"}, SKINNER | CONTACTS)),
    (False, named("daniel reyes", "danielle reyes", **CONTACTS)),
    (False, named("daniel reyes", "danielle reyes", dob="1990-01-05", addr=["4 elm st"], **CONTACTS)),
    (False, named("mark reyes", "mary reyes", addr=["4 elm st"], phone=CONTACTS["phone"])),
    (False, pair({}, {})),
    (False, named("john", "john")),
    (False, named("ann lee", "bo diaz", email=["unknown"], phone=["000-000-0000"], dob="1900-01-01")),
    (True, named("corrie arreola", "arreola corrie", dob="1971 02 09")),
    (True, named("bill walker", "walker william", email=["ww@post.org"])),
    (True, pair({"dob": "1953 11 09"}, {"dob": "nov 1953"}, SKINNER | CONTACTS)),
    (True, pair({"phone": ["+1 (415) 555-0134"]}, {"phone": ["202 555 0188", "555-0134"]}, SKINNER)),
    (True, pair({"addr": ["12 100th street"]}, {"addr": ["12 one hundredth st"]}, SKINNER)),
    (True, named("b", "marshal jennifer bivens", dob="jul 18sat 1953", **CONTACTS)),
]


def scores_of(tmp_path, some, workers=1):
    write_unlabelled(tmp_path / "given_pairs.jsonl", some)
    return given_pairs.score_pairs(tmp_path / "given_pairs.jsonl", Progress(workers=workers)).scores


@pytest.fixture(scope="module")
def synthetic():
    return list(synthetic_pairs(3000))


@pytest.mark.parametrize(("expected", "trap"), TRAPS)
def test_each_trap_alone(tmp_path, expected, trap):
    assert (scores_of(tmp_path, [trap])[0] > 0.5) == expected


def test_the_traps_among_many_pairs_and_the_naive_recipe(tmp_path, synthetic):
    scores = scores_of(tmp_path, [trap for _, trap in TRAPS] + synthetic)
    assert (scores[: len(TRAPS)] > 0.5).tolist() == [expected for expected, _ in TRAPS]
    truth = np.array([pair["match"] == "True" for pair in synthetic])
    assert across_thresholds(scores[len(TRAPS) :], truth, [0.5])[0].f1 > best_naive_f1(synthetic) + 0.1


def test_the_priors_name_real_levels():
    assert LEVELS_OF_TWO_VALUES.keys() <= {level.id for field in FIELDS for level in levels_of(field)}


def test_processes_change_nothing(tmp_path, synthetic, monkeypatch):
    monkeypatch.setattr(profiles, "BATCH", 700)
    alone = scores_of(tmp_path, synthetic)
    monkeypatch.setattr(given_pairs, "_BYTES_FOR_PROCESSES", 0)
    assert np.array_equal(scores_of(tmp_path, synthetic, workers=2), alone)


def test_labels_are_reported_on_but_never_used(tmp_path, capsys):
    outputs = []
    for flipped in (False, True):
        lines = [json.dumps(trap | {"match": str(expected != flipped)}) + "\n" for expected, trap in TRAPS]
        (tmp_path / "p.jsonl").write_text("".join(lines) + "\n")
        assert execute(["score-pairs", str(tmp_path / "p.jsonl"), "-o", str(tmp_path / "s.csv")]) == 0
        outputs.append((tmp_path / "s.csv").read_text("utf-8-sig"))
        assert f"0.50      {0.0 + (not flipped):.3f}" in capsys.readouterr().out
    assert outputs[0] == outputs[1]
    header, *rows = csv.reader(outputs[0].splitlines())
    assert header == ["score", "match"]
    assert [row[1] for row in rows] == [str(int(expected)) for expected, _ in TRAPS]


@pytest.mark.parametrize(
    "second",
    [
        "not json",
        "",
        '{"profile1": {}}',
        '{"profile1": {"fullname": 3}, "profile2": {}}',
        '{"profile1": {}, "profile2": {}, "match": "perhaps"}',
        json.dumps(pair({"email": ["a@b.c"] * 101}, {})),
        json.dumps(pair({"fullname": "x" * 2_000_000}, {})),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named_and_nothing_is_written(tmp_path, capsys, second):
    good = json.dumps(TRAPS[0][1])
    (tmp_path / "p.jsonl").write_text(f"{good}\n{second}\n{good}\n")
    assert execute(["score-pairs", str(tmp_path / "p.jsonl"), "-o", str(tmp_path / "s.csv")]) == 2
    assert "p.jsonl, line 2" in capsys.readouterr().err
    assert not (tmp_path / "s.csv").exists()


def test_absent_values_and_values_outside_lists(tmp_path):
    loose = {
        "profile1": SKINNER | {"phone": 4155550134, "dob": None},
        "profile2": SKINNER | {"phone": [None, "555-0134"]},
    }
    strict = pair({"phone": ["4155550134"]}, {"phone": ["555-0134"]}, SKINNER)
    first, second = scores_of(tmp_path, [loose, strict])
    assert first == second > 0.5
