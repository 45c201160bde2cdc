"""Inputs that break other linkage tools, each linked with no settings."""

import numpy as np
import pytest

from linkreview.core.settings import Settings
from linkreview.core.settings.estimation import ModelSettings
from linkreview.core.settings.fields_and_passes import Field, Pass
from linkreview.engine.records.table import Table
from linkreview.example import AreaSample, Recipe, generate
from tests.engine.model.outcomes import appended, changed, linked


def people(**recipe):
    made = generate(Recipe(**recipe))
    return changed(made.a, household=None), changed(made.b, household=None), made.truth


@pytest.fixture(scope="module")
def usual():
    a, b, truth = people(size_a=600, size_b=400)
    return a, b, truth, linked(a, b, truth)


def test_the_example_is_linked_with_few_errors(usual):
    assert usual[3].errors <= 4


def test_blank_phones_are_no_agreement(usual):
    a, b, truth, _ = usual
    phones_a = np.where(np.arange(600) % 3, "", [f"0117 496 {row:04d}" for row in range(600)])
    phones_b = np.full(400, "", object)
    phones_b[truth[:, 1]] = phones_a[truth[:, 0]]
    outcome = linked(changed(a, phone=phones_a), changed(b, phone=phones_b), truth)
    comparison, model = outcome.linkage.comparison, outcome.linkage.fit.model
    levels = comparison.levels([1], [int(np.flatnonzero(phones_b == "")[0])])
    assert levels[0, model.names.index("phone")] == 0
    assert model.field_weights(levels)[0, model.names.index("phone")] == 0
    assert outcome.false <= 1


def test_people_whose_given_name_is_blank_are_still_linked(usual):
    a, b, truth, _ = usual
    outcome = linked(a, changed(b, first_name=[""] * 40 + list(b["first_name"].cells()[40:])), truth)
    nameless = {(x, y) for x, y in truth.tolist() if y < 40}
    assert len(nameless & outcome.pairs) >= 0.9 * len(nameless) > 0


@pytest.mark.parametrize(("column", "filler"), [("birth_date", "1900-01-01"), ("last_name", "UNKNOWN")])
def test_agreeing_on_a_placeholder_links_nobody(column, filler):
    a, b, _ = people(size_a=100, size_b=100, overlap=0, split_households=0)
    a, b = (changed(own, **{column: [filler] * 30 + list(own[column].cells()[30:])}) for own in (a, b))
    outcome = linked(a, b)
    assert not outcome.pairs
    assert any(filler in field.missing for field in outcome.linkage.settings.fields if column in field.a)


@pytest.mark.parametrize("cells", [[""] * 400, ["UK"] * 400])
@pytest.mark.parametrize("insisted", [False, True])
def test_an_empty_or_constant_column_changes_nothing(usual, cells, insisted):
    a, b, truth, without = usual
    fields = (*without.linkage.settings.fields, Field("land", ("land",), ("land",), "code", missing=()))
    outcome = linked(changed(a, land=["UK"] * 600), changed(b, land=cells), truth, insisted and Settings(fields=fields))
    assert any("land" in warning for warning in outcome.linkage.warnings)
    assert outcome.pairs == without.pairs


def test_a_copied_or_derived_column_barely_moves_the_result(usual):
    def padded(table):
        names = table["last_name"].cells()
        whole = table["first_name"].cells() + " " + names
        return changed(table, family=names, initial=[name[:1] for name in names], whole_name=whole)

    a, b, truth, plain = usual
    assert len(linked(padded(a), padded(b), truth).pairs ^ plain.pairs) <= 2


def test_blank_postcodes_are_listed_as_never_compared(usual):
    a, b, truth, _ = usual
    a = changed(a, postcode=[""] * 200 + list(a["postcode"].cells()[200:]))
    outcome = linked(a, b, truth, Settings(passes=(Pass(("postcode",)),)))
    assert set(range(200)) <= set(outcome.linkage.fit.never_compared_a)
    assert any("never compared" in warning for warning in outcome.linkage.warnings)


