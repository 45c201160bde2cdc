"""m: what true pairs look like.

With messiness, m is P(K) x P(which fields | K) x the product of P(level | exact or not), where K counts the fields
that are not in exact agreement. Given K, those fields are drawn with odds of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels, sums_by
from linkreview.core.errors import InputError
from linkreview.core.kernels import kernel
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.model.edges import Edges
from linkreview.engine.model.level_index import LevelIndex

# The prior is worth this many links, most of them clean and a few very messy.
_PRIOR_LINKS = 10.0
_PRIOR_ERROR_RATES, _PRIOR_SHARES = np.array([0.05, 0.2, 0.55]), np.array([0.4, 0.45, 0.15])
# How many links it takes to move the bands of one level away from their shares of the records.
_BAND_PRIOR_LINKS = 30.0
_COUPLING_PRIOR_LINKS, _LEAST_COUPLING_GAIN = 3.0, 40.0


@dataclass(frozen=True, eq=False)
class LinkCounts:
    """How many links, real or of the prior, are at each level and have each K.

    `bands` is like `levels`, but with the prior on how a level divides among its frequency bands.
    """

    levels: Floats
    inexact: Floats
    bands: Floats

    @classmethod
    def of(cls, layout: LevelIndex, patterns: Levels, links: Floats, inexact: Ints | None = None) -> "LinkCounts":
        inexact = layout.inexact(patterns) if inexact is None else inexact
        levels = layout.margins(patterns, links)
        return cls(levels, sums_by(inexact, links, layout.fields + 1), levels)

    def plus(self, other: "LinkCounts") -> "LinkCounts":
        return LinkCounts(self.levels + other.levels, self.inexact + other.inexact, self.bands + other.bands)


@dataclass(frozen=True, eq=False)
class MDistribution:
    """log m = the sum of `log_levels` at a pattern's levels, plus `log_messiness[K]`."""

    margins: Floats
    log_levels: Floats
    log_messiness: Floats
    odds: Floats

    def log_density(self, layout: LevelIndex, patterns: Levels) -> Floats:
        return layout.total(patterns, self.log_levels) + self.log_messiness[layout.inexact(patterns)]


def stated_prior(layout: LevelIndex, fields: Sequence[Field], which: str, otherwise: Floats) -> Floats:
    """The settings' `m_prior` or `u_prior`, which run from "different" to "same", as counts at each level."""
    counts = otherwise.copy()
    for number, field in enumerate(fields):
        if stated := getattr(field, which):
            span = layout.span(number)
            base = layout.base[span] - layout.base[span][0]
            if len(stated) != base[-1]:
                raise InputError(f"Field '{field.name}' has {base[-1]} levels, so its {which} needs that many counts.")
            counts[span][1:] = (np.array(stated)[::-1][base - 1] * layout.mass[span])[1:]
    return counts


def match_prior(layout: LevelIndex, fields: Sequence[Field], u: Floats) -> LinkCounts:
    """A link is blank as often as any pair, and otherwise mostly agrees."""
    blank, chance = u[layout.missing], layout.by_field(u * layout.same) / (1 - u[layout.missing])
    wrong = _PRIOR_ERROR_RATES[:, None] * np.maximum(1 - chance, 0.01)
    inexact: Floats = np.zeros(layout.fields + 1)
    for share, rates in zip(_PRIOR_SHARES, blank + (1 - blank) * wrong, strict=True):
        inexact += share * np.prod(1 - rates) * symmetric_sums(rates / (1 - rates))
    error = (_PRIOR_SHARES @ wrong)[layout.field]
    partial = layout.normalised(layout.mass * layout.share * ~layout.same)
    known = np.where(layout.same, (1 - error) * layout.mass, error * partial)
    levels = _PRIOR_LINKS * np.where(layout.missing, u, (1 - blank[layout.field]) * known)
    stated = stated_prior(layout, fields, "m_prior", levels)
    return LinkCounts(stated, _PRIOR_LINKS * inexact + 1e-12, _BAND_PRIOR_LINKS * layout.mass)


def fit_matches(
    layout: LevelIndex, links: LinkCounts, messiness: bool, u: Floats, odds: Floats | None = None
) -> MDistribution:
    """`links` includes the prior. `odds` is where the scaling starts."""
    counts = layout.base_totals(links.levels) * links.bands / layout.base_totals(links.bands)
    if not messiness:
        margins = with_blanks_as(layout, counts, u)
        return MDistribution(margins, np.log(margins), np.zeros(layout.fields + 1), np.ones(layout.fields))
    margins = layout.normalised(counts)
    exact = layout.by_field(margins * layout.same)
    shares = links.inexact / links.inexact.sum()
    odds = np.array((1 - exact) / exact if odds is None else odds)
    _scale_odds(odds, 1 - exact, shares, 12, np.empty(layout.fields + 1))
    log_levels = np.log(margins) + np.where(
        layout.same, -np.log(exact)[layout.field], np.log(odds / (1 - exact))[layout.field]
    )
    return MDistribution(margins, log_levels, np.log(shares / symmetric_sums(odds)), odds)


