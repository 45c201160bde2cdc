"""Classes of pair that agree too well for strangers yet are two people: housemates, twins, neighbours.

Pairs within one file are known not to be links and have the same households, so the classes' shapes are learned there.
How many of each class lie across the two files depends on the overlap, and is learned with the links.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from linkreview.core.arrays import Flags, Floats, Levels, sums_by
from linkreview.engine.compare.blocking import plan
from linkreview.engine.compare.scan import count_patterns
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.look_alikes import GENERATIONS, HOUSEMATES, PERSONAL, SUCCESSORS, SUFFIX, TWINS
from linkreview.engine.model.m_distribution import with_blanks_as
from linkreview.engine.model.pattern_counts import with_sample
from linkreview.engine.model.problem import Problem
from linkreview.engine.model.relative_mixture import WithinPairs, fit_classes, telling_fields
from linkreview.engine.model.u_tree import UTree, fit_margins, fit_tree

_MOST_RECORDS, _MOST_PAIRS, _SAMPLED_PAIRS = 8000, 700_000, 100_000
# Of a much larger file, whole households with about this many records are searched for relatives.
_ENOUGH_RECORDS = 200_000
# How many housemates and successors a record is presumed to have, and how often what they share is written alike.
_HOUSEMATES_EACH, _SUCCESSORS_EACH, _ALIKE = 1.0, 1.5, 0.85
# Twins, and parents and children of one name, are rare but are the ones who get linked. Their shapes start sharper.
_NEAR_EACH, _EXACT = 0.015, 0.8


@dataclass(frozen=True, eq=False)
class RelativeClasses:
    """`shapes` is (classes, levels): a distribution for each field. `per_record` is how many such partners one has."""

    shapes: Floats
    per_record: Floats

    @classmethod
    def none(cls, layout: LevelIndex) -> "RelativeClasses":
        return cls(np.empty((0, layout.size)), np.empty(0))


@dataclass(frozen=True, eq=False)
class _Within:
    """Some of one file's own pairs: the compared patterns, without bands, and what chance alone would give."""

    patterns: Levels
    counts: Floats
    all_pairs: int
    records: float
    strangers: UTree


def find_classes(problem: Problem, m: Floats, u: Floats, at_home: Flags) -> RelativeClasses:
    """`m` and `u` are first guesses for the pairs across the files.

    The usual classes are always allowed for, as a small file, or one with a person from each household, shows none.
    """
    comparison, layout = problem.plan.comparison, problem.layout
    learned = _learned_classes(problem, m, u)
    presumed = list(_presumed_classes([field.kind for field in comparison.fields], layout, m, u, at_home))
    shapes, per_record = [shape for shape, _ in presumed], [each for _, each in presumed]
    return RelativeClasses(np.vstack([learned.shapes, *shapes]), np.append(learned.per_record, per_record))


def _presumed_classes(
    kinds: Sequence[str], layout: LevelIndex, m: Floats, u: Floats, at_home: Flags
) -> Iterator[tuple[Floats, float]]:
    """The shape of each class that these fields can tell from a link, and how many such partners a record has."""
    personal, at_home = np.isin(kinds, PERSONAL), at_home | np.isin(kinds, SUCCESSORS)
    housemates, usually = at_home | np.isin(kinds, HOUSEMATES), _ALIKE * m + (1 - _ALIKE) * u
    if personal.any() and housemates.sum() >= 2:
        yield np.where(housemates[layout.field], usually, u), _HOUSEMATES_EACH
    if not (personal.any() and at_home.any()):
        return
    yield np.where(at_home[layout.field], usually, u), _SUCCESSORS_EACH
    exactly = with_blanks_as(layout, m * layout.same, u)
    for near in (TWINS, GENERATIONS):
        shared = housemates | np.isin(kinds, near)
        if (personal & shared).any() and (personal & ~shared).any():
            shape = np.where(shared[layout.field], _EXACT * exactly + (1 - _EXACT) * m, u)
            # A suffix is there to tell the generations apart, so half of them are taken to differ in it.
            for field in np.flatnonzero(np.isin(kinds, SUFFIX) & (near is GENERATIONS)).tolist():
                shape[layout.span(field)] /= 2
                shape[layout.different[field]] += 0.5
            yield shape, _NEAR_EACH


