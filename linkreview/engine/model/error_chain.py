"""m for the default model: how the errors of a true pair go together, as a chain of logistic regressions.

Each field of a pair is in one state: the same, close, grossly different or blank. The fields are taken in a fixed
order, and the odds of each one's state depend on the states of those before it and on which fields are blank. So one
event, such as a move, costs once however many fields it changes, and a record with one error is likelier to have more.
The blanks are taken as given, and are no evidence themselves.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels, for_kernel, sums_by
from linkreview.core.kernels import kernel
from linkreview.engine.model.level_index import LevelIndex

SAME, CLOSE, GROSS, BLANK = range(4)
# A field has two regressions: whether it is grossly different, and if not, whether it is only close.
IS_GROSS, IS_CLOSE = range(2)


@dataclass(frozen=True, eq=False)
class ErrorChain:
    """`states` and `log_within` have one entry a level: its state, and the log of its share of that state.

    `terms` is (fields + 1, 4, fields, 2): what a field in a state adds to the log odds of another's two regressions.
    Its last row holds the intercepts, under the state SAME.
    `ceilings` is (fields, 2): the two probabilities among strangers. An error at worst makes a value look like a
    stranger's (the hit-miss model), so each probability is its ceiling times the logistic function.
    """

    states: Levels
    log_within: Floats
    order: Ints
    ceilings: Floats
    terms: Floats

    def states_of(self, layout: LevelIndex, patterns: Levels) -> Levels:
        return layout.relabelled(patterns, self.states)

    def log_density(self, layout: LevelIndex, patterns: Levels) -> Floats:
        """Of each pattern, given its blanks."""
        states, places = layout.distinct(self.states_of(layout, patterns))
        return self.log_state_density(states)[places] + layout.total(patterns, self.log_within)

    def log_state_density(self, states: Levels) -> Floats:
        """Of each row of (pairs, fields) states, given its blanks."""
        result = np.empty(len(states))
        _log_states(for_kernel(states, np.uint8), np.exp(self.terms), for_kernel(self.ceilings), result)
        return result

    def without(self, fields: Flags) -> "ErrorChain":
        """The chain for patterns in which these fields have been blanked, and so say nothing of the rest."""
        return replace(self, terms=self.terms * ~np.append(fields, False)[:, None, None, None])

    def messier(self, log_odds: float) -> "ErrorChain":
        terms = self.terms.copy()
        terms[-1, SAME] += log_odds
        return replace(self, terms=terms)

    def with_independent_errors(self, rate: float) -> "ErrorChain":
        return replace(self, terms=0 * self.terms).messier(float(np.log(rate / (1 - rate))))

    def draw(self, layout: LevelIndex, blank: Flags, rng: np.random.Generator) -> Levels:
        """A pattern for each row of (pairs, fields) blanks."""
        log_odds = self.terms[-1, SAME] + np.tensordot(blank * 1.0, self.terms[:-1, BLANK], 1)
        patterns = np.zeros(blank.shape, np.uint8)
        for field in self.order:
            span = layout.span(field)
            hit = rng.random((len(blank), 2)) * (1 + np.exp(-log_odds[:, field])) < self.ceilings[field]
            state = np.where(hit[:, IS_GROSS], GROSS, hit[:, IS_CLOSE] * CLOSE)
            # With the levels sorted by state, a state's number plus a uniform draw picks one of its levels.
            levels = 1 + np.argsort(self.states[span][1:], kind="stable")
            shares, own = np.exp(self.log_within[span][levels]), self.states[span][levels]
            ends = np.cumsum(shares) - np.searchsorted(np.unique(own), own) + own
            picked = np.searchsorted(ends, state + rng.random(len(blank)) * (1 - 1e-9) + 1e-10)
            patterns[:, field] = levels[np.minimum(picked, len(levels) - 1)] * ~blank[:, field]
            wrong = np.flatnonzero((state != SAME) & ~blank[:, field])
            log_odds[wrong] += self.terms[field, state[wrong]]
        return patterns


def level_states(layout: LevelIndex, m: Floats, u: Floats) -> Levels:
    """A level is gross if strangers reach it more often than true pairs are expected to, and so is a field's last."""
    gross = layout.base_totals(m) < layout.base_totals(u)
    gross[layout.different] = True
    return np.select([layout.missing, layout.same, gross], [BLANK, SAME, GROSS], CLOSE).astype(np.uint8)


def error_rates(layout: LevelIndex, states: Levels, counts: Floats) -> tuple[Floats, Floats]:
    """From counts at each level, the (fields, 2) successes and trials of each field's two regressions."""
    same, close, gross, _ = sums_by(4 * layout.field + states, counts, 4 * layout.fields).reshape(-1, 4).T
    return np.column_stack([gross, close]), np.column_stack([same + close + gross, same + close])


def log_shares_of_states(layout: LevelIndex, states: Levels, counts: Floats) -> Floats:
    groups = 4 * layout.field + states
    return np.log(counts / sums_by(groups, counts)[groups])


@kernel
def _log_states(states: Levels, factors: Floats, ceilings: Floats, result: Floats) -> None:
    fields = states.shape[1]
    odds = np.empty((fields, 2))
    for row in range(len(states)):
        for field in range(fields):
            odds[field, 0], odds[field, 1] = factors[fields, 0, field, 0], factors[fields, 0, field, 1]
        for other in range(fields):
            state = states[row, other]
            if state != SAME:
                for field in range(fields):
                    odds[field, 0] *= factors[other, state, field, 0]
                    odds[field, 1] *= factors[other, state, field, 1]
        total, product = 0.0, 1.0
        for field in range(fields):
            state = states[row, field]
            if state == BLANK:
                continue
            gross, close = odds[field, IS_GROSS], odds[field, IS_CLOSE]
            if state == GROSS:
                product *= ceilings[field, IS_GROSS] * gross / (1 + gross)
            else:
                hit = ceilings[field, IS_CLOSE] * close
                outcome = hit if state == CLOSE else 1 + (1 - ceilings[field, IS_CLOSE]) * close
                product *= (1 + (1 - ceilings[field, IS_GROSS]) * gross) * outcome / ((1 + gross) * (1 + close))
            if product < 1e-200:
                total, product = total + np.log(product), 1.0
        result[row] = total + np.log(product)
