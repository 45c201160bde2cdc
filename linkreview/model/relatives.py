"""Kinds of pair that agree too well for strangers yet are two people: housemates, twins, neighbours.

Pairs within one file are known not to be links and have the same households, so the kinds' shapes are learned there.
How many of each kind lie across the two files depends on the overlap, and is learned with the links.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.compare.blocking import plan
from linkreview.compare.comparison import Comparison
from linkreview.compare.hashing import Numbering
from linkreview.compare.levels import Agreement
from linkreview.core.arrays import Flags, Floats, Levels, sums_by
from linkreview.core.progress import Progress
from linkreview.model.evidence import gather, thinned
from linkreview.model.layout import Layout
from linkreview.model.strangers import Strangers, fit_margins, fit_tree
from linkreview.settings.comparison import Pass

_MOST_RECORDS, _MOST_PAIRS, _SAMPLED_PAIRS = 8000, 300_000, 100_000
_MOST_KINDS, _MOST_PATTERNS, _STEPS = 8, 3000, 8
_LEAST_GAIN = 15.0
# Chance agreement on a field that can tell two people apart is rarer than this.
_TELLING = 0.04
_HEAVILY_AGAINST = 0.2
# m learns as if relatives were this many times commoner. It is free to take any shape, so where links are few it
# would otherwise win over whatever relatives their kinds describe a little less well than it can.
CAUTION = 3.0


@dataclass(frozen=True, eq=False)
class Kinds:
    """`shapes` is (kinds, levels): a distribution for each field. `per_record` is how many such partners one has."""

    shapes: Floats
    per_record: Floats


@dataclass(frozen=True, eq=False)
class _Within:
    """Some of one file's own pairs: the compared patterns, without bands, and what chance alone would give."""

    patterns: Levels
    counts: Floats
    all_pairs: int
    records: float
    strangers: Strangers


def learn_kinds(
    files: Sequence[Comparison], passes: Sequence[Pass], layout: Layout, m: Floats, u: Floats, progress: Progress
) -> Kinds:
    """From the pairs within each file. Kinds that look like one person entered twice are left out."""
    plain = layout.without_bands
    found = [_within(file, passes, layout, progress) for file in files if file.n_a > 2]
    if not sum(len(file.counts) for file in found):
        return Kinds(np.empty((0, layout.size)), np.empty(0))
    patterns, places = plain.distinct(np.vstack([file.patterns for file in found]))
    ends = np.cumsum([len(file.counts) for file in found])[:-1]
    counts = np.array(
        [sums_by(own, file.counts, len(patterns)) for own, file in zip(np.split(places, ends), found, strict=True)]
    )
    expected = [file.all_pairs * np.exp(file.strangers.log_density(plain, patterns)) for file in found]
    margins = np.array([file.strangers.margins for file in found])
    shapes, sizes = _fit_mixture(plain, patterns, counts, np.sum(expected, axis=0) + 1e-300, margins)
    chance = sizes @ margins / sizes.sum(axis=1, keepdims=True)

    # What a kind has beyond chance in its own file is shared, and so falls in the bands as records do. The rest falls
    # as by chance across the files, which is another matter: one file's soldiers are all of an age, say.
    unshared = np.minimum(shapes, chance)
    across = (unshared / chance)[:, layout.base] * u + (shapes - unshared)[:, layout.base] * layout.mass
    across = layout.normalised(across)
    kept = _two_people(layout, across, m, u)
    return Kinds(across[kept], sizes[kept].sum(axis=1) / sum(file.records for file in found))


def across_files(layout: Layout, shapes: Floats, m: Floats, u: Floats) -> Floats:
    """The shapes as they would look if what is shared changed between the files as a link's values do."""
    shared = np.maximum(shapes - u, 0) * layout.same
    return shapes - shared + layout.by_field(shared)[:, layout.field] * m


def densities(layout: Layout, shapes: Floats, patterns: Levels) -> Floats:
    """(kinds, patterns)"""
    logs = np.array([layout.total(patterns, shape) for shape in np.log(shapes)])
    return np.exp(logs).reshape(len(shapes), len(patterns))


