"""What holds of the weights whatever is learned."""

import numpy as np
import pytest

from linkreview.engine.model.error_chain import GROSS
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


@pytest.mark.parametrize("name", ["first_name", "last_name", "birth_date", "sex"])
def test_agreeing_on_even_the_commonest_value_weighs_no_less_than_differing(fit, name):
    model, patterns, field = fit.model, likely_patterns(fit), fit.model.names.index(name)
    differing = patterns[model.matches.chain.states_of(model.layout, patterns)[:, field] == GROSS]
    commonest = np.flatnonzero(model.layout.same[model.layout.span(field)])[-1]
    assert (model.weigh(with_level(differing, field, commonest)) - model.weigh(differing)).min() > -0.01


@pytest.mark.parametrize("name", ["first_name", "last_name", "birth_date"])
def test_a_near_miss_weighs_no_less_than_differing(fit, name):
    model, patterns, field = fit.model, likely_patterns(fit), fit.model.names.index(name)
    levels = np.flatnonzero(~model.layout.same[model.layout.span(field)])[1:]
    different = model.weigh(with_level(patterns, field, levels[-1]))
    likely = different > 4
    gaps = [(model.weigh(with_level(patterns[likely], field, level)) - different[likely]).min() for level in levels]
    # A level that no link has reached can weigh so little that it is not put in order.
    assert np.quantile(gaps, 0.05) > -0.01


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
    assert with_tables < 0.7 * without
