"""What fitting hands to the later stages."""

from dataclasses import dataclass, field

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.engine.model.hidden_links import HiddenLinks
from linkreview.engine.model.households.terms import HouseholdTerms
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.model.value_tables import ValueTable

_LEAST_OWN_WEIGHT = 1.0


def _none() -> Floats:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Fit:
    """The fitted model, and every compared pair whose weight is above `floor`. Weights are natural logs.

    A pair with no rival has odds exp(weight - theta).
    """

    n_a: int
    n_b: int
    pairs_compared: int
    model: LinkModel
    theta: float
    theta_is_fixed: bool
    # A learned theta is log((1 - pi) t / pi) - prior_offset. The offset is not 0 where u describes compared pairs only.
    prior_offset: float
    floor: float
    # The kept pairs, heaviest first: rows of A and B, and an index into `patterns` and `pattern_weights`.
    a: Ints
    b: Ints
    pattern: Ints
    patterns: Levels
    pattern_weights: Floats
    # The fit's own approximate probability for each kept pair: good for choosing w0, never to be reported.
    rough_probability: Floats
    # Links that the model expects besides those of `rough_probability`.
    links_beyond: float
    # The penalized-likelihood estimate, as indexes of kept pairs.
    best_links: Ints
    # How many of all compared pairs, kept or not, lie between each two edges.
    histogram_edges: Floats
    histogram_counts: Ints
    never_compared_a: Ints
    never_compared_b: Ints
    warnings: tuple[str, ...]
    # What each record adds to the weights of its pairs. Both are empty where no record adds anything.
    context_a: Floats = field(default_factory=_none)
    context_b: Floats = field(default_factory=_none)
    tables: tuple[ValueTable, ...] = ()
    # For each kept pair. A pattern's weight has its pairs' context, tables and households in it, so patterns with the
    # same levels can differ in weight.
    households: HouseholdTerms | None = None
    # McVeigh & Murray's model counts only the links among the candidates, and has none.
    hidden: HiddenLinks | None = None
    converged: bool = True

    @property
    def weights(self) -> Floats:
        return self.pattern_weights[self.pattern]

    def context(self, a: Ints, b: Ints) -> Floats:
        """The part of these pairs' weights that comes from how rarely such records lack a partner."""
        return self.context_a[a] + self.context_b[b] if len(self.context_a) else np.zeros(len(a))

    def weigh(self, levels: Levels, a: Ints, b: Ints) -> Floats:
        """The weight of any pairs, but for their households' share."""
        patterns, places = self.model.layout.distinct(levels)
        weights = self.model.weigh(patterns)[places] + self.context(a, b)
        return sum((table.weigh(a, b) for table in self.tables), weights)

    def field_weights(self, levels: Levels, a: Ints, b: Ints) -> Floats:
        """(pairs, fields). With the context, they add up to what `weigh` gives."""
        weights = self.model.field_weights(levels)
        for table in self.tables:
            weights[:, table.field] += table.weigh(a, b)
        return weights

    def stands_alone(self, pairs: Ints) -> Flags:
        """Whether these kept pairs' own values support a link, and not just the lack of anyone else to link to.

        A household's support counts, but not for two people whose values do not tell them from their housemates.
        """
        used, places = np.unique(self.pattern[pairs], return_inverse=True)
        weights = self.pattern_weights[used][places] - self.context(self.a[pairs], self.b[pairs])
        alone = self.model.has_support(self.patterns[used])[places] & (weights >= self.model.enough_weight)
        if self.households:
            unsure = np.flatnonzero(alone & (self.households.own_weights[pairs] < _LEAST_OWN_WEIGHT))
            alone[unsure] = self.model.stands_alone(self.patterns[used][places[unsure]])
        return alone
