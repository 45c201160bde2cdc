import math

import numpy as np
import pytest
from scipy import stats

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.results.regression import fit_regression, pool, regress
from linkreview.results.run_results import Results
from tests.results.made import FIELDS, run_on, with_columns
from tests.results.simulations import regression_coverage


def test_regression_finds_a_relation_across_the_files(example):
    rng = np.random.default_rng(0)
    age, tenure, income = rng.uniform(20, 70, 600), rng.choice([1, 2, 3], 600, p=[0.6, 0.2, 0.2]), rng.normal(size=400)
    a, b = example.truth.T
    income[b] += 0.2 * age[a] + 3 * (tenure[a] == 2)
    cells = ["refused", *income[1:]]
    linkage = run_on(
        with_columns(example.a, age=age, tenure=tenure), with_columns(example.b, income=cells), fields=FIELDS
    )
    found = fit_regression(Results(linkage), "b", "income", ["age"], ["tenure"], Progress(), draws=5)
    assert found.terms == ("(intercept)", "age", "tenure = 2", "tenure = 3")
    assert (abs(found.fit.estimate - [0, 0.2, 3, 0]) < 3 * found.fit.standard_error).all()
    with pytest.raises(InputError, match="does not hold numbers"):
        fit_regression(Results(linkage), "b", "sex", ["age"], [], Progress())


def first(links):
    return np.column_stack([np.arange(links)] * 2)


def test_identical_draws_give_ordinary_least_squares():
    rng = np.random.default_rng(2)
    x, y = rng.normal(1e6, 1e3, (200, 1)), rng.normal(size=200)
    y[7] = np.nan
    fit, plain = regress(x, y, [first(200)] * 3), stats.linregress(np.delete(x, 7), np.delete(y, 7))
    assert fit.pairs == 199
    assert fit.estimate == pytest.approx([plain.intercept, plain.slope])
    assert fit.standard_error == pytest.approx([plain.intercept_stderr, plain.stderr])


def test_rubins_rules_by_hand():
    fit = pool(np.array([[1.0], [2.0], [3.0]]), np.array([[0.5], [1.0], [1.5]]), 1e9)
    assert fit.standard_error**2 == pytest.approx(1 + 4 / 3)
    assert fit.high == pytest.approx(2 + stats.t.ppf(0.975, 2 * (1 + 3 / 4) ** 2) * math.sqrt(7 / 3))


def test_pooled_intervals_cover():
    assert regression_coverage(150, draws=5) == pytest.approx(0.95, abs=0.04)


def test_a_redundant_predictor_is_refused():
    x = np.arange(20.0)[:, None] * [1, 2]
    with pytest.raises(InputError, match="follows from the others"):
        regress(x, x[:, 0], [first(20)] * 2)
