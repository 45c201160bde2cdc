"""What decisions add to the log odds of their housemates' pairs."""

from dataclasses import replace

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, distinct, run_places
from linkreview.core.constraints import Constraints
from linkreview.core.label_index import LabelIndex
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.households.terms import HouseholdTerms

_STEPS_TO_A_UNIT = 64


class HouseholdShifts:
    """A pair's shift depends only on the decisions that bear on the pairs of its two households.

    Records of B are numbered after those of A. Only those that are in a pair or in a decision are looked at.
    """

    def __init__(self, terms: HouseholdTerms, a: Ints, b: Ints) -> None:
        self._terms, self._a, self._b = terms, a, b
        self._home, self._n_a = terms.members.home, terms.members.n_a
        self._homes = self._home[np.column_stack([a, b + self._n_a])]
        self._ends = LabelIndex.build(self._homes.ravel(), len(self._home))
        # (3, n): the household of each record that has an accepted partner, in order; the record; and that partner.
        self._accepted = np.empty((3, 0), np.int32)

    def given(self, constraints: Constraints) -> tuple[Ints, Floats]:
        """Take these constraints as the first. Returns the pairs that they may shift, and their shifts."""
        a, b = constraints.accepted[:, 0], constraints.accepted[:, 1] + self._n_a
        is_open = constraints.open(self._a, self._b)
        self.repartner(np.append(a, b), np.append(b, a))
        return self.around(np.append(a, b), np.flatnonzero(~is_open), is_open)

    def repartner(self, records: Ints, partners: Ints) -> None:
        """These records' accepted partners are now these, or none where that is negative."""
        homes = self._home[records]
        near = self._accepted_in(distinct(homes))
        kept = np.delete(self._accepted, near[np.isin(self._accepted[1, near], records)], axis=1)
        new = np.array([homes, records, partners], np.int32)[:, partners >= 0]
        new = new[:, np.argsort(new[0])]
        self._accepted = np.insert(kept, np.searchsorted(kept[0], new[0]), new, axis=1)

    def around(self, records: Ints, pairs: Ints, is_open: Flags) -> tuple[Ints, Floats]:
        """The pairs of the households of these records and these pairs, and their shifts."""
        wanted = self._pairs_of(distinct(self._home[records], self._homes[pairs].ravel()))
        if not len(wanted):
            return wanted, np.empty(0)
        homes = distinct(self._homes[wanted].ravel())
        pairs, ends = self._pairs_of(homes), self._accepted[1:, self._accepted_in(homes)]
        linked_a, firsts = np.unique(ends.min(axis=0), return_index=True)
        # A member who is in none of the pairs adds nothing to their odds, so the files are cut down to those who are.
        rows_a, a = np.unique(np.append(self._a[pairs], linked_a), return_inverse=True)
        rows_b, b = np.unique(np.append(self._b[pairs] + self._n_a, ends.max(axis=0)[firsts]), return_inverse=True)
        members = Members(len(rows_a), np.unique(self._home[np.append(rows_a, rows_b)], return_inverse=True)[1])
        terms, count = HouseholdTerms(members, self._terms.columns[pairs]), len(pairs)
        shifts = terms.shifts(a[:count], b[:count], is_open[pairs], np.column_stack([a[count:], b[count:]]))
        # Rounding takes out the last digits, which depend on what else was in the sums.
        return wanted, np.round(shifts[np.searchsorted(pairs, wanted)] * _STEPS_TO_A_UNIT) / _STEPS_TO_A_UNIT

    def _pairs_of(self, homes: Ints) -> Ints:
        return distinct(self._ends.of_each(homes)[0] >> 1)

    def _accepted_in(self, homes: Ints) -> Ints:
        first, stop = np.searchsorted(self._accepted[0], np.array([homes, homes + 1], np.int32))
        return run_places(first, stop - first)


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
