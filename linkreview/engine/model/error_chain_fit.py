"""Fitting the error chain to weighted links, by Fisher scoring under a hierarchical prior."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.core.kernels import kernel
from linkreview.core.settings.estimation import ModelSettings
from linkreview.engine.model.error_chain import (
    BLANK,
    CLOSE,
    GROSS,
    IS_CLOSE,
    IS_GROSS,
    SAME,
    ErrorChain,
    error_rates,
    level_states,
    log_shares_of_states,
)
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.m_distribution import LinkCounts, with_blanks_as
from linkreview.engine.model.monotone import in_order_of_agreement

# The prior on how one field's error raises the log odds of another's. Terms of one sort share a mean, which is normal
# with this spread. Each departs from it by a Student t, whose heavy tail lets a move change several fields at once.
_SHARED_MEAN, _SHARED_SPREAD = 0.4, 0.4
_OWN_SCALE, _OWN_DEGREES = 0.5, 3.0
# With more fields than this, a field depends only on the first few and on those just before it.
_MOST_FIELDS_ALL_JOINED, _LEADING_FIELDS, _NEIGHBOURS = 16, 6, 2
_LONGEST_STEP = 3.0
# Sr and Jr are two people, and no file can teach otherwise, as they share all else. So this rate is not learned.
_OTHER_SUFFIX = 2e-5
_ORDER_OF_KINDS = (
    *("given_name", "family_name", "full_name", "date", "identifier", "middle_name", "number"),
    *("address", "postcode", "phone"),
)


class ChainFit:
    """The `chain` as it stands, and its `margins`. `u` holds the strangers' margins, which keep the levels in order."""

    def __init__(
        self, layout: LevelIndex, prior: LinkCounts, u: Floats, kinds: Sequence[str], settings: ModelSettings
    ) -> None:
        self._layout, self._settings = layout, settings
        states = level_states(layout, layout.normalised(prior.levels), u)
        is_suffix = np.isin(kinds, "suffix")
        self._never_learned = layout.different[is_suffix]
        states[is_suffix[layout.field] & (states == GROSS)] = CLOSE
        states[self._never_learned] = GROSS
        # A gross error is as good as a stranger's value, so the prior spreads those as strangers do.
        gross = states == GROSS
        spread = u * (layout.by_field(prior.levels * gross) / layout.by_field(u * gross))[layout.field]
        levels = np.where(gross, (spread + np.minimum(prior.levels, 3 * spread)) / 2, prior.levels)
        self._prior, self.u = replace(prior, levels=levels), u
        by_chance, pairs = error_rates(layout, states, u)
        ceilings = by_chance / pairs
        rank = np.array([(*_ORDER_OF_KINDS, kind).index(kind) for kind in kinds])
        order = np.lexsort((-ceilings[:, IS_GROSS], rank))
        self._prior_errors, self._prior_trials = error_rates(layout, states, prior.levels)
        rates = np.clip(self._prior_errors / self._prior_trials / np.maximum(ceilings, 1e-12), 1e-6, 0.9)
        rates[is_suffix, IS_GROSS] = _OTHER_SUFFIX / ceilings[is_suffix, IS_GROSS].clip(2 * _OTHER_SUFFIX)
        self._prior_errors = rates * ceilings * self._prior_trials

        free = _free_terms(order, ceilings > 0, u[layout.missing] > 0.002, settings.dependence or settings.messiness)
        free[:, :, is_suffix, IS_GROSS] = False
        self._places = np.nonzero(free)
        self._numbers = np.where(free, np.cumsum(free).reshape(free.shape) - 1, -1)
        _, state, _, regression = self._places
        self._sorts = [np.flatnonzero((state == s) & (regression == r)) for s in (CLOSE, GROSS, BLANK) for r in (0, 1)]
        # Each error can add to all that follow, so with many fields each is expected to add less.
        self._scale = min(1.0, 6 / layout.fields) * settings.messiness
        self._means = np.isin(state, (CLOSE, GROSS)) * _SHARED_MEAN * self._scale
        terms = np.zeros(free.shape)
        terms[self._places] = self._means
        terms[-1, SAME] = np.log(rates / (1 - rates))
        self.chain = ErrorChain(states, self._count(states, np.zeros(layout.size)), order, ceilings, terms)

    def step(self, states: Levels, links: Floats, at_levels: Floats) -> None:
        """One step of Fisher scoring. `links` counts the links with each row of `states`, and `at_levels` by level."""
        chain, size = self.chain, len(self._means)
        terms, gradient, information = chain.terms.copy(), np.zeros(size), np.zeros((size, size))
        _scores(states, links, np.exp(terms), chain.ceilings, self._numbers, gradient, information)
        pull, precision = self._prior_terms(terms[self._places])
        gradient += pull
        # The damping keeps a coefficient whose information is nearly nil from leaping.
        hessian = information + np.tril(information, -1).T + precision + np.diag(np.abs(gradient)) / _LONGEST_STEP
        terms[self._places] += np.clip(np.linalg.solve(hessian, gradient), -_LONGEST_STEP, _LONGEST_STEP)
        self.chain = replace(chain, terms=terms, log_within=self._count(chain.states, at_levels))

    def _count(self, states: Levels, at_levels: Floats) -> Floats:
        """Renews the margins, and returns the log of each level's share of its state."""
        counts = LinkCounts(self._prior.levels + at_levels, self._prior.bands + at_levels).by_level(self._layout)
        known = self._layout.by_field(counts * ~self._layout.missing)[self._layout.field]
        counts[self._never_learned] = _OTHER_SUFFIX * known[self._never_learned]
        counts = in_order_of_agreement(self._layout, counts + 1e-12, self.u)
        self.margins = with_blanks_as(self._layout, counts, self.u)
        return log_shares_of_states(self._layout, states, counts)

    def _prior_terms(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The gradient of the log prior, and its precision matrix, with the t's scales as they now stand."""
        precision = np.zeros((len(coefficients),) * 2)
        apart = coefficients - self._means
        scale = _OWN_SCALE if self._settings.dependence else 0.01
        shared = (_SHARED_SPREAD * self._scale) ** 2 + 1e-6
        for sort in filter(len, self._sorts):
            own = apart[sort] - np.median(np.append(apart[sort], 0))
            inverse = (_OWN_DEGREES + 1) / (_OWN_DEGREES * scale**2 + own**2 + scale**2)
            precision[np.ix_(sort, sort)] = np.diag(inverse) - np.outer(inverse, inverse) / (1 / shared + inverse.sum())
        pull = -precision @ apart
        # The intercepts' prior is so many links, with the errors that the prior on m gives them.
        free = self._numbers[-1, SAME] >= 0
        numbers, ceilings = self._numbers[-1, SAME][free], self.chain.ceilings[free]
        share = 1 / (1 + np.exp(-coefficients[numbers]))
        errors, trials = self._prior_errors[free], self._prior_trials[free]
        slope = (1 - share) / (1 - ceilings * share)
        pull[numbers] += (errors - trials * ceilings * share) * slope + 0.1 * (1 - 2 * share)
        precision[numbers, numbers] += trials * ceilings * share * (1 - share) * slope + 0.1
        return pull, precision


def _free_terms(order: Ints, possible: Flags, has_blanks: Flags, joined: bool) -> Flags:
    """Which entries of an ErrorChain's terms are learned. `possible` is (fields, 2), like the ceilings."""
    fields = len(order)
    place = np.argsort(order)
    gap = place - place[:, None]
    near = (fields <= _MOST_FIELDS_ALL_JOINED) | (place[:, None] < _LEADING_FIELDS) | (np.abs(gap) <= _NEIGHBOURS)
    free = np.zeros((fields + 1, 4, fields, 2), bool)
    free[:-1, CLOSE] = (joined & near & (gap > 0) & possible[:, IS_CLOSE, None])[..., None]
    free[:-1, GROSS] = (joined & near & (gap > 0))[..., None]
    free[:-1, BLANK] = (joined & near & (gap != 0) & has_blanks[:, None])[..., None]
    free[-1, SAME] = True
    return free & possible


@kernel
def _scores(
    states: Levels,
    links: Floats,
    factors: Floats,
    ceilings: Floats,
    numbers: Ints,
    gradient: Floats,
    information: Floats,
) -> None:
    """Adds up the links' scores, and the lower triangle of their Fisher information."""
    fields = states.shape[1]
    terms = np.empty(fields + 1, np.int64)
    for row in range(len(states)):
        for field in range(fields if links[row] > 1e-6 else 0):
            state = states[row, field]
            for regression in range(0 if state == BLANK else 1 if state == GROSS else 2):
                size, odds = 0, 1.0
                for other in range(fields + 1):
                    given = states[row, other] if other < fields else np.uint8(SAME)
                    if numbers[other, given, field, regression] >= 0:
                        terms[size] = numbers[other, given, field, regression]
                        odds *= factors[other, given, field, regression]
                        size += 1
                ceiling, happened = ceilings[field, regression], state == (GROSS if regression == IS_GROSS else CLOSE)
                chance, slope = ceiling * odds / (1 + odds), 1 / (1 + (1 - ceiling) * odds)
                for one in range(size):
                    gradient[terms[one]] += links[row] * (happened - chance) * slope
                    for two in range(one + 1):
                        information[terms[one], terms[two]] += links[row] * chance * slope / (1 + odds)
