"""What a way of fitting hands on, before the pairs worth keeping are chosen."""

from dataclasses import dataclass

from linkreview.engine.model.held_pairs import Expected
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.model.pair_terms import PairTerms


@dataclass(frozen=True, eq=False)
class FittedParameters:
    """`expected` is where the fit ended, on the pairs that it held, and `beyond` the links expected elsewhere.

    It has `converged` if its last stage hardly moved the expected number of links.
    """

    model: LinkModel
    theta: float
    terms: PairTerms
    expected: Expected | None = None
    beyond: float = 0.0
    converged: bool = True
