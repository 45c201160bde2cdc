"""A fit is shown as it was saved, whatever has become of the comparators."""

from dataclasses import replace

import numpy as np
import pytest

from linkreview.core.progress import Progress
from linkreview.engine.compare.encode import encode
from linkreview.project.state import Stage
from linkreview.project.weigher import Weigher


@pytest.fixture
def pairs(linkage):
    """The kept pairs, and then as many at random."""
    linkage.run(Stage.COMPARE)
    fit, rng = linkage.fit, np.random.default_rng(1)
    return [np.append(rows, rng.integers(size, size=len(rows))) for rows, size in ((fit.a, fit.n_a), (fit.b, fit.n_b))]


def test_with_the_same_comparators_it_changes_nothing(linkage, pairs):
    levels, kept = linkage.comparison.levels(*pairs), len(linkage.fit.a)
    assert np.array_equal(linkage.weigher.levels(*pairs), levels)
    assert np.array_equal(linkage.weigher.weights(*pairs)[:kept], linkage.fit.weights)


def test_with_other_comparators_kept_pairs_are_as_saved_and_the_rest_agree_as_they_do_today(linkage, pairs):
    settings, fit, kept = linkage.settings, linkage.fit, len(linkage.fit.a)
    fields = tuple(field.replace(kind="edit_distance", cuts=None, swaps_with=None) for field in settings.fields[::-1])
    tables = linkage.records("a").compared, linkage.records("b").compared
    today = encode(*tables, settings.replace(fields=fields), Progress())
    weigher = Weigher(fit, today)
    levels = weigher.levels(*pairs)
    assert np.array_equal(levels[:kept], fit.patterns[fit.pattern])
    assert np.array_equal(weigher.weights(*pairs)[:kept], fit.weights)
    others = np.flatnonzero(~weigher._kept(*pairs)[0])
    for field, fresh in zip(today.fields, today.levels(*pairs)[others].T, strict=True):
        place = fit.model.names.index(field.name)
        then, now = np.array(weigher.agreement(place)), np.array(field.agreement)[fresh]
        assert np.array_equal(then[levels[others, place]], np.where(np.isin(now, then), now, then[0]))
    without = Weigher(fit, replace(today, fields=today.fields[1:]))
    assert not without.levels(*pairs)[others, fit.model.names.index(today.fields[0].name)].any()
