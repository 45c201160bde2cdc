import pickle
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import plan
from linkreview.engine.compare.comparators import comparator_of
from linkreview.engine.compare.comparators.quantities import quantiles
from linkreview.engine.compare.encode import encode
from linkreview.engine.compare.sure_pairs import SurePairs
from linkreview.engine.compare.values import Values
from linkreview.engine.records.strings import Strings
from linkreview.engine.suggest.columns import suggest_columns
from tests.engine.compare.made import compared, every_pair, field, named_levels


def test_batches_done_elsewhere_give_what_whole_columns_give(example, monkeypatch):
    settings, _ = suggest_columns(example.a, example.b, Settings(), Progress())
    fields = tuple(own.replace(use="block") if own.kind == "postcode" else own for own in settings.fields)
    settings = settings.replace(fields=fields)
    whole, progress, sent = encode(example.a, example.b, settings, Progress()), Progress(), []

    def elsewhere(work, parts):
        for part in parts:
            sent.append(part[0].kind)
            function, copy = pickle.loads(pickle.dumps((work, part)))
            yield pickle.loads(pickle.dumps(function(copy)))

    progress.cluster = SimpleNamespace(distribute=elsewhere)
    monkeypatch.setattr("linkreview.engine.compare.spans.BATCH", 50)
    batched = encode(example.a, example.b, settings, progress)
    assert {"address", "family_name"} <= set(sent)
    assert "postcode" not in sent
    a, b = np.random.default_rng(0).integers(0, min(whole.n_a, whole.n_b), (2, 50_000))
    assert np.array_equal(whole.levels(a, b), batched.levels(a, b))
    assert all(map(np.array_equal, whole.homes, batched.homes))
    for one, other in zip(whole.fields + whole.blocking_fields, batched.fields + batched.blocking_fields, strict=True):
        for part in ("", *comparator_of(one.settings).keys):
            assert np.array_equal(one.key(part, "b", b), other.key(part, "b", b))


def test_what_a_cluster_is_sent_holds_no_value_of_a_column_that_is_only_blocked_on():
    file = {"given": ["Hagrid", "Anne", "Hagrid"], "ward": ["Quirkford", "Zebulon", "Quirkford"]}
    comparison = compared(file, file, field("given", "given_name"), field("ward", "text", use="block"))
    sent = pickle.dumps(comparison).lower()
    assert b"hagrid" in sent
    assert b"quirkford" not in sent
    assert plan(comparison, [Pass(("ward",)), Pass(("ward:start",))], Progress()).pairs_by_pass == (5, 5)


def test_a_detached_field_keeps_its_levels_and_keys():
    names = ["Ann", "Anne", "Hagrid", "", "Bill", "William", "Lee", "W"]
    a, b = {"given": names, "family": names[::-1]}, {"given": names[3:], "family": names[:5]}
    fields = field("given", "given_name", swaps_with="family"), field("family", "family_name", swaps_with="given")
    whole, rows = compared(a, b, *fields).fields[0], np.array([7, 2, 4], np.int32)
    sent = whole.between("a", rows, "b", None).detached()
    x, y = (own.astype(np.int32) for own in np.divmod(np.arange(15), 5))
    here, there = np.empty((2, 15), np.uint8)
    whole.write_levels(rows[x], y, here)
    sent.write_levels(x, y, there)
    assert np.array_equal(here, there)
    assert "swapped with family" in {whole.level_names[level] for level in here}
    for part in ("", "either_order"):
        assert np.array_equal(whole.key(part, "a", rows), sent.key(part, "a", np.arange(3)))
    assert b"anne" not in pickle.dumps(sent)


@pytest.mark.parametrize("sizes", [(300, 2000), (2000, 300)])
def test_sure_pairs_are_alone_in_both_files_with_their_other_values(sizes):
    rng = np.random.default_rng(1)
    codes = [rng.integers(0, 12, (4, size)).astype(np.int32) for size in sizes]
    fields = [Values(Strings.of([]), np.arange(12), a[None], b[None]) for a, b in zip(*codes, strict=True)]
    found = SurePairs({own: own.counts() for own in fields}, Progress()).values_of(fields[0], fields)

    def alone(side):
        counts = Counter(tuple(row[1:]) for row in side.T.tolist())
        return {tuple(row[1:]): row[0] for row in side.T.tolist() if counts[tuple(row[1:])] == 1 and all(row)}

    a, b = map(alone, codes)
    assert len(found[0]) > 20
    assert sorted(zip(*found, strict=True)) == sorted((a[key], b[key]) for key in a.keys() & b.keys())


def test_a_variant_is_learned_from_people_whom_other_fields_show_to_be_one():
    numbers = [str(1000 + 7 * number) for number in range(200)]
    others = {"number": numbers, "code": numbers}
    a, b = (["Zebulon"] * 4 + [f"Name{n}" for n in numbers[4:]] for _ in "ab")
    b[:4] = ["Quirk"] * 4
    fields = field("given", "given_name"), field("number", "identifier"), field("code", "code")
    for left, right in (a, b), (b, a):
        comparison = compared({"given": left, **others}, {"given": right, **others}, *fields)
        levels = np.array(named_levels(comparison, *every_pair(comparison)))[:, 0].reshape(200, 200)
        assert (levels[:4, :4] == "a variant seen in these files").all()
        assert (levels == "a variant seen in these files").sum() == 16


def test_quantiles_of_counted_numbers_are_numpys():
    numbers, counts, shares = np.array([5, np.nan, 1, 9, 2.5]), np.array([3, 4, 1, 2, 0]), [0, 0.1, 0.5, 0.75, 1]
    assert np.allclose(quantiles(numbers, counts, shares), np.nanquantile(numbers.repeat(counts), shares))
