"""The true links that the weights do not find: how many there are, how sure that is, and which records hold them."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Levels, sums_by
from linkreview.engine.model.band_dependence import own_levels
from linkreview.engine.model.capture_recapture import Tabulated, extrapolate
from linkreview.engine.model.held_pairs import Expected, HeldPairs
from linkreview.engine.model.households.homes import SORTS
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.model.problem import Problem
from linkreview.engine.model.simulated_links import simulate_links

# The window opens at theta. Where the files say little it is opened wider, until it holds this share of the links.
_LEAST_SEEN = 0.25
# The prior that housemates vouch as often for one sort of home as for all is worth this many links.
_VOUCHING_PRIOR_LINKS = 2.0
# Links that households found beyond the held pairs are taken from those expected there, but leave at least this share.
_LEAST_LEFT = 0.25
# The prior on a fault of the model that moves all log odds one way is normal with this spread.
_COMMON_ERROR = 0.3
_GRADES_OF_RECORD = 24


@dataclass(frozen=True, eq=False)
class HiddenLinks:
    """The first three hold draws. `beyond` is of the number of true links that are not among the kept pairs.

    The others are of how many more links the kept pairs hold than their probabilities say: `faint` for the pairs below
    the window, and `doubtful` for the errors that all doubtful pairs, or those of one household, make together.
    `a` and `b` are each record's probability of a link beyond. `seen` is the share of all links that is in the window.
    """

    beyond: Floats
    faint: Floats
    doubtful: Floats
    a: Floats
    b: Floats
    seen: float

    @property
    def expected(self) -> float:
        """The links that the kept pairs' probabilities leave out. A few wild draws are kept from deciding it."""
        beyond, faint = (np.minimum(draws, np.quantile(draws, 0.975)).mean() for draws in (self.beyond, self.faint))
        return float(max(beyond + faint, beyond / 2))


