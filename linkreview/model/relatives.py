"""Kinds of pair that agree too well for strangers yet are two people: housemates, twins, neighbours.

Pairs within one file are known not to be links and have the same households, so the kinds' shapes are learned there.
How many of each kind lie across the two files depends on the overlap, and is learned with the links.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.compare.blocking import plan
from linkreview.compare.comparison import Comparison
from linkreview.compare.hashing import Numbering, hashes, representatives
from linkreview.compare.levels import Agreement
from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.core.progress import Progress
from linkreview.model.evidence import gather
from linkreview.model.layout import Layout
from linkreview.settings.comparison import Pass

_MOST_RECORDS, _MOST_PAIRS, _SAMPLED_PAIRS = 6000, 400_000, 150_000
_MOST_KINDS = 8
_MOST_PATTERNS = 4000
_LEAST_GAIN = 12.0
# Chance agreement on a field that can tell two people apart is rarer than this.
_TELLING = 0.04
DEBUG = False


@dataclass(frozen=True, eq=False)
class Kinds:
    """`shapes` is (kinds, levels): a distribution for each field. `per_record` is how many such partners one has."""

    shapes: Floats
    per_record: Floats


def learn_kinds(comparison: Comparison, passes: Sequence[Pass], layout: Layout, progress: Progress) -> Kinds:
    """From the pairs within one file. Kinds that look like one person entered twice are left out."""
    none = Kinds(np.empty((0, layout.size)), np.empty(0))
    within = plan(comparison, passes, progress, _MOST_RECORDS)
    within = within.first_rows(max(len(within.rows_a) * _MOST_PAIRS // max(sum(within.pairs_by_pass), 1), 50))
    if within.all_pairs < 3:
        return none
    evidence = gather(within, _SAMPLED_PAIRS, comparison.settings.seed, progress, "Learning what housemates look like")
    margins = layout.normalised(layout.margins(evidence.patterns, evidence.counts) + max(evidence.unit, 1) / 2)
    u = np.bincount(layout.base, margins)
    base_field = layout.field[representatives(layout.base, len(u))]
    agreement = layout.agreement[representatives(layout.base, len(u))]
    bases, counts = _likeliest(layout, evidence.scan.patterns, evidence.scan.counts, margins)
    if not len(counts):
        return none
    shapes, sizes = _fit_mixture(bases, counts, u, base_field, agreement, within.all_pairs)

    chance = np.bincount(base_field, u * (agreement == Agreement.SAME))
    known = agreement != Agreement.MISSING
    beyond_chance = np.array(
        [
            np.bincount(base_field, np.maximum(shape - u, 0) * known * (u < 3 * _TELLING))
            / np.bincount(base_field, shape * known)
            for shape in shapes
        ]
    ).reshape(-1, layout.fields)
    present = np.array([np.bincount(base_field, shape * known) for shape in shapes]).reshape(-1, layout.fields)
    two_people = (
        (beyond_chance < 0.35) & (present > 0.5) & (chance < _TELLING * np.bincount(base_field, u * known))
    ).any(axis=1)
    if DEBUG:
        np.set_printoptions(precision=2, suppress=True, linewidth=200)
        for b, s, t in zip(beyond_chance, sizes, two_people):
            print("   kind", b, round(s), t)

    # What a kind has beyond chance is shared, and so falls in the bands as records do; the rest falls as by chance.
    by_chance = np.minimum(shapes, u)[:, layout.base]
    spread = by_chance * margins / u[layout.base] + (shapes[:, layout.base] - by_chance) * layout.mass
    per_record = sizes * (comparison.n_b - 1) / within.all_pairs
    return Kinds(spread[two_people], per_record[two_people])


def across_files(layout: Layout, shapes: Floats, m: Floats, u: Floats) -> Floats:
    """The shapes as they would look if what is shared changed between the files as a link's values do."""
    shared = np.maximum(shapes - u, 0) * layout.same
    return shapes - shared + layout.by_field(shared)[:, layout.field] * m


def log_densities(layout: Layout, shapes: Floats, patterns: Levels) -> Floats:
    """(kinds, patterns)"""
    return np.array([layout.total(patterns, np.log(shape)) for shape in shapes]).reshape(len(shapes), len(patterns))


def _likeliest(layout: Layout, patterns: Levels, counts: Ints, margins: Floats) -> tuple[Ints, Floats]:
    """Patterns without their bands, (patterns, fields), and their counts."""
    bases = layout.base[layout.places(patterns)]
    numbering = Numbering()
    numbers = numbering.add(hashes([f"level {base}" for base in range(layout.base[-1] + 1)])[bases].sum(axis=1))
    return bases[representatives(numbers, len(numbering))], np.bincount(numbers, counts)


def _fit_mixture(
    bases: Ints, counts: Floats, u: Floats, field: Ints, agreement: Ints, all_pairs: int
) -> tuple[Floats, Floats]:
    """Add kinds one at a time, each starting from the sort of agreement that is least well explained so far."""
    by_chance = all_pairs * np.exp(np.log(u)[bases].sum(axis=1))
    alike = (agreement == Agreement.SAME) | ((agreement == Agreement.CLOSE) & (u < _TELLING / 10))
    evidence = (-np.log(u) * alike)[bases].sum(axis=1)
    kept = np.argsort(-evidence, kind="stable")[:_MOST_PATTERNS]
    kept = kept[evidence[kept] > -np.log(_TELLING)]
    bases, counts, by_chance = bases[kept], counts[kept], by_chance[kept]
    has = np.zeros((len(bases), len(u)), np.float32)
    has[np.arange(len(bases))[:, None], bases] = 1
    numbering = Numbering()
    sorts = numbering.add((alike[bases] << np.arange(bases.shape[1])).sum(axis=1))
    shapes, sizes = np.empty((0, len(u))), np.empty(0)
    expected = by_chance
    tried = np.zeros(len(numbering), bool)
    for _ in range(min(_MOST_KINDS, len(numbering))):
        # A pattern's own count overstates a surprise, as most patterns were never seen: so one pair is forgiven.
        surprise = np.maximum(counts - expected - 2 * np.sqrt(expected), 0) * (expected < 0.05 * counts) + np.maximum(
            counts - 3 * expected - 3, 0
        ) * (expected >= 0.05 * counts)
        gains = np.bincount(sorts, surprise * np.log(np.maximum(counts / expected, 1))) * ~tried
        if gains.max() < _LEAST_GAIN:
            break
        tried[gains.argmax()] = True
        members = counts * (sorts == gains.argmax())
        shares = np.vstack([_shares(has, shapes, sizes, by_chance)[0] * counts * (members == 0), members])
        for _ in range(6):
            sizes = shares.sum(axis=1) + 1e-3
            shapes = _smoothed(shares.astype(np.float32) @ has, sizes, u, field, agreement)
            responsibility, expected = _shares(has, shapes, sizes, by_chance)
            shares = responsibility * counts
    return shapes, sizes


def _shares(has: Floats, shapes: Floats, sizes: Floats, by_chance: Floats) -> tuple[Floats, Floats]:
    each = sizes[:, None] * np.exp(np.log(shapes).astype(np.float32) @ has.T, dtype=np.float64)
    expected = by_chance + each.sum(axis=0) + 1e-300
    return each / expected, expected


def _smoothed(counts: Floats, sizes: Floats, u: Floats, field: Ints, agreement: Ints) -> Floats:
    flat = 1 / np.bincount(field)[field]
    return (counts + 2 * u + 0.3 * flat) / (sizes[:, None] + 2.3)