def test_a_level_never_seen_while_fitting_has_a_finite_weight():
    a, b, truth = people(size_a=200, size_b=200, noise=0)
    model = linked(a, b, truth).linkage.fit.model
    rng = np.random.default_rng(0)
    levels = np.column_stack([rng.integers(0, len(names), 5000) for names in model.level_names]).astype(np.uint8)
    assert np.isfinite(model.weigh(levels)).all()


def test_one_row_each_is_too_little_to_link_without_review():
    table = Table.of("one.csv", {"first_name": ["Ann"], "last_name": ["Lee"]})
    outcome = linked(table, table)
    assert np.isfinite(outcome.linkage.probability).all()
    assert any("too little" in warning for warning in outcome.linkage.warnings)
    assert not outcome.is_auto.any()


@pytest.mark.parametrize("same_households", [0, 1])
@pytest.mark.parametrize("size", [30, 300, 2000])
def test_different_people_get_about_no_links(size, same_households):
    outcome = linked(*people(size_a=size, size_b=size, overlap=0, split_households=same_households))
    assert outcome.false <= 1 + 0.003 * size


def test_a_shuffled_copy_is_linked_whole(usual):
    order = np.random.default_rng(1).permutation(600)
    a = changed(usual[0], id=None)
    assert linked(a, a.take(order), np.column_stack([order, np.arange(600)])).errors == 0


def test_row_order_changes_nothing():
    a, b, truth = people(size_a=3500, size_b=3000)
    order = np.random.default_rng(2).permutation(3000)
    first, second = linked(a, b, truth), linked(a, b.take(order))
    assert first.linkage.settings.passes
    assert first.linkage.settings.passes == second.linkage.settings.passes
    assert first.pairs == {(row_a, order[row_b]) for row_a, row_b in second.pairs}
    assert first.linkage.fit.weights == pytest.approx(second.linkage.fit.weights)


@pytest.mark.parametrize("name", ["John", "Zebedee"])
def test_the_last_two_records_are_not_linked_by_elimination(name):
    a, b, truth = people(size_a=200, size_b=200, overlap=1, noise=0.3)
    outcome = linked(appended(a, {"id": "x", "first_name": name}), appended(b, {"id": "y", "first_name": name}), truth)
    assert 200 not in outcome.links.a[outcome.is_auto]
    assert [200, 200] in outcome.links.awaiting.tolist()


def test_german_names():
    outcome = linked(*people(size_a=1500, size_b=1500, language="german"))
    assert outcome.errors <= 10


def test_a_small_survey_against_a_large_census():
    outcome = linked(*people(size_a=30_000, size_b=300))
    assert outcome.errors <= 4


def test_files_of_codes_with_no_names():
    rng = np.random.default_rng(3)
    sizes = [2, 5, 12, 17, 31, 60, 90, 300]
    everyone = np.column_stack([rng.integers(0, size, 6000) for size in sizes])

    def observed(rows):
        values = np.where(rng.random((len(rows), 8)) < 0.04, everyone[rng.integers(0, 6000, len(rows))], everyone[rows])
        return Table.of("codes.csv", {f"v{n}": [f"k{value}" for value in values[:, n]] for n in range(8)})

    truth = np.column_stack([np.arange(2000, 4000), np.arange(2000)])
    outcome = linked(observed(np.arange(4000)), observed(np.arange(2000, 6000)), truth)
    assert outcome.errors <= 40
    assert outcome.linkage.posterior.expected_links == pytest.approx(2000, rel=0.02)


def test_the_penalized_estimate_is_a_fixed_point_of_the_papers_two_steps(usual):
    from scipy.optimize import linear_sum_assignment

    a, b = usual[0].take(np.arange(300)), usual[1].take(np.arange(200))
    fields = tuple(
        Field(name, (name,), (name,), "edit_distance", missing=(), m_prior=(1, 2, 5, 10))
        for name in ("first_name", "last_name", "birth_date")
    )
    settings = Settings(fields=fields, model=ModelSettings(False, False, False, False, False, theta=5.0))
    linkage = linked(a, b, settings=settings).linkage
    fit, levels = linkage.fit, linkage.comparison.levels(*np.divmod(np.arange(60_000), 200))
    is_link = np.isin(np.arange(60_000), (fit.a * 200 + fit.b)[fit.best_links])
    weights = np.zeros(60_000)
    for own in levels.T:
        m, u = np.bincount(own[is_link], minlength=5)[1:] + np.array([10, 5, 2, 1]), np.bincount(own[~is_link])[1:] + 1
        weights += np.append(0, np.log(m / m.sum() * u.sum() / u))[own]
    assert fit.model.weigh(levels) == pytest.approx(weights)
    soft = np.maximum(weights - 5, 0).reshape(300, 200)
    assert soft.ravel()[is_link].sum() == pytest.approx(soft[linear_sum_assignment(soft, maximize=True)].sum())


