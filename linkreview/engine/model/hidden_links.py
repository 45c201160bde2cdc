"""The true links that the weights do not find: how many there are, how sure that is, and which records hold them."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels, add_at, stretches, sums_by
from linkreview.core.groups import tally
from linkreview.engine.model.band_dependence import own_levels
from linkreview.engine.model.capture_recapture import Tabulated, extrapolate
from linkreview.engine.model.context import LinkedRates
from linkreview.engine.model.held_pairs import Expected, HeldPairs
from linkreview.engine.model.households.homes import SORTS
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.model.problem import Problem
from linkreview.engine.model.simulated_links import simulate_links
from linkreview.engine.model.sparse_records import Grades, unseen_factors

# The window opens at theta. Where the files say little it is opened wider, until it holds this share of the links.
_LEAST_SEEN = 0.25
# The prior that housemates vouch as often for one sort of home as for all is worth this many links.
_VOUCHING_PRIOR_LINKS = 2.0
# Links that households found beyond the held pairs are taken from those expected there, but leave at least this share.
_LEAST_LEFT = 0.25
# The prior on a fault of the model that moves all log odds one way is a Student t.
_COMMON_ERROR, _COMMON_DEGREES = 0.2, 4
# In a household that is seen twice, no data tell a badly recorded person from one who left and another who came. The
# fit leans to the second. This is the mean and spread of the prior on the further error in such pairs' log odds.
_ERROR_AT_HOME = 0.4, 0.5
# The doubtful pairs also teach m, which the sampler holds still. That leaves out this multiple of their variance.
_VARIANCE_FROM_M = 2.0
_GRADES, _GRADE_PRIOR_LINKS = 24, 10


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


class HiddenLinkCount:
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
        self._scale = extrapolate(real, simulated, links.shares, edge, draws, self._rng)

        self._seen_pairs = expected.probability * np.where(inside[pairs.pattern], 1, expected.support)
        self._unseen, self._outside = unvouched * ~would_be_inside, unvouched * ~would_be_held
        self._found_outside, self._found_faint = ((linked - vouched) @ some for some in (~is_held, is_held & ~inside))
        self._room = max(min(problem.sizes) - linked.sum(), 0)

    def _beyond(self, factors: Floats | float) -> Floats:
        """The links outside the held pairs: as fitted, and then in each draw."""
        outside = factors * self._scale.totals(self._outside)
        return np.minimum(np.maximum(outside - self._found_outside, _LEAST_LEFT * outside), self._room)

    def by_sort(self) -> Floats:
        """The links beyond the held pairs, for each sort of home."""
        each = self._scale.each(self._outside)
        sorts = self._held.sorts_of(self._links.patterns)
        return self._beyond(1)[0] * sums_by(sorts, each, len(SORTS)) / (each.sum() + 1e-300)

    def hidden_links(self, dropped: Flags, rates: tuple[LinkedRates, ...]) -> HiddenLinks:
        """`dropped` are the held pairs that are not kept, and `rates` the records' context, if there is any."""
        expected, rng, sizes, scale = self._expected, self._rng, self._problem.lengths, self._scale
        lost, draws = expected.probability * dropped, len(scale.stands_for) - 1
        linked, rows, grades = expected.linked(*sizes), (expected.a, expected.b), [self._grades(0), self._grades(1)]
        files = []
        for (own, drawn), records in zip(grades, rows, strict=True):
            unseen = self._share_by_grade(drawn, self._unseen)
            counts = tally(own, _GRADES) * 1.0, sums_by(own[records], self._seen_pairs, _GRADES)
            files.append(Grades(*counts, unseen / (1 - unseen)))
        factors = unseen_factors(files, draws + 1, rng)
        factors[0] = np.median(factors)
        beyond = self._beyond(factors)
        # The faint pairs' probabilities and the simulation are two guides to them. Each draw lies between the two.
        faint = (factors * scale.totals(self._unseen - self._outside))[1:] - self._found_faint
        faint *= rng.triangular(0, 1, 1, draws)
        by_record = []
        for side, (own, drawn) in enumerate(grades):
            context = rates[side] if rates else LinkedRates.alike(sizes[side], float(linked[side].mean()))
            hidden = _shared_out(beyond[0], own, self._share_by_grade(drawn, self._outside), linked[side], context)
            add_at(hidden, rows[side][dropped], lost[dropped].astype(np.float32))
            by_record.append(hidden)
        seen = self._seen_pairs.sum()
        seen /= seen + factors[0] * scale.totals(self._unseen)[0] + 1e-9
        a, b = by_record
        return HiddenLinks(beyond[1:] + lost.sum(), faint, self._doubtful(linked, draws), a, b, float(seen))

    def _doubtful(self, linked: tuple[Floats, Floats], draws: int) -> Floats:
        """Draws of the errors that doubtful links make together. One unit of log odds moves the count by `doubt`."""
        expected, rng = self._expected, self._rng
        each = expected.probability * (2 - linked[0][expected.a] - linked[1][expected.b]) / 2
        doubt, at_home = each.sum(), each @ expected.support
        variance = _VARIANCE_FROM_M * doubt + self._held.variance_from_households(linked[0])
        return (
            doubt * _COMMON_ERROR * rng.standard_t(_COMMON_DEGREES, draws)
            + at_home * rng.normal(*_ERROR_AT_HOME, draws)
            + np.sqrt(variance) * rng.standard_normal(draws)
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

    def _grades(self, side: int) -> tuple[Ints, Ints]:
        """How much each record of a file says, and each simulated link's record there, from 0 to _GRADES - 1."""
        layout, comparison, links = self._problem.layout, self._problem.plan.comparison, self._links
        telling = -np.log(self._model.strangers.margins) * ~layout.missing
        own, grades = np.empty(self._problem.lengths[side], np.float32), np.empty(self._problem.lengths[side], np.uint8)

        def add_up(some: slice) -> None:
            rows = np.arange(some.start, some.stop, dtype=np.int32)
            own[some] = layout.total(own_levels(comparison, "b" if side else "a", rows), telling)

        list(self._problem.progress.map(add_up, stretches(len(own))))
        least, step = own.min(), (np.ptp(own) + 1e-3) / _GRADES
        for some in stretches(len(own)):
            grades[some] = (own[some] - least) / step
        drawn = layout.total(links.as_b if side else links.as_a, telling)
        return grades, ((drawn - least) / step).clip(0, _GRADES - 1).astype(np.uint8)

    def _share_by_grade(self, grades: Ints, part: Floats) -> Floats:
        """The share of each grade's links that this `part` of each simulated link's share makes up."""
        some, every = (sums_by(grades, self._scale.each(own), _GRADES) for own in (part, self._links.shares))
        prior = every.sum() / len(grades) * _GRADE_PRIOR_LINKS
        return np.minimum((some + prior * some.sum() / every.sum()) / (every + prior), 0.99)


def _shared_out(links: float, grades: Ints, share: Floats, linked: Floats, context: LinkedRates) -> Floats:
    """A record has one of these links the more, the greater the `share` of its grade's links that is hidden."""
    odds = np.outer(share / (1 - share), context.rates / (1 - context.rates + 1e-6)).ravel() + 1e-12
    cells, hidden = grades * np.uint16(len(context.rates)) + context.group, 1 - linked
    free = sum(sums_by(cells[some], hidden[some], len(odds)) for some in stretches(len(cells)))
    for _ in range(8):
        chances = -np.expm1(-odds)
        odds *= min(links / (free @ chances + 1e-300), 1e6)
    hidden *= chances.astype(np.float32)[cells]
    return hidden


def _weight_above(weights: Floats, shares: Floats, share: float) -> float:
    """The weight above which lies this share of the links."""
    order = np.argsort(-weights)
    return float(weights[order[min(int(np.searchsorted(np.cumsum(shares[order]), share)), len(order) - 1)]])
