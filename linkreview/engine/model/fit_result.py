"""What fitting hands to the later stages."""

from dataclasses import dataclass, field

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.model.parameter_draws import WeightChain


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
    # Links that the model expects outside the kept pairs, for an estimate of pairs completeness.
    links_beyond: float
    # The penalized-likelihood estimate, as indexes of kept pairs.
    best_links: Ints
    # How many of all compared pairs, kept or not, lie between each two edges.
    histogram_edges: Floats
    histogram_counts: Ints
    never_compared_a: Ints
    never_compared_b: Ints
    warnings: tuple[str, ...]
    # What each record adds to the weights of its pairs, and their sum in each pattern (part of its weight).
    # Patterns with the same levels can differ in it. All three are empty where no record adds anything.
    context_a: Floats = field(default_factory=_none)
    context_b: Floats = field(default_factory=_none)
    pattern_context: Floats = field(default_factory=_none)

    @property
    def weights(self) -> Floats:
        return self.pattern_weights[self.pattern]

    def context(self, a: Ints, b: Ints) -> Floats:
        """The part of these pairs' weights that comes from how rarely such records lack a partner."""
        return self.context_a[a] + self.context_b[b] if len(self.context_a) else np.zeros(len(a))

    def weigh(self, levels: Levels, a: Ints, b: Ints) -> Floats:
        """The whole weight of any pairs, as `weights` has it for the kept ones."""
        return self.model.weigh(levels) + self.context(a, b)

    def chain(self, patterns: Ints) -> WeightChain:
        """One chain's updates of the weights of these of `patterns`."""
        return self.model.chain(
            self.patterns[patterns], self.pattern_context[patterns] if len(self.context_a) else 0.0, self.theta
        )
