"""Large files are fitted in rounds. Here small ones are, so that they can be held against the fit of all the pairs."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from linkreview.core.constraints import Constraints, pair_keys
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.model import settled_links
from linkreview.engine.model.belief_propagation import strongest_rivals
from linkreview.engine.model.fit import fit
from linkreview.example import Recipe, generate
from linkreview.project.journal.decisions import Decision
from tests.engine.model.outcomes import appended, linked

RECIPE = Recipe(6000, 5000, seed=3, noise=1.5, movers=0.1, leavers=0.03)
COPIES = TWINS = 40


def in_rounds(patch):
    """Returns the list to which each fit adds its settled pairs."""
    patch.setattr("linkreview.engine.compare.blocking._LARGE_FILES", 1000)
    patch.setattr("linkreview.engine.model.problem._LEAST_SAMPLE", 100_000)
    patch.setattr(settled_links, "_SAMPLED_LINKS", 1200)
    settled, plain_links = [], settled_links._plain_links

    def noted(*arguments):
        found = plain_links(*arguments)
        settled.append(np.column_stack([found.a, found.b]))
        return found

    patch.setattr(settled_links, "_plain_links", noted)
    return settled


@pytest.fixture(scope="module")
def files():
    """B has some people twice, and both files have twins whose names differ in one letter."""
    made = generate(RECIPE)
    rows = made.truth[:: len(made.truth) // (COPIES + TWINS)][: COPIES + TWINS]

    def again(table, row, **changes):
        return {name: column[row] for name, column in table.columns.items()} | {"id": f"again {row}"} | changes

    copies = [again(made.b, row) for row in rows[:COPIES, 1]]
    twins = [
        [again(table, row, first_name=table["first_name"][row] + "a") for row in own]
        for table, own in ((made.a, rows[COPIES:, 0]), (made.b, rows[COPIES:, 1]))
    ]
    a, b = appended(made.a, *twins[0]), appended(made.b, *twins[1], *copies)
    new = np.arange(TWINS)
    return a, b, np.vstack([made.truth, np.column_stack([len(made.a) + new, len(made.b) + new])]), rows[:COPIES]


@pytest.fixture(scope="module")
def rounds(files):
    with pytest.MonkeyPatch.context() as patch:
        settled = in_rounds(patch)
        return linked(*files[:3]), settled[0]


def errors(outcome, files, turned=False):
    """But for the people whom B has twice, where either record is as right as the other."""
    wrong = outcome.pairs ^ set(map(tuple, outcome.truth.tolist()))
    return sum(pair[turned] not in files[3][:, 0] for pair in wrong)


def test_rounds_are_nearly_as_right_as_one_fit_of_all_the_pairs(files, rounds):
    outcome, whole = rounds[0], linked(*files[:3])
    assert errors(outcome, files) <= 1.3 * errors(whole, files) + 3
    assert outcome.count.interval[0] <= len(outcome.truth) <= outcome.count.interval[1]
    assert outcome.linkage.fit.theta == pytest.approx(whole.linkage.fit.theta, abs=0.1)
    assert outcome.linkage.fit.pairs_compared < whole.linkage.fit.pairs_compared / 5


def test_most_links_are_settled_and_none_wrongly(files, rounds):
    outcome, settled = rounds
    assert len(settled) > 0.7 * len(outcome.truth)
    assert outcome.is_true(*settled.T).all()
    assert not np.isin(files[3][:, 0], settled[:, 0]).any()
    a, _, probability, _ = outcome.candidates
    assert probability[np.isin(a, files[3][:, 0])].max() < 0.7


def test_twins_whose_names_agree_are_not_linked_crosswise_unseen(files, rounds):
    names_a, names_b = (table["first_name"] for table in files[:2])
    agreeing = {a: b for a, b in files[2][-TWINS:].tolist() if names_a[a] == names_b[b]}
    assert len(agreeing) > TWINS / 2
    assert all(agreeing.get(a, b) == b for a, b in rounds[0].auto_pairs)


def test_a_settled_link_can_be_overturned(files, monkeypatch):
    settled = in_rounds(monkeypatch)
    outcome = linked(*files[:3])
    linkage, (a, b) = outcome.linkage, settled[0][0].tolist()
    linkage.record([linkage.journal.draft([Decision(a, b, "reject")], "reviewer")])
    assert (a, b) not in outcome.pairs

    other = settled[0][1:200]
    again = fit(linkage.comparison, linkage.settings, Constraints(other, np.array([[a, b]])), Progress())
    assert not np.isin(np.append(other[:, 0], a), settled[1][:, 0]).any()
    assert np.isin(pair_keys(*other.T), pair_keys(again.a, again.b)[again.best_links]).all()


def test_neither_row_order_nor_the_number_of_threads_matters(files, rounds, monkeypatch):
    in_rounds(monkeypatch)
    (a, b, *_), first = files, rounds[0].linkage
    with threadpool_limits(1, "blas"):
        alone = fit(first.comparison, first.settings, Constraints(), Progress(workers=1))
    assert np.array_equal(alone.weights, first.fit.weights)
    turned = linked(a.take(np.arange(len(a))[::-1]), b).auto_pairs
    assert {(len(a) - 1 - row, other) for row, other in turned} == rounds[0].auto_pairs


def test_the_smaller_file_may_come_first(files, rounds, monkeypatch):
    settled, (a, b, truth, _) = in_rounds(monkeypatch), files
    assert errors(linked(b, a, truth[:, ::-1]), files, turned=True) <= 1.2 * errors(rounds[0], files) + 3
    assert len(settled[0]) > 0.7 * len(truth)


def test_the_analysts_own_passes_are_narrowed_first_and_never_exceeded(files, rounds, monkeypatch):
    settled = in_rounds(monkeypatch)
    monkeypatch.setattr(settled_links, "_SAMPLED_LINKS", 600)
    passes = Pass(("birth_date:year",)), Pass(("last_name", "birth_date")), Pass(("postcode",))
    outcome = linked(*files[:3], Settings(passes=passes, model=Settings().model.replace(households=False)))
    assert len(settled[0]) > 0.4 * len(outcome.truth)
    assert outcome.errors < 0.05 * len(outcome.truth)
    rows = outcome.links.a, outcome.links.b
    a, b = ({name: table[name].cells(own) for name in table.columns} for table, own in zip(files, rows, strict=False))
    years = [np.array([day[:4] for day in side["birth_date"]]) for side in (a, b)]
    assert ((years[0] == years[1]) | (a["postcode"] == b["postcode"])).all()


def test_the_strongest_rival_is_that_of_a_plain_search():
    rng = np.random.default_rng(0)
    a, b, weights = rng.integers(0, 60, 90), 10**6 * rng.integers(0, 60, 90), rng.integers(0, 9, 90) * 1.0
    shares_a_record = ((a[:, None] == a) | (b[:, None] == b)) & ~np.eye(90, dtype=bool)
    assert np.array_equal(strongest_rivals(a, b, weights), np.where(shares_a_record, weights, -np.inf).max(axis=1))