def test_twins_and_duplicates_within_the_files_do_not_derail_a_low_overlap():
    a, b, truth = people(size_a=12_000, size_b=600, overlap=1)
    everyone = Table.of("all.csv", {name: [*a[name].cells(), *b[name].cells()] for name in a.columns})
    in_a = np.random.default_rng(4).random(len(everyone)) < 0.5
    rows, true = np.where(in_a, in_a.cumsum(), (~in_a).cumsum()) - 1, truth + np.array([0, len(a)])
    true = true[in_a[true].sum(axis=1) == 1]
    true = rows[np.where(in_a[true[:, :1]], true, true[:, ::-1])]
    outcome = linked(everyone.take(np.flatnonzero(in_a)), everyone.take(np.flatnonzero(~in_a)), true)
    assert outcome.false < 0.005 * in_a.sum()
    assert outcome.missed < 0.1 * len(true)


def test_weak_links_do_not_use_up_the_free_records_of_a_messy_survey():
    outcome = linked(*people(size_a=20_000, areas=AreaSample(), noise=1.5))
    assert outcome.count.expected == pytest.approx(len(outcome.truth), rel=0.005)


def test_a_tiny_file_still_gives_credit_for_likeness():
    first = ["Harry", "Ron", "Hermione", "Ginny", "Luna", "Neville"]
    last = ["Potter", "Weasley", "Granger", "Prewett", "Lovegood", "Longbottom"]
    born = [f"198{number}-0{number + 1}-2{number}" for number in range(6)] + ["1928-12-06"]
    a = Table.of("a.csv", {"first_name": [*first, "Hagrid"], "last_name": [*last, "Rubeus"], "born": born})
    b = Table.of("b.csv", {"first_name": [*first, "Rubeus"], "last_name": [*last, "Hagrid"], "born": born})
    assert linked(a, b).pairs == {(row, row) for row in range(7)}


def test_many_duplicates_within_a_file_are_not_taken_for_relatives():
    a, b, truth = people(size_a=3000, size_b=3000, overlap=1, noise=1.5)
    moved, kept = truth[:600, 1], truth[600:]
    a = Table.of("a.csv", {name: [*a[name].cells(), *b[name].cells(moved)] for name in a.columns})
    outcome = linked(a, b.take(kept[:, 1]), np.column_stack([kept[:, 0], np.arange(2400)]))
    assert outcome.errors <= 24


@pytest.mark.parametrize("size", [100, 4000])
def test_one_person_of_each_household_in_each_file_gets_about_no_links(size):
    census = generate(Recipe(size_a=size, size_b=10)).a
    order = np.argsort(census["household"].codes, kind="stable")
    homes = census["household"].codes[order]
    firsts = np.flatnonzero((np.diff(homes, prepend=-1) != 0) & (np.diff(homes, append=-1) == 0))
    census = changed(census, household=None)
    false = linked(census.take(order[firsts]), census.take(order[firsts + 1])).false
    assert false <= 1 + 0.005 * len(firsts)


def test_a_date_that_never_agrees_does_no_harm(usual):
    a, b, truth, plain = usual
    rng = np.random.default_rng(5)
    a, b = (
        changed(own, seen=(np.datetime64(start) + rng.integers(0, 300, len(own))).astype(str))
        for own, start in ((a, "2011-01-01"), (b, "2021-01-01"))
    )
    fields = (*plain.linkage.settings.fields, Field("seen", ("seen",), ("seen",), "date"))
    assert len(linked(a, b, truth, Settings(fields=fields)).pairs ^ plain.pairs) <= 2