def _learned_classes(problem: Problem, m: Floats, u: Floats) -> RelativeClasses:
    comparison, layout, plain = problem.plan.comparison, problem.layout, problem.layout.without_bands
    found = list(problem.progress.map(partial(_within, problem), (side for side in (0, 1) if problem.sizes[side] > 2)))
    if not sum(len(file.counts) for file in found):
        return RelativeClasses.none(layout)
    patterns, places = plain.distinct(np.vstack([file.patterns for file in found]))
    ends = np.cumsum([len(file.counts) for file in found])[:-1]
    counts = np.array(
        [sums_by(own, file.counts, len(patterns)) for own, file in zip(np.split(places, ends), found, strict=True)]
    )
    expected = [file.all_pairs * np.exp(file.strangers.log_density(plain, patterns)) for file in found]
    margins = np.array([file.strangers.margins for file in found])
    pairs = WithinPairs(patterns, counts, np.sum(expected, axis=0) + 1e-300, sum(file.all_pairs for file in found))
    # Someone with another address or family name may just have moved or married. Without names, any field will do.
    kinds = [field.kind for field in comparison.fields]
    personal = np.isin(kinds, [*PERSONAL, "number"]) | ~np.isin(kinds, PERSONAL).any()
    shapes, sizes = fit_classes(plain, pairs, sums_by(layout.base, m), margins.mean(axis=0), personal)
    chance = sizes @ margins / sizes.sum(axis=1, keepdims=True)

    # What a class has beyond chance in its own file is shared, and so falls in the bands as records do. The rest falls
    # as by chance across the files, which is another matter: one file's soldiers are all of an age, say.
    unshared = np.minimum(shapes, chance)
    across = (unshared / chance)[:, layout.base] * u + (shapes - unshared)[:, layout.base] * layout.mass
    return RelativeClasses(layout.normalised(across), sizes.sum(axis=1) / sum(file.records for file in found))


def across_files(layout: LevelIndex, shapes: Floats, m: Floats, u: Floats) -> Floats:
    """The shapes as they would look if what is shared changed between the files as a link's values do."""
    shared = np.maximum(shapes - u, 0) * layout.same
    return shapes - shared + layout.by_field(shared)[:, layout.field] * m


def _within(problem: Problem, side: int) -> _Within:
    layout, progress = problem.layout, problem.progress.without_cluster()
    rows = (problem.plan.rows_a, problem.plan.rows_b)[side]
    file = problem.plan.comparison.within("b" if side else "a")
    if len(rows) > 2 * _ENOUGH_RECORDS:
        rows = rows[problem.sampled_households(side, _ENOUGH_RECORDS / len(rows))[rows]]
    some = plan(file, problem.passes, progress, rows[:_MOST_RECORDS], rows)
    some = some.first_rows(max(len(some.rows_a) * _MOST_PAIRS // max(sum(some.pairs_by_pass), 1), 50))
    scan = count_patterns(some.tiles(), progress, "Learning what housemates look like", remember=False)
    evidence = with_sample(scan, some, _SAMPLED_PAIRS, progress)
    plain, patterns = layout.without_bands, layout.bands_dropped(evidence.patterns)
    tables = plain.two_way(patterns, evidence.counts, evidence.is_scanned)
    u = fit_margins(plain, tables, evidence.unit, np.full(plain.size, np.nan))
    records = some.all_pairs / (len(rows) - 1)
    # Dependence between two telling fields is what the classes are for; the rest, such as name and sex, is the tree's.
    telling = telling_fields(plain, u)[plain.field]
    set_aside = np.where(np.outer(telling, telling), np.inf, 0)
    tree = fit_tree(plain, u, tables, evidence.unit, set_aside, plain.normalised(plain.same + 0.02))
    return _Within(patterns[: evidence.scanned], evidence.counts[: evidence.scanned], some.all_pairs, records, tree)
