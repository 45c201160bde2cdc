"""Every field's levels laid end to end, so that a distribution for each field is one vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels, for_kernel, sums_by
from linkreview.core.kernels import kernel
from linkreview.engine.compare.hashes import Numbering, representatives
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.compare.scale import Scale
from linkreview.engine.compare.tiles import pattern_keys


@dataclass(frozen=True, eq=False)
class LevelIndex:
    """Field f has the places `starts[f]` to `starts[f + 1]`. The other arrays are those of Scale, for all fields.

    `base` numbers the comparators' own levels through all the fields.
    """

    starts: Ints
    agreement: Ints
    base: Ints
    mass: Floats
    share: Floats

    @classmethod
    def of(cls, scales: Sequence[Scale]) -> "LevelIndex":
        bases_before = np.cumsum([0, *(scale.base[-1] + 1 for scale in scales)])
        return cls(
            np.cumsum([0, *(len(scale.names) for scale in scales)]),
            np.concatenate([scale.agreement for scale in scales]),
            np.concatenate([scale.base + before for scale, before in zip(scales, bases_before, strict=False)]),
            np.concatenate([scale.mass for scale in scales]),
            np.concatenate([scale.share for scale in scales]),
        )

    @property
    def fields(self) -> int:
        return len(self.starts) - 1

    @property
    def size(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def field(self) -> Ints:
        return np.repeat(np.arange(self.fields), np.diff(self.starts))

    @cached_property
    def band(self) -> Ints:
        """Each level's place among the bands of its base."""
        return np.arange(self.size) - np.searchsorted(self.base, self.base)

    @cached_property
    def bands(self) -> Ints:
        """How many bands each level's base has."""
        return np.bincount(self.base)[self.base]

    @property
    def different(self) -> Ints:
        """The place of each field's last level, "different"."""
        return self.starts[1:] - 1

    @cached_property
    def same(self) -> Flags:
        return self.agreement == Agreement.SAME

    @cached_property
    def first_same(self) -> Ints:
        """For each level, the place of the first band of "same" in its field."""
        return np.flatnonzero(self.same)[np.searchsorted(self.field[self.same], self.field)]

    @cached_property
    def alike(self) -> Flags:
        return self.same | (self.agreement == Agreement.CLOSE)

    @cached_property
    def missing(self) -> Flags:
        return self.agreement == Agreement.MISSING

    @cached_property
    def without_bands(self) -> "LevelIndex":
        first = np.flatnonzero(np.diff(self.base, prepend=-1))
        starts = np.append(self.base[self.starts[:-1]], len(first))
        return LevelIndex(starts, self.agreement[first], np.arange(len(first)), np.ones(len(first)), self.share[first])

    def bands_dropped(self, patterns: Levels) -> Levels:
        """The patterns as `without_bands` numbers them."""
        return self.relabelled(patterns, self.base - self.without_bands.starts[self.field])

    def distinct(self, patterns: Levels) -> tuple[Levels, Ints]:
        """The distinct patterns, and each pattern's place among them."""
        numbering = Numbering()
        numbers = numbering.add(pattern_keys(np.ascontiguousarray(patterns.T)))
        return patterns.take(representatives(numbers, len(numbering)), axis=0), numbers

    def span(self, field: int) -> slice:
        return slice(self.starts[field], self.starts[field + 1])

    def by_field(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts[:-1], axis=-1)

    def normalised(self, values: Floats) -> Floats:
        return values / self.by_field(values)[..., self.field]

    def base_totals(self, values: Floats) -> Floats:
        """At each level, the sum over all the bands of its base."""
        return sums_by(self.base, values)[self.base]

    def places(self, patterns: Levels) -> Ints:
        return patterns + self.starts[:-1]

    def relabelled(self, patterns: Levels, labels: Ints) -> Levels:
        """The patterns with each level's label in its place."""
        result = np.empty(patterns.shape, np.uint8)
        _relabel(for_kernel(patterns, np.uint8), self.starts.copy(), np.array(labels, np.uint8), result)
        return result

    def total(self, patterns: Levels, values: Floats) -> Floats:
        """For each pattern, the sum of the values at its levels."""
        result = np.empty(len(patterns))
        _total(for_kernel(patterns, np.uint8), self.starts.copy(), np.array(values, np.float64), result)
        return result

    def densities(self, shapes: Floats, patterns: Levels) -> Floats:
        """(shapes, patterns): each pattern's density given its blanks, if the fields are independent with a shape."""
        result = np.empty((len(shapes), len(patterns)))
        shares = np.ascontiguousarray(np.exp(self.log_known_shares(shapes)).T)
        _densities(for_kernel(patterns, np.uint8), self.starts.copy(), shares, result)
        return result

    def margins(self, patterns: Levels, counts: Floats) -> Floats:
        """How much of `counts` falls on each level."""
        result = np.zeros(self.size)
        _margins(for_kernel(patterns, np.uint8), self.starts.copy(), for_kernel(counts, np.float64), result)
        return result

    def joint_margins(self, patterns: Levels, counts: Floats) -> Floats:
        """How much of `counts` falls on each two levels. The diagonal holds the margins."""
        result = np.zeros((self.size, self.size))
        _joint_margins(patterns, self.starts, for_kernel(counts, np.float64), result)
        return result + np.tril(result, -1).T

    def two_way(self, patterns: Levels, counts: Floats, is_scanned: Flags) -> Floats:
        """Joint margins of the compared pairs, and of the sampled ones."""
        return np.array([self.joint_margins(patterns, counts * part) for part in (is_scanned, ~is_scanned)])

    def log_known_shares(self, counts: Floats) -> Floats:
        """Logs of each field's shares among its known levels; 0 for a blank."""
        return np.log(self.normalised(counts * ~self.missing) + self.missing)

    def level_weights(self, m: Floats, u: Floats) -> Floats:
        """log(m / u) at each level, from counts or shares, if the fields are independent. A blank weighs 0."""
        return self.log_known_shares(m) - self.log_known_shares(u)