class Count:
    """One count of all the links, given the pairs that are `held` down to a pattern's weight of `floor`."""

    def __init__(
        self, problem: Problem, model: LinkModel, held: HeldPairs, expected: Expected, theta: float, floor: float,
        simulations: int, draws: int = 0,
    ) -> None:  # fmt: skip
        layout, comparison, pairs, chain = problem.layout, problem.plan.comparison, held.pairs, model.matches.chain
        assert chain
        self._problem, self._model, self._held, self._expected = problem, model, held, expected
        self._rng = np.random.default_rng(comparison.settings.seed)
        found = np.column_stack([pairs.a, pairs.b])[expected.probability > 0.1]
        self._links = links = simulate_links(comparison, problem.passes, layout, chain, found, simulations)
        weights, drawn = model.weigh_as_learned(pairs.patterns), model.weigh_as_learned(links.patterns)
        is_held, would_be_held = (
            (np.arange(len(weights)) < len(pairs.scanned)) & (weights > floor),
            links.met & (drawn > floor),
        )
        edge = max(min(theta, _weight_above(drawn, links.shares * links.met, _LEAST_SEEN)), floor + 1)
        inside, would_be_inside = is_held & (weights >= edge), would_be_held & (drawn >= edge)

        linked = sums_by(pairs.pattern, expected.probability, len(weights))
        vouched = sums_by(pairs.pattern, expected.probability * expected.support, len(weights))
        unvouched = links.shares * (1 - self._vouching(vouched * inside, linked * inside))
        real = Tabulated(self._loss(pairs.patterns), weights, np.where(inside, linked, vouched))
        simulated = Tabulated(self._loss(links.patterns), drawn, links.shares - unvouched * ~would_be_inside)
        self._scale = scale = extrapolate(real, simulated, links.shares, edge, draws, self._rng)

        self._outside = unvouched * ~would_be_held
        outside, room = scale.totals(self._outside), max(min(problem.sizes) - linked.sum(), 0)
        self._beyond = np.minimum(np.maximum(outside - (linked - vouched) @ ~is_held, _LEAST_LEFT * outside), room)
        self._faint = scale.totals(unvouched * would_be_held * ~would_be_inside) - (linked - vouched) @ (
            is_held & ~inside
        )
        self._seen = float(real.seen.sum() / (scale.totals(links.shares)[0] + 1e-9))

    def by_sort(self) -> Floats:
        """The links beyond the held pairs, for each sort of home."""
        each = self._scale.each(self._outside)
        return (
            self._beyond[0]
            * sums_by(self._held.sorts_of(self._links.patterns), each, len(SORTS))
            / (each.sum() + 1e-300)
        )

    def hidden_links(self, dropped: Flags, rates: tuple[Floats, ...]) -> HiddenLinks:
        """`dropped` are the held pairs that are not kept, and `rates` the records' context, if there is any."""
        expected, rng, sizes = self._expected, self._rng, self._problem.sizes
        lost, draws = expected.probability * dropped, len(self._beyond) - 1
        linked = expected.linked(*sizes)
        by_record = [
            sums_by(rows, lost, sizes[side])
            + self._by_record(side, linked[side], rates[side] if rates else linked[side].mean())
            for side, rows in enumerate((expected.a, expected.b))
        ]
        doubt = sum(own @ (1 - own) for own in linked) / 2
        spread = np.hypot(_COMMON_ERROR * doubt, np.sqrt(self._held.variance_from_households(linked[0])))
        # Neither the probabilities of the faint pairs nor the simulation is known to be the better guide to them.
        faint = rng.random(draws) * self._faint[1:]
        a, b = (own.astype(np.float32) for own in by_record)
        return HiddenLinks(
            self._beyond[1:] + lost.sum(), faint, spread * rng.standard_normal(draws), a, b, min(self._seen, 1)
        )

    def _vouching(self, vouched: Floats, linked: Floats) -> Floats:
        """Each simulated link's chance that housemates vouch for it, from the links that would be seen anyway."""
        sorts, pooled = self._held.sorts_of(self._held.pairs.patterns), vouched.sum() / (linked.sum() + 1)
        some, every = sums_by(sorts, vouched, len(SORTS)), sums_by(sorts, linked, len(SORTS))
        by_sort = (some + _VOUCHING_PRIOR_LINKS * pooled) / (every + _VOUCHING_PRIOR_LINKS)
        return by_sort[self._held.sorts_of(self._links.patterns)]

    def _loss(self, patterns: Levels) -> Floats:
        """The weight that each pattern's errors cost it, whatever its values' rarity."""
        layout, model = self._problem.layout, self._model
        weights = np.log(layout.base_totals(model.matches.margins) / layout.base_totals(model.strangers.margins))
        best = np.maximum.reduceat(weights * (layout.same), layout.starts[:-1])
        return layout.total(patterns, np.maximum(best[layout.field] - weights, 0) * ~layout.missing)

    def _by_record(self, side: int, linked: Floats, rates: Floats) -> Floats:
        """A record hides a link the more, the less it says and the more often records like it are linked."""
        layout, comparison, links = self._problem.layout, self._problem.plan.comparison, self._links
        telling = -np.log(self._model.strangers.margins) * ~layout.missing
        own = layout.total(own_levels(comparison, "b" if side else "a", np.arange(len(linked))), telling)
        drawn = layout.total(links.as_b if side else links.as_a, telling)
        cuts = np.linspace(own.min(), own.max(), _GRADES_OF_RECORD + 1)[1:-1]
        lost, every = (
            sums_by(np.searchsorted(cuts, drawn), self._scale.each(part), _GRADES_OF_RECORD)
            for part in (self._outside, links.shares)
        )
        prior = every.sum() / len(drawn) * 10
        share = np.minimum((lost + prior * lost.sum() / every.sum()) / (every + prior), 0.99)[
            np.searchsorted(cuts, own)
        ]
        odds = share / (1 - share) * rates / (1 - rates + 1e-6) + 1e-12
        for _ in range(8):
            hidden = (1 - linked) * -np.expm1(-odds)
            odds *= min(self._beyond[0] / (hidden.sum() + 1e-300), 1e6)
        return hidden


def _weight_above(weights: Floats, shares: Floats, share: float) -> float:
    """The weight above which lies this share of the links."""
    order = np.argsort(-weights)
    return float(weights[order[min(int(np.searchsorted(np.cumsum(shares[order]), share)), len(order) - 1)]])
