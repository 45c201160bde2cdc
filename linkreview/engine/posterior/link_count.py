"""The number of true links: those among the candidates, those below w0 and those that no pass met."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Floats, Ints, add_at, distinct, sums_by
from linkreview.core.constraints import Constraints
from linkreview.engine.compare.hashes import compact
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
    _hidden_in_file: Callable[[int], Floats]
    caveat: str = ""

    @cached_property
    def hidden_a(self) -> Floats:
        return self._hidden_in_file(0)

    @cached_property
    def hidden_b(self) -> Floats:
        return self._hidden_in_file(1)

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
        sizes = fit.n_a, fit.n_b
        return LinkCount(found, 0.0, interval, draws, np.zeros(len(draws)), lambda side: np.zeros(sizes[side]))

    below, rng, size = fit.rough_probability[count:], np.random.default_rng(0), len(fit.hidden.beyond)
    beyond, below = (fit.hidden.a, fit.hidden.b), below * constraints.open(fit.a[count:], fit.b[count:])
    decided = list(map(distinct, constraints.accepted.T, (constraints.closed_a, constraints.closed_b)))
    # Each file's records hold all the links beyond between them, so decisions take the decided records' share away.
    shares_left = [
        1 - float(own[rows].sum() / (own.sum() + 1e-30)) if len(rows) else 1.0
        for own, rows in zip(beyond, decided, strict=True)
    ]
    left = max(min(shares_left), 0)
    hidden = left * fit.links_beyond + float(below.sum())
    hidden_draws = rng.poisson(left * fit.hidden.beyond + below.sum()) + left * fit.hidden.faint
    draws = np.clip(rng.choice(draws, size) + narrowing * fit.hidden.doubtful + hidden_draws, settled, most)

    def hidden_in_file(side: int) -> Floats:
        own = np.array(beyond[side], np.float32)
        own[decided[side]] = 0
        own *= left * fit.links_beyond / (float(own.sum()) + 1e-30)
        add_at(own, (fit.a, fit.b)[side][count:], below.astype(np.float32))
        return np.minimum(own, 1, out=own)

    hidden = min(hidden, max(most - found, 0))
    low, high = _interval(draws)
    low, high = min(low, int(found + hidden)), max(high, round(found + hidden))
    caveat = _caveat(fit, found, hidden, high - low)
    return LinkCount(found, hidden, (low, high), draws, np.maximum(hidden_draws, 0), hidden_in_file, caveat)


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
    linked = np.minimum(sums_by(compact(a), probability), 1.0)
    return float((linked * (1 - linked)).sum())


def _interval(draws: Floats) -> tuple[int, int]:
    low, high = np.quantile(draws, [0.025, 0.975])
    return int(np.floor(low)), int(np.ceil(high))
