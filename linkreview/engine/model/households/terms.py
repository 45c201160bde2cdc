"""The households' part in each kept pair's odds, in a form that can follow a reviewer's decisions."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.engine.model.households.graph import SUREST, HouseholdGraph
from linkreview.engine.model.households.members import Members

_OWN, _SHARED, _HOMES_FREE, _PEOPLE_FREE, _STAY = 0, slice(1, 3), slice(3, 5), slice(5, 7), slice(7, 9)
TERM_COLUMNS = 9
_NOTHING_SHARED = -500.0


def term_columns(own: Floats, shared: Floats, homes_free: Floats, people_free: Floats, stay: Floats) -> Floats:
    """The columns of HouseholdTerms. `own` has one entry a pair, and the others are (2, pairs) or broadcast to it."""
    columns = np.empty((len(own), TERM_COLUMNS), np.float32)
    columns[:, _OWN] = own
    for place, values in (_SHARED, shared), (_HOMES_FREE, homes_free), (_PEOPLE_FREE, people_free), (_STAY, stay):
        columns[:, place] = values.T
    return columns


@dataclass(frozen=True, eq=False)
class HouseholdTerms:
    """`columns` is (pairs, 9): a pair's own weight, and then two each of what its households share, how free each
    household is, how free its two people are and the odds `stay` of HouseholdRates, as the fit left them.
    """

    members: Members
    columns: Floats

    @property
    def own_weights(self) -> Floats:
        """Each pair's weight against two different members of one household."""
        return self.columns[:, _OWN]

    def take(self, pairs: Ints | slice) -> "HouseholdTerms":
        return HouseholdTerms(self.members, self.columns[pairs])

    def among(self, pairs: Ints, rows_a: Ints, rows_b: Ints) -> "HouseholdTerms":
        """These pairs' terms, for files that hold only these rows, in this order."""
        homes = (self.members.home[rows] for rows in (rows_a, rows_b + self.members.n_a))
        return HouseholdTerms(Members.of(*homes), self.columns[pairs])

    def shifts(self, a: Ints, b: Ints, is_open: Flags, accepted: Ints) -> Floats:
        """What decisions add to the log odds of the pairs, whose rows are `a` and `b`.

        `accepted` is (n, 2). The result is right for a pair if every pair of both its households is among those given.
        """
        extra = np.zeros((len(accepted), self.columns.shape[1]))
        extra[:, _SHARED] = _NOTHING_SHARED
        graph = HouseholdGraph(self.members, np.append(a, accepted[:, 0]), np.append(b, accepted[:, 1]))
        columns = np.vstack([self.columns, extra])[graph.order]
        shared, homes_free = (
            np.maximum.reduceat(columns[:, part], graph.starts[:-1]) for part in (_SHARED, _HOMES_FREE)
        )
        stay = np.maximum.reduceat(columns[:, _STAY], graph.starts[:-1])[graph.group].T + 1e-9
        links = stay * np.exp(np.minimum(columns[:, _OWN], SUREST)) * columns[:, _PEOPLE_FREE].T
        is_accepted, still_open = graph.order >= len(a), np.append(is_open, np.zeros(len(accepted), bool))[graph.order]
        decided = np.where(is_accepted, stay * np.exp(SUREST), links * still_open)
        shared = np.ascontiguousarray(shared.T)
        before, after = (
            graph.log_odds(shared, stay, graph.sums(shared, np.ascontiguousarray(own)), homes_free)[0]
            for own in (links, decided)
        )
        result = np.empty(len(columns))
        result[graph.order] = after - before
        return result[: len(a)] * is_open
