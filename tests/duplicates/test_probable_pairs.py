from dataclasses import replace

import numpy as np
import pytest

from linkreview.core.constraints import pair_keys
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design
from linkreview.duplicates import alike_pairs, probable_pairs
from linkreview.duplicates.probable_pairs import probable_duplicates
from linkreview.example import AreaSample, Recipe, generate
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from linkreview.results.population.coverage import estimate_coverage
from linkreview.results.run_results import Results
from tests.results.made import run_on


def test_the_probabilities_add_up_to_the_duplicates_and_not_to_the_twins(monkeypatch):
    recipe = Recipe(2500, areas=AreaSample(fractions=(0.5, 0.5, 0.5)), movers=0.03)
    made = generate(replace(recipe, duplicates=0.04))
    linkage = run_on(made.a, made.b)
    found = probable_duplicates(linkage, "a", None, Progress())
    true = np.isin(pair_keys(*found.pairs.T), pair_keys(*np.sort(made.duplicates).T))
    assert found.probability.sum() == pytest.approx(len(made.duplicates), rel=0.08)
    assert found.probability[~true].sum() < 0.06 * len(made.duplicates)
    assert probable_duplicates(linkage, "b", None, Progress()).probability.sum() < 1.5

    # The duplicates of some records are found wherever the other return is.
    rows = np.arange(0, len(made.a), 2)
    some = probable_duplicates(linkage, "a", rows, Progress())
    assert np.isin(some.pairs, rows).any(axis=1).all()
    assert some.probability.sum() == pytest.approx(np.isin(made.duplicates, rows).any(axis=1).sum(), rel=0.12)

    # The rough weights by which a large file's pairs are sifted lose none of them.
    monkeypatch.setattr(alike_pairs, "FEW_PAIRS", 0)
    sifted = probable_duplicates(linkage, "a", None, Progress())
    assert sifted.probability.sum() == pytest.approx(found.probability.sum(), rel=1e-3)


def test_initials_and_a_year_of_birth_make_no_duplicates():
    made = generate(Recipe(1500, 1500, initials_only=True))
    a, b = (table.only(["id", "first_initial", "last_initial", "sex", "birth_year"]) for table in (made.a, made.b))
    linkage = run_on(a, b)
    assert not len(probable_duplicates(linkage, "a", None, Progress()).pairs)
    coverage = estimate_coverage(Results(linkage).under(Design("two_lists")), Progress())
    assert coverage.total.erroneous.value == 0 and any("namesakes" in each for each in coverage.cautions)


def test_a_project_keeps_its_search_until_the_fit_changes(linkage, monkeypatch):
    first, searches = probable_duplicates(linkage, "a", None, Progress()), []
    monkeypatch.setattr(probable_pairs, "_search", lambda *_: searches.append(1) or first)
    with Linkage.open(linkage.path, read_only=True) as reopened:
        assert np.array_equal(probable_duplicates(reopened, "a", None, Progress()).probability, first.probability)
        assert not searches
        for _ in range(2):
            probable_duplicates(reopened, "a", np.arange(50), Progress())
    linkage.run(Stage.FIT, again=Stage.FIT)
    probable_duplicates(linkage, "a", None, Progress())
    assert len(searches) == 2