def fit_couplings(layout: LevelIndex, joint: Floats) -> Edges:
    """Corrections to m for two fields that go wrong alike, as address and postcode do when people move.

    `joint` holds the links' two-way counts. A correction only moves links among the levels of two fields that are
    both, or one, inexact. So it leaves P(K) as it was, and cannot swell the messy tail of m from step to step.
    """
    plain, member = layout.without_bands, (layout.base[:, None] == np.arange(layout.base[-1] + 1)) * 1.0
    seen = member.T @ joint @ member
    state = 2 * plain.field + plain.same
    together = (state[:, None] == state) * 1.0
    share = (np.diag(seen) + 1e-6) / (together @ (np.diag(seen) + 1e-6))
    chance = np.outer(share, share)
    expected = together @ seen @ together * chance
    terms = np.log((seen + _COUPLING_PRIOR_LINKS) / (expected + _COUPLING_PRIOR_LINKS))
    terms -= np.log(together @ (chance * np.exp(terms)) @ together)
    gains = plain.by_field(plain.by_field(seen * terms).T)
    # A field joins one edge at most: a product of corrections that overlap would not sum to 1.
    parents, fields = np.arange(layout.fields), np.arange(layout.fields)
    taken: set[int] = set()
    least = max(_LEAST_COUPLING_GAIN, 0.005 * np.trace(joint) / layout.fields)
    for one, other in sorted(combinations(range(layout.fields), 2), key=lambda edge: -gains[edge]):
        if gains[one, other] > least and taken.isdisjoint([one, other]):
            parents[other] = one
            taken |= {one, other}
    terms *= plain.field[:, None] != plain.field
    return Edges(parents, terms[np.ix_(layout.base, layout.base)], gains[parents, fields] * (parents != fields))


def with_blanks_as(layout: LevelIndex, counts: Floats, u: Floats) -> Floats:
    """Shares of the known levels from `counts`, and of the blank from `u`, so that a blank weighs nothing."""
    return np.where(
        layout.missing, u, layout.normalised(counts * ~layout.missing) * (1 - u[layout.missing])[layout.field]
    )


def symmetric_sums(odds: Floats) -> Floats:
    """For each K, the sum over all sets of K fields of the product of their odds."""
    sums = np.empty(len(odds) + 1)
    _symmetric_sums(odds, -1, sums)
    return sums


def step_odds(odds: Floats, by_field: Floats, by_count: Floats, rng: np.random.Generator) -> None:
    """One Metropolis step on each log odds, given how many links have each field inexact and how many have each K."""
    spread = by_field * (1 - by_field / by_count.sum())
    jumps = 2.4 * rng.standard_normal(len(odds)) / np.sqrt(np.maximum(spread, 0.5))
    _step_odds(odds, by_field, by_count, jumps, -rng.standard_exponential(len(odds)), np.empty(len(odds) + 1))


@kernel
def _symmetric_sums(odds: Floats, without: int, sums: Floats) -> None:
    for count in range(len(sums)):
        sums[count] = count == 0
    for field in range(len(odds)):
        if field != without:
            for count in range(field + 1, 0, -1):
                sums[count] += odds[field] * sums[count - 1]


@kernel
def _scale_odds(odds: Floats, wanted: Floats, shares: Floats, rounds: int, others: Floats) -> None:
    for _ in range(rounds):
        for field in range(len(odds)):
            _symmetric_sums(odds, field, others)
            rate = 0.0
            for count in range(1, len(others)):
                with_it = odds[field] * others[count - 1]
                rate += shares[count] * with_it / (with_it + others[count])
            change = wanted[field] / (1 - wanted[field]) * (1 - rate) / rate
            odds[field] = min(max(odds[field] * change, 1e-5), 1e4)


@kernel
def _step_odds(odds: Floats, by_field: Floats, by_count: Floats, jumps: Floats, bars: Floats, others: Floats) -> None:
    for field in range(len(odds)):
        _symmetric_sums(odds, field, others)
        old, new = odds[field], odds[field] * np.exp(jumps[field])
        gain = by_field[field] * jumps[field]
        for count in range(1, len(others)):
            gain -= by_count[count] * np.log(
                (others[count] + new * others[count - 1]) / (others[count] + old * others[count - 1])
            )
        if gain > bars[field] and 1e-5 <= new <= 1e4:
            odds[field] = new
