"""Sort the pairs within files into strangers, duplicates and classes of relatives."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels, sums_by
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.pattern_counts import thinned

_COMMON_CLASSES, _NEAR_CLASSES, _STEPS = 5, 3, 8
_MOST_PATTERNS = 3000
_LEAST_GAIN, _FEWEST_COMMON, _FEWEST_NEAR = 10.0, 8, 2
# Chance agreement on a field that can tell two people apart is rarer than this.
_TELLING = 0.04
# A level counts heavily against a link if its m is under this share of its u.
_HEAVILY_AGAINST = 0.2
# In a field that tells a class's two people apart, other levels are at most this many times commoner than by chance.
_MOST_LIFT = 2.0
# Pairs that differ in one field make a class only where chance explains under this share of them.
_NEAR_BY_CHANCE = 0.05
# Up to this many such pairs for each plain duplicate may just be duplicates with one field wrong.
_MESSY_DUPLICATES = 0.2


@dataclass(frozen=True, eq=False)
class WithinPairs:
    """`by_file` is (files, patterns) of counts. `by_chance` is how many of `all_pairs` strangers would give each."""

    patterns: Levels
    by_file: Floats
    by_chance: Floats
    all_pairs: int


def telling_fields(layout: LevelIndex, u: Floats) -> Flags:
    return layout.by_field(u * layout.same) < _TELLING * layout.by_field(u * ~layout.missing)


def heavily_against(layout: LevelIndex, m: Floats, u: Floats) -> Flags:
    return layout.base_totals(m) < _HEAVILY_AGAINST * layout.base_totals(u)


def fit_classes(layout: LevelIndex, pairs: WithinPairs, m: Floats, u: Floats, personal: Flags) -> tuple[Floats, Floats]:
    """The classes' shapes, and (classes, files) of their pairs.

    Classes are added one at a time, each from a sort of pair that is too common to be explained so far. Each must keep
    plainly disagreeing in a telling field that is `personal`, so that it takes in neither duplicates nor true links.
    """
    telling = telling_fields(layout, u)[layout.field]
    alike = telling & (layout.same | (layout.agreement == Agreement.CLOSE) & (u < _TELLING / 10))
    against = telling & personal[layout.field] & heavily_against(layout, m, u)
    counts = pairs.by_file.sum(axis=0)
    importance = counts * np.exp(np.minimum(layout.total(pairs.patterns, -np.log(u) * alike) / 3, 12))
    some, stands_for = thinned(importance * (counts > 1.2 * pairs.by_chance), _MOST_PATTERNS)
    places, by_chance, counts = layout.places(pairs.patterns[some]), pairs.by_chance[some], counts[some] * stands_for
    mixture = _Mixture(layout, places, counts, by_chance, u)
    mixture.add(alike[places].any(axis=1) & ~against[places].any(axis=1), np.full(layout.size, np.inf), m)

    # A sort says of each field whether it is alike (0), against a link (1) or neither (2).
    state = np.where(alike, 0, np.where(against, 1, 2))
    states, sorts = np.unique(state[places], axis=0, return_inverse=True)

    def sort_shares(shapes: Floats) -> Floats:
        rates = np.stack([layout.by_field(shapes * (state == own)) for own in range(3)], axis=2)
        return rates[:, np.arange(layout.fields), states].prod(axis=2)

    def ceiling(apart: Flags) -> Floats:
        return np.where(apart[layout.field] & ~against & ~layout.missing, _MOST_LIFT * u, np.inf)

    seen = sums_by(sorts, counts)
    strangers = np.maximum(pairs.all_pairs * sort_shares(u[None])[0], sums_by(sorts, by_chance * stands_for))
    untried = (
        (states == 0).any(axis=1) & (states == 1).any(axis=1) & (sums_by(sorts, counts / stands_for) >= _FEWEST_COMMON)
    )
    for _ in range(min(_COMMON_CLASSES, len(seen))):
        explained = strangers + mixture.sizes @ sort_shares(mixture.shapes)
        gains = (seen * np.log(seen / explained) - seen + explained) * (untried & (seen > 1.5 * explained))
        sort = gains.argmax()
        if gains[sort] < _LEAST_GAIN:
            break
        untried[sort] = False
        mixture.add((sorts == sort) * (1 - explained[sort] / seen[sort]), ceiling(states[sort] == 1))

    # Twins and namesakes differ in one field alone. Too few to be found above, they are the ones that get linked.
    usual = telling_fields(layout, u) & (u[layout.missing] < 0.3)
    is_near = (alike[places][:, usual].sum(axis=1) == usual.sum() - 1) & (strangers < _NEAR_BY_CHANCE * seen)[sorts]
    duplicates = counts @ alike[places][:, usual].all(axis=1)
    near = (against[places] & usual).T & is_near
    for field in np.argsort(-near.astype(float) @ counts, kind="stable")[:_NEAR_CLASSES]:
        if near[field] @ counts >= max(_FEWEST_NEAR, _MESSY_DUPLICATES * duplicates):
            mixture.add(near[field], ceiling(np.arange(layout.fields) == field))
    return mixture.shapes[1:], mixture.shares[1:] * stands_for @ pairs.by_file[:, some].T + 1e-9


class _Mixture:
    """Each class has a distribution for each field. `shares` is (classes, patterns): each class's share of each."""

    def __init__(self, layout: LevelIndex, places: Ints, counts: Floats, by_chance: Floats, u: Floats) -> None:
        self._layout, self._counts, self._by_chance, self._u = layout, counts, by_chance, u
        self._has = np.zeros((len(places), layout.size))
        self._has[np.arange(len(places))[:, None], places] = 1
        self._slips = layout.normalised(layout.share * ~layout.same + layout.missing * 0.1)
        self._ceilings: Floats = np.empty((0, layout.size))
        self._priors: Floats = np.empty((0, layout.size))
        self.shapes: Floats = np.empty((0, layout.size))
        self.shares: Floats = np.empty((0, len(places)))
        self.sizes: Floats = np.empty(0)

    def add(self, members: Floats | Flags, ceiling: Floats, held_shape: Floats | None = None) -> None:
        """A class that starts with this much of each pattern. With `held_shape`, only its size is learned."""
        layout, u = self._layout, self._u
        self.shares = np.vstack([self.shares * (1 - members), members])
        self._ceilings = np.vstack([self._ceilings, ceiling])
        self._priors = np.vstack([self._priors, 2 * u if held_shape is None else 1e12 * held_shape])
        for _ in range(_STEPS):
            pairs = self.shares * self._counts
            self.sizes, at_levels = pairs.sum(axis=1) + 1e-6, pairs @ self._has
            # Slips are rare in one file, so a class gets a few wherever it agrees exactly.
            exact = layout.by_field(at_levels * layout.same)[:, layout.field] / self.sizes[:, None]
            shapes = np.minimum(layout.normalised(at_levels + self._priors + exact * self._slips), self._ceilings)
            # A level too rare to have been seen in a class still turns up by chance where the field is not shared.
            unshared = layout.by_field(np.minimum(layout.normalised(shapes), u))[:, layout.field]
            self.shapes = layout.normalised(np.maximum(shapes, unshared * u * (u < _TELLING)))
            each = self.sizes[:, None] * np.exp(np.log(self.shapes) @ self._has.T)
            self.shares = each / (self._by_chance + each.sum(axis=0))
