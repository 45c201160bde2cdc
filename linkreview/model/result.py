"""What fitting hands to the later stages."""

from dataclasses import dataclass

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.model.link_model import LinkModel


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

    @property
    def weights(self) -> Floats:
        return self.pattern_weights[self.pattern]