def _within(file: Comparison, passes: Sequence[Pass], layout: Layout, progress: Progress) -> _Within:
    some = plan(file, passes, progress, _MOST_RECORDS)
    some = some.first_rows(max(len(some.rows_a) * _MOST_PAIRS // max(sum(some.pairs_by_pass), 1), 50))
    evidence = gather(some, _SAMPLED_PAIRS, file.settings.seed, progress, "Learning what housemates look like")
    plain, patterns = layout.without_bands, layout.bands_dropped(evidence.patterns)
    tables = plain.two_way(patterns, evidence.counts, evidence.is_scanned)
    u = fit_margins(plain, tables, evidence.unit, np.full(plain.size, np.nan))
    records = some.all_pairs / (file.n_b - 1)
    # Dependence between two telling fields is what the kinds are for; the rest, such as name and sex, is the tree's.
    telling = _telling(plain, u)[plain.field]
    set_aside = np.where(np.outer(telling, telling), np.inf, 0)
    tree = fit_tree(plain, u, tables, evidence.unit, set_aside, plain.normalised(plain.same + 0.02))
    return _Within(patterns[: evidence.scanned], evidence.counts[: evidence.scanned], some.all_pairs, records, tree)


def _fit_mixture(
    layout: Layout, patterns: Levels, by_file: Floats, by_chance: Floats, margins: Floats
) -> tuple[Floats, Floats]:
    """Add kinds one at a time, each starting from the sort of agreement that is least well explained so far.

    `by_file` counts each file's patterns, and `margins` holds its u. Returns the shapes, and (kinds, files) of pairs.
    """
    counts, u = by_file.sum(axis=0), margins.mean(axis=0)
    alike = (layout.same & (u < 3 * _TELLING)) | ((layout.agreement == Agreement.CLOSE) & (u < _TELLING / 10))
    evidence = layout.total(patterns, -np.log(u) * alike)
    some, stands_for = thinned(
        counts * np.exp(np.minimum(evidence / 3, 12)) * (counts > 1.2 * by_chance), _MOST_PATTERNS
    )
    patterns, counts, by_chance = patterns[some], counts[some], by_chance[some]
    has = np.zeros((len(patterns), layout.size))
    has[np.arange(len(patterns))[:, None], layout.places(patterns)] = 1
    numbering = Numbering()
    sorts = numbering.add((alike[layout.places(patterns)] << np.arange(layout.fields)).sum(axis=1) + 1)
    # Close likeness is rare in one file, so it is smoothed towards a kind's own share of exact agreement.
    slips = layout.normalised(layout.share * layout.mass * ~layout.same + layout.missing * 0.1)

    shapes: Floats = np.empty((0, layout.size))
    shares: Floats = np.empty((0, len(patterns)))
    expected, untried = by_chance, np.ones(len(numbering), bool)
    untried[sorts[evidence[some] == 0]] = False
    for _ in range(min(_MOST_KINDS, len(numbering))):
        excess = np.maximum(counts - 1.5 * expected - 3 * np.sqrt(expected), 0)
        gains = np.bincount(sorts, stands_for * excess * np.log(counts / expected)) * untried
        if gains.max() < _LEAST_GAIN:
            break
        untried[gains.argmax()] = False
        members = (sorts == gains.argmax()) * np.maximum(1 - expected / counts, 0)
        shares = np.vstack([shares * (1 - members), members])
        for _ in range(_STEPS):
            pairs = shares * counts * stands_for
            sizes, at_levels = pairs.sum(axis=1) + 1e-6, pairs @ has
            exact = layout.by_field(at_levels * layout.same)[:, layout.field] / sizes[:, None]
            shapes = layout.normalised(at_levels + 2 * u + exact * slips)
            # A level too rare to have been seen in a kind still turns up by chance where the field is not shared.
            unshared = layout.by_field(np.minimum(shapes, u))[:, layout.field]
            shapes = layout.normalised(np.maximum(shapes, unshared * u * (u < _TELLING)))
            each = sizes[:, None] * np.exp(np.log(shapes) @ has.T)
            expected = by_chance + each.sum(axis=0)
            shares = each / expected
    return shapes, shares * stands_for @ by_file[:, some].T + 1e-9


def _two_people(layout: Layout, shapes: Floats, m: Floats, u: Floats) -> Flags:
    """Which kinds mostly show, in some field that tells people apart, what counts heavily against a link."""
    known = layout.by_field(shapes * ~layout.missing)
    against = layout.by_field(shapes * (layout.base_totals(m) < _HEAVILY_AGAINST * layout.base_totals(u))) / known
    return (_telling(layout, u) & (known > 0.5) & (against > 0.6)).sum(axis=1) > 0


def _telling(layout: Layout, u: Floats) -> Flags:
    return layout.by_field(u * layout.same) < _TELLING * layout.by_field(u * ~layout.missing)
