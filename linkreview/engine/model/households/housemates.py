"""How a pair of people weighs once their two households are taken to be one."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.hashes import combined
from linkreview.engine.model.error_chain import ErrorChain
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.look_alikes import PERSONAL
from linkreview.engine.model.u_tree import UTree, fit_tree

# Where there are fewer pairs than this to learn from, the unlikely ones are drawn up to so many times as often.
_SAMPLED_PAIRS, _MOST_TIMES_SAMPLED = 3000, 30
# The prior on two such people is worth so many pairs that look like strangers, and so many that look like links.
_PRIOR_STRANGERS, _PRIOR_LINKS = 6.0, 2.0
# Counterparts get half their full density where look-alikes are this share of the links.
_PLENTY = 0.1
# Two people who share a name or a birth suffer slips as a link does, and others are nearly alike in truth, as twins'
# names often are. So however seldom a near miss is seen, it has at least this many times its share of such slips.
_NEAR_MISSES = 8.0


@dataclass(frozen=True, eq=False)
class Housemates:
    """u for the fields that are not `shared`, among two different people whose households seem to be one.

    They may be `housemates`. They may also be `counterparts` in two households that only look alike, as the wives of
    two retired farmers do; the first of these is for couples and the second for larger households. Either is enough to
    explain a pair, so the densities are added, the counterparts' as far as such households are found (`share`).
    """

    shared: Flags
    housemates: UTree
    counterparts: tuple[UTree, UTree]
    share: float

    def log_u(self, layout: LevelIndex, patterns: Levels, pattern: Ints, are_couples: Flags) -> tuple[Floats, Floats]:
        """Each pair's log density as housemates, and as counterparts with their share. `pattern` indexes `patterns`."""
        own, couples, larger = (
            u.log_given_blanks(layout, patterns * ~self.shared) for u in (self.housemates, *self.counterparts)
        )
        return own[pattern], np.log(self.share) + np.where(are_couples, couples[pattern], larger[pattern])

    def log_m(self, layout: LevelIndex, chain: ErrorChain, patterns: Levels) -> Floats:
        return chain.without(self.shared).log_density(layout, patterns * ~self.shared)


def fit_housemates(
    comparison: Comparison,
    members: Members,
    layout: LevelIndex,
    shared: Flags,
    pairs: tuple[Ints, Ints],
    chances: tuple[Floats, Floats],
    margins: tuple[Floats, Floats],
) -> Housemates:
    """`chances` are that each pair of rows is a link and that it only looks like one. `margins` are those of m and u.

    A linked record and its partner's housemate are two people, and so are the housemates of two look-alikes.
    """
    (a, b), (links, look_alikes), (m, u) = pairs, chances, margins
    # Each pair's draw is its own, so the sample hardly changes between stages, and the fit has no noise to chase.
    draws = (combined(comparison.ranks_a[a] + 1, comparison.ranks_b[b] + 1) & 0xFFFFFF) / 0x1000000
    in_company = (members.sizes[members.home[a]] > 1) & (members.sizes[members.home[b + members.n_a]] > 1)

    is_personal = np.isin([field.kind for field in comparison.fields], PERSONAL)

    def sample(weights: Floats) -> tuple[Ints, Ints, Floats]:
        """Poisson sampling in proportion to the weights. The counts add up to their total, or to the sample's size."""
        rate = _SAMPLED_PAIRS / (weights.sum() + 1e-9)
        chance = np.minimum(weights * min(rate, _MOST_TIMES_SAMPLED), 1)
        some = np.flatnonzero(draws < chance)
        return a[some], b[some] + members.n_a, weights[some] / chance[some] * min(rate, 1)

    def tree(rows_a: Ints, rows_b: Ints, counts: Floats, prior: Floats) -> UTree:
        joint = layout.joint_margins(comparison.levels(rows_a, rows_b - members.n_a) * ~shared, counts)
        margins = layout.normalised(np.diag(joint) + prior)
        as_links = layout.by_field(margins * layout.same) / layout.by_field(m * layout.same)
        least = _NEAR_MISSES * as_links[layout.field] * m * (layout.alike & ~layout.same & is_personal[layout.field])
        margins = layout.normalised(np.maximum(margins, least))
        return fit_tree(layout, margins, np.array([joint, 0 * joint]), 0.0, 0 * joint, m)

    one, other, counts = sample(links)
    (mates_a, of_a), (mates_b, of_b) = members.housemates(one), members.housemates(other)
    rows = np.append(mates_a, one[of_b]), np.append(other[of_a], mates_b)
    housemates = tree(*rows, np.append(counts[of_a], counts[of_b]), _PRIOR_STRANGERS * u + _PRIOR_LINKS * m)

    def counterparts(among: Flags) -> UTree:
        one, other, counts = sample(look_alikes * among)
        mates_a, of_a = members.housemates(one)
        mates_b, of_b = members.housemates(other[of_a])
        owner = of_a[of_b]
        return tree(mates_a[of_b], mates_b, counts[owner] / np.bincount(owner)[owner], _PRIOR_STRANGERS * u)

    couples, found = members.are_couples(a, b), look_alikes @ in_company
    share = (found + 0.1) / (found + _PLENTY * (links @ in_company) + 10)
    return Housemates(shared, housemates, (counterparts(couples), counterparts(in_company & ~couples)), float(share))
