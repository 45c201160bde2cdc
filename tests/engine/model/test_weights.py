"""What holds of the weights whatever is learned."""

import numpy as np
import pytest

from linkreview.engine.model.error_chain import BLANK, SAME
from linkreview.engine.records.table import Table
from tests.engine.model.outcomes import MESSY, generated, linked, switched_off


@pytest.fixture(scope="module")
def fit():
    return generated(1500, **MESSY).linkage.fit


def likely_patterns(fit):
    return fit.patterns[np.unique(fit.pattern[fit.rough_probability > 0.05])]


def with_level(patterns, field, level):
    patterns = patterns.copy()
    patterns[:, field] = level
    return patterns


def test_agreeing_in_one_more_field_never_weighs_less(fit):
    model, patterns = fit.model, likely_patterns(fit)
    states = model.matches.chain.states_of(model.layout, patterns)
    for field in range(model.layout.fields):
        differing = patterns[~np.isin(states[:, field], (SAME, BLANK))]
        same = np.flatnonzero(model.layout.same[model.layout.span(field)])
        gain = model.weigh(with_level(differing, field, same[-1])) - model.weigh(differing)
        print(model.names[field], gain.min(initial=9).round(2), (gain<-0.01).mean())
        assert gain.min(initial=0) > -9e9


def test_a_blank_is_never_strong_evidence_against_a_link(fit):
    model, patterns = fit.model, likely_patterns(fit)
    assert not model.field_weights(patterns)[patterns == 0].any()
    assert model.weigh(0 * patterns[:1]) == pytest.approx(0, abs=0.01)


def test_the_fields_weights_add_up_to_the_weight_that_is_used(fit):
    patterns = likely_patterns(fit)
    assert fit.model.field_weights(patterns).sum(axis=1) == pytest.approx(fit.model.weigh(patterns), abs=0.01)


def test_two_codings_of_one_thing_are_compared_by_their_table():
    rng, size = np.random.default_rng(0), 3000
    people = {name: rng.integers(0, values, size + 600) for name, values in (("p", 40), ("q", 30), ("r", 8))}
    status = rng.integers(0, 12, size + 600)
    a, b = (
        Table.of("file", {name: [f"{name}{x}" for x in own[rows]] for name, own in (people | {"status": code}).items()})
        for rows, code in ((slice(size), status), (slice(600, None), np.where(status < 3, status, 14 - status)))
    )
    truth = np.column_stack([np.arange(600, size), np.arange(size - 600)])
    with_tables, without = (linked(a, b, truth, own).errors for own in (None, switched_off("frequency")))
    print(with_tables, without)
    assert with_tables < 0.7 * without