@kernel
def _relabel(patterns: Levels, starts: Ints, labels: Levels, result: Levels) -> None:
    for pattern in range(len(patterns)):
        for field in range(patterns.shape[1]):
            result[pattern, field] = labels[np.uint32(starts[field] + patterns[pattern, field])]


@kernel
def _total(patterns: Levels, starts: Ints, values: Floats, result: Floats) -> None:
    for pattern in range(len(patterns)):
        total = 0.0
        for field in range(patterns.shape[1]):
            total += values[np.uint32(starts[field] + patterns[pattern, field])]
        result[pattern] = total


@kernel
def _densities(patterns: Levels, starts: Ints, shares: Floats, result: Floats) -> None:
    products = np.empty(shares.shape[1])
    for pattern in range(len(patterns)):
        for shape in range(len(products)):
            products[shape] = 1.0
        for field in range(patterns.shape[1]):
            place = np.uint32(starts[field] + patterns[pattern, field])
            for shape in range(len(products)):
                products[shape] *= shares[place, shape]
        for shape in range(len(products)):
            result[shape, pattern] = products[shape]


@kernel
def _margins(patterns: Levels, starts: Ints, counts: Floats, result: Floats) -> None:
    for pattern in range(len(patterns)):
        if counts[pattern] != 0:
            for field in range(patterns.shape[1]):
                result[np.uint32(starts[field] + patterns[pattern, field])] += counts[pattern]


@kernel
def _joint_margins(patterns: Levels, starts: Ints, counts: Floats, result: Floats) -> None:
    for pattern in range(len(patterns)):
        count = counts[pattern]
        if count != 0:
            for field in range(patterns.shape[1]):
                place = np.uint32(starts[field] + patterns[pattern, field])
                for other in range(field + 1):
                    result[place, np.uint32(starts[other] + patterns[pattern, other])] += count
