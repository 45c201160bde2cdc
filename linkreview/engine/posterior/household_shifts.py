"""What decisions add to the log odds of their housemates' pairs."""

from dataclasses import replace

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.constraints import Constraints
from linkreview.core.groups import gather
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.model.households.terms import HouseholdTerms

_STEPS_TO_A_UNIT = 64


class HouseholdShifts:
    """A pair's shift depends only on the decisions that bear on the pairs of its two households."""

    def __init__(self, terms: HouseholdTerms, a: Ints, b: Ints) -> None:
        self._terms, self._a, self._b, members = terms, a, b, terms.members
        self._homes = np.column_stack([members.home[a], members.home[b + members.n_a]])
        self._starts, order = gather(self._homes.ravel(), len(members.sizes))
        self._pairs = order >> 1

    def given(self, constraints: Constraints) -> tuple[Ints, Floats]:
        """The pairs that these constraints may shift, and their shifts."""
        members, is_open = self._terms.members, constraints.open(self._a, self._b)
        a, b = constraints.accepted[:, 0], constraints.accepted[:, 1] + members.n_a
        partner = np.full(len(members.home), -1)
        partner[a], partner[b] = b, a
        return self.around(np.concatenate([a, b, self._a[~is_open], self._b[~is_open] + members.n_a]), is_open, partner)

    def around(self, records: Ints, is_open: Flags, partner: Ints) -> tuple[Ints, Floats]:
        """The pairs of these records' households, and their shifts.

        Records of B are numbered after those of A. `partner` is each record's accepted partner, or negative.
        """
        members = self._terms.members
        wanted = self._pairs_of(np.unique(members.home[records]))
        if not len(wanted):
            return wanted, np.empty(0)
        homes = np.unique(self._homes[wanted])
        pairs, people = self._pairs_of(homes), members.in_homes(homes)[0]
        people = people[partner[people] >= 0]
        a = np.unique(np.minimum(people, partner[people]))
        accepted = np.column_stack([a, partner[a] - members.n_a])
        shifts = self._terms.take(pairs).shifts(self._a[pairs], self._b[pairs], is_open[pairs], accepted)
        # Rounding takes out the last digits, which depend on what else was in the sums.
        return wanted, np.round(shifts[np.searchsorted(pairs, wanted)] * _STEPS_TO_A_UNIT) / _STEPS_TO_A_UNIT

    def _pairs_of(self, homes: Ints) -> Ints:
        first = self._starts[homes]
        sizes = self._starts[homes + 1] - first
        return np.unique(self._pairs[np.arange(sizes.sum()) + np.repeat(first - np.cumsum(sizes) + sizes, sizes)])


def given_decisions(fit: Fit, candidates: int, constraints: Constraints) -> Fit:
    """The fit with a pattern of its own for each candidate that the decisions shift. Its pairs keep their order."""
    if not fit.households or not any(map(len, vars(constraints).values())):
        return fit
    pairs, shifts = HouseholdShifts(fit.households, fit.a[:candidates], fit.b[:candidates]).given(constraints)
    pairs, shifts = pairs[shifts != 0], shifts[shifts != 0]
    pattern, before = fit.pattern.copy(), fit.pattern[pairs]
    pattern[pairs] = len(fit.patterns) + np.arange(len(pairs))
    patterns = np.vstack([fit.patterns, fit.patterns[before]])
    weights = np.append(fit.pattern_weights, fit.pattern_weights[before] + shifts)
    return replace(fit, pattern=pattern, patterns=patterns, pattern_weights=weights)
