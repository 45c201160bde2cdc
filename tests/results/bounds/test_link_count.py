import numpy as np

from linkreview.core.progress import Progress
from linkreview.results.bounds.link_count import find_bounds
from linkreview.results.bounds.mean_bounds import Statistic, bound_mean
from linkreview.results.run_results import Results
from tests.results.made import FIELDS, KEY, run_on, with_columns


def test_bounds_hold_the_truth_and_distrust_a_low_error_rate(linkage, example):
    bounds = find_bounds(Results(linkage), KEY, Progress())
    low, high = bounds.safe.links_interval
    assert 0 < low <= len(example.truth) <= high and bounds.accepted.inside and not bounds.cautions
    assert bounds.error_rate_limit > 1 - bounds.close.are_close(*example.truth.T).mean()
    hopeful = find_bounds(Results(linkage), KEY, Progress(), error_rate=0.01)
    assert hopeful.as_asked.links_interval[1] < len(example.truth)
    assert hopeful.safe.links_interval == (low, 400) and "is below" in hopeful.cautions[0]
    looser = find_bounds(Results(linkage), (*KEY, "postcode"), Progress(), epsilon=1)
    assert low < looser.safe.links_interval[0] <= len(example.truth)
    cell = bound_mean(Results(linkage), looser, Statistic("cell", "b", ("sex",), "sex", ("f", "F")), Progress())
    both = (example.a["sex"].cells(example.truth[:, 0]) == "F") & (example.b["sex"].cells(example.truth[:, 1]) == "F")
    assert 0 < cell.low < both.mean() < cell.high < 1


def test_files_deduplicated_on_a_weak_key_lose_their_lower_end(example):
    rng = np.random.default_rng(0)
    keys = [divmod(rng.permutation(900)[: len(table)], 30) for table in (example.a, example.b)]
    a, b = (with_columns(table, x=x, y=y) for table, (x, y) in zip((example.a, example.b), keys, strict=True))
    linkage = run_on(a, b, fields=FIELDS)
    bounds = find_bounds(Results(linkage), ("x", "y"), Progress())
    assert bounds.as_asked.links_interval[0] > 200 and bounds.safe.links_interval[0] == 0
    assert "de-duplication" in bounds.cautions[0]
