"""The number of true links: those among the candidates, those below w0 and those that no pass met."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints, sums_by
from linkreview.core.constraints import Constraints
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior.posterior_result import Posterior

# The files say too little if under this share of their links can be seen, or the interval is this wide for its size.
_LEAST_SEEN, _WIDEST, _WIDTH_OF_A_FEW = 0.5, 0.25, 20
_TOO_LITTLE = (
    "These files say too little to count their links: many true pairs would look no more alike than two strangers. "
    "Even the range is rough. Compare more columns if there are any."
)


@dataclass(frozen=True, eq=False)
class LinkCount:
    """`found` is the expected number of links among the candidates and the accepted pairs, and `hidden` of the others.

    `draws` are of the total. `hidden_a` and `hidden_b` are each record's probability of having a hidden link.
    `caveat` is a sentence if the files say too little to count links.
    """

    found: float
    hidden: float
    interval: tuple[int, int]
    draws: Floats
    hidden_draws: Floats
    hidden_a: Floats
    hidden_b: Floats
    caveat: str = ""

    @property
    def expected(self) -> float:
        return self.found + self.hidden


def count_links(fit: Fit, posterior: Posterior, probability: Floats, constraints: Constraints) -> LinkCount:
    """`probability` is the candidates', under these constraints."""
    count, settled, most = len(probability), len(constraints.accepted), min(fit.n_a, fit.n_b)
    a, b, draws = fit.a[:count], fit.b[:count], posterior.link_draws.astype(np.float64)
    found, interval, narrowing = posterior.expected_links, posterior.link_interval, 1.0
    if not constraints.same_as(posterior.constraints):
        # The sampled draws are moved, and narrowed as far as decisions have settled records.
        found, before = float(probability[constraints.open(a, b)].sum()) + settled, _doubt(a, posterior.probability)
        narrowing = _doubt(a, probability) / before if before else 0.0
        draws = np.clip(found + (draws - draws.mean()) * np.sqrt(narrowing), settled, most)
        interval = _interval(draws)
    if not fit.hidden:
        return LinkCount(found, 0.0, interval, draws, np.zeros(len(draws)), np.zeros(fit.n_a), np.zeros(fit.n_b))

    below, rng, size = fit.rough_probability[count:], np.random.default_rng(0), len(fit.hidden.beyond)
    beyond = [own / (own.sum(dtype=np.float64) + 1e-300) for own in (fit.hidden.a, fit.hidden.b)]
    for own, rows, closed in zip(
        beyond, constraints.accepted.T, (constraints.closed_a, constraints.closed_b), strict=True
    ):
        own[rows] = own[closed] = 0
    below = below * constraints.open(fit.a[count:], fit.b[count:])
    left = min(float(own.sum()) for own in beyond)
    hidden = left * fit.links_beyond + float(below.sum())
    hidden_draws = rng.poisson(left * fit.hidden.beyond + below.sum()) + left * fit.hidden.faint
    draws = np.clip(rng.choice(draws, size) + narrowing * fit.hidden.doubtful + hidden_draws, settled, most)
    hidden_a, hidden_b = (
        np.minimum(own * (left * fit.links_beyond / (own.sum() + 1e-300)) + sums_by(rows[count:], below, len(own)), 1)
        for own, rows in zip(beyond, (fit.a, fit.b), strict=True)
    )
    hidden = min(hidden, max(most - found, 0))
    low, high = _interval(draws)
    low, high = min(low, int(found + hidden)), max(high, round(found + hidden))
    caveat = _caveat(fit, found, hidden, high - low)
    return LinkCount(found, hidden, (low, high), draws, np.maximum(hidden_draws, 0), hidden_a, hidden_b, caveat)


def caveat_of_fit(fit: Fit) -> str:
    """Before the sampler has run, from what the fit alone leaves open."""
    if not fit.hidden:
        return ""
    low, high = _interval(fit.hidden.beyond + fit.hidden.faint + fit.hidden.doubtful)
    return _caveat(fit, float(fit.rough_probability.sum()), fit.links_beyond, high - low)


def _caveat(fit: Fit, found: float, hidden: float, width: int) -> str:
    too_wide = width > _WIDEST * (found + hidden) + _WIDTH_OF_A_FEW
    too_few_seen = fit.hidden and fit.hidden.seen < _LEAST_SEEN and hidden > _WIDTH_OF_A_FEW
    return _TOO_LITTLE if too_wide or too_few_seen else ""


def _doubt(a: Ints, probability: Floats) -> float:
    linked = np.minimum(sums_by(a, probability), 1.0)
    return float((linked * (1 - linked)).sum())


def _interval(draws: Floats) -> tuple[int, int]:
    low, high = np.quantile(draws, [0.025, 0.975])
    return int(np.floor(low)), int(np.ceil(high))
