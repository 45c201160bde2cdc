import numpy as np
import pytest
from scipy import stats

from linkreview.core.errors import InputError
from linkreview.results.regression.columns import fit_regression
from linkreview.results.regression.lahiri_larsen import regress
from linkreview.results.run_results import Results
from tests.results.made import FIELDS, run_on, with_columns


def test_regression_finds_a_relation_across_the_files(example):
    rng = np.random.default_rng(0)
    age, tenure, income = rng.uniform(20, 70, 600), rng.choice([1, 2, 3], 600, p=[0.6, 0.2, 0.2]), rng.normal(size=400)
    a, b = example.truth.T
    income[b] += 0.2 * age[a] + 3 * (tenure[a] == 2)
    cells = ["refused", *income[1:]]
    linkage = run_on(
        with_columns(example.a, age=age, tenure=tenure), with_columns(example.b, income=cells), fields=FIELDS
    )
    found = fit_regression(Results(linkage), "b", "income", ["age"], ["tenure"])
    assert found.terms == ("(intercept)", "age", "tenure = 2", "tenure = 3")
    assert (abs(found.fit.estimate - [0, 0.2, 3, 0]) < 3 * found.fit.standard_error).all()
    with pytest.raises(InputError, match="does not hold numbers"):
        fit_regression(Results(linkage), "b", "sex", ["age"], [])


def diagonal(links):
    return np.column_stack([np.arange(links)] * 2)


def test_certain_links_give_ordinary_least_squares():
    rng = np.random.default_rng(2)
    x, y = rng.normal(1e6, 1e3, (2000, 1)), rng.normal(size=2000)
    y[7] = np.nan
    fit, plain = regress(x, y, diagonal(2000), np.ones(2000)), stats.linregress(np.delete(x, 7), np.delete(y, 7))
    assert fit.records == 1999 and fit.estimate == pytest.approx([plain.intercept, plain.slope])
    assert fit.standard_error == pytest.approx([plain.intercept_stderr, plain.stderr], rel=0.06)
    assert fit.linkage_share_of_variance == pytest.approx([0, 0], abs=1e-6)


@pytest.mark.parametrize("resemblance", [0, 0.9])
def test_false_links_do_not_move_the_slope(resemblance):
    """Each record has two candidates and may have neither. False ones resemble it if the files were linked on x."""
    rng, size, fits, plain = np.random.default_rng(4), 1500, [], []
    pairs = np.column_stack([np.arange(2 * size), np.tile(np.arange(size), 2)])
    for _ in range(200):
        chance = rng.dirichlet([1.2, 0.1, 0.25], size)
        partner = (rng.random((size, 1)) > chance.cumsum(axis=1)).sum(axis=1)
        x = resemblance * rng.normal(size=size) + np.sqrt(1 - resemblance**2) * rng.normal(size=(3, size))
        y = 3 + 2 * x[partner, np.arange(size)] + rng.normal(size=size)
        fit = regress(x[:2].reshape(-1, 1), y, pairs, chance[:, :2].T.ravel())
        fits.append((fit.estimate[1], fit.low[1] <= 2 <= fit.high[1], fit.linkage_share_of_variance[1]))
        plain.append(np.polyfit(x[0, chance[:, 0] > 0.5], y[chance[:, 0] > 0.5], 1)[0])
    slope, held, share = np.mean(fits, axis=0)
    assert slope == pytest.approx(2, abs=0.012) and held == pytest.approx(0.95, abs=0.04)
    assert np.mean(plain) < 1.96 and 0.1 < share < 0.9


@pytest.mark.parametrize("factors", [[1, 2], [1, 0]])
def test_a_redundant_predictor_is_refused(factors):
    x = np.arange(20.0)[:, None] * factors
    with pytest.raises(InputError, match="follows from the others"):
        regress(x, x[:, 0], diagonal(20), np.ones(20))
