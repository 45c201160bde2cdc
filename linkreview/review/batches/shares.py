"""Dealing cases out to reviewers, keeping together those that bear on each other."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.errors import InputError
from linkreview.engine.blocks.graph import connect
from linkreview.project.journal.decisions import NO_ROW
from linkreview.project.journal.reviewers import checked_name
from linkreview.review.columns import deciding_columns
from linkreview.review.lists import ListName
from linkreview.review.session import Review

MOST_REVIEWERS = 200
# A block with more pairs would swamp one reviewer, so it is cut at unlikely pairs that are not queued.
_LARGEST_WHOLE_BLOCK = 200
_UNLIKELY = 0.05
_MOST_RIVAL_HOUSEHOLDS = 30


@dataclass(frozen=True)
class Plan:
    """`work` is a list's name, or the kind of a pair within one file. `twice` is the share that two reviewers get.

    `columns` are those that may leave, for A and for B. With `whole_areas`, a batch of single records carries
    everyone in their areas, to be searched.
    """

    reviewers: tuple[str, ...]
    columns: tuple[tuple[str, ...], tuple[str, ...]]
    twice: float = 0.1
    most_pairs: int | None = None
    households: bool = True
    encrypted: bool = True
    work: str = ListName.QUEUE
    by_area: bool = False
    whole_areas: bool = True


def checked_reviewers(plan: Plan) -> list[str]:
    names = [checked_name(name) for name in plan.reviewers]
    if not 0 < len(names) <= MOST_REVIEWERS:
        raise InputError(f"Name between 1 and {MOST_REVIEWERS} reviewers.")
    if len({name.casefold() for name in names}) < len(names):
        raise InputError("Two reviewers have the same name. Give each a name of their own.")
    if plan.twice and len(names) < 2:
        raise InputError("Reviewing twice needs two reviewers. Name another, or set that share to 0%.")
    if not all(plan.columns):
        raise InputError("Choose at least one column of each file for the reviewers to see.")
    return names


def needed_columns(review: Review) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """For each file, what a batch holds unless the analyst says otherwise."""
    a, b = (
        tuple(dict.fromkeys([*deciding_columns(finder.table, review.fields, side), *filter(None, [finder.area])]))
        for side, finder in enumerate(review.finders)
    )
    return a, b


def blocks_of(review: Review, queue: Ints) -> tuple[Ints, Ints]:
    """The queued pairs, then the other open pairs of their blocks, (n, 2); and each one's block."""
    candidates, journal = review.candidates, review.journal
    in_queue = candidates.find(queue)
    is_open = journal.is_open(*candidates.rows)
    is_open[in_queue[in_queue >= 0]] = False
    others = np.flatnonzero(is_open)
    pairs = np.concatenate([queue, candidates.pairs(others)])
    block = components(pairs)
    kept = np.bincount(block)[block] <= _LARGEST_WHOLE_BLOCK
    kept[: len(queue)] = True
    kept[len(queue) :] |= review.probability[others] >= _UNLIKELY
    block = components(pairs[kept])
    wanted = np.isin(block, block[: len(queue)])
    return pairs[kept][wanted], block[wanted]


def components(pairs: Ints) -> Ints:
    u, v = pairs[:, 0].astype(np.int32), (pairs[:, 1] + pairs[:, 0].max() + 1).astype(np.int32)
    return connect(u, v, int(v.max()) + 1).label


def household_units(review: Review, cases: Ints) -> Ints:
    """A label for each case: its household if it is a record, or its group of rival pairs of households."""
    a, b = cases.T
    if (cases == NO_ROW).any():
        return np.where(b == NO_ROW, review.homes[0][a], -1 - review.homes[1][b])
    group = components(cases)
    return np.where(np.bincount(group)[group] <= _MOST_RIVAL_HOUSEHOLDS, group, -1 - a)


def areas_of(review: Review, subjects: Ints) -> list[str]:
    """A pair is in the area of its record in the smaller file, which is the survey if there is one."""
    main = review.journal.smaller
    sides, areas = np.where(subjects[:, main] == NO_ROW, 1 - main, main), np.full(len(subjects), "", object)
    for side, name in enumerate(review.area or ()):
        areas[sides == side] = review.finders[side].table[name].cells(subjects[sides == side, side])
    return list(areas)


def deal(units: Ints, plan: Plan, rng: np.random.Generator, areas: list[str], barred: Flags | None = None) -> Flags:
    """(reviewers, cases): shares as equal as whole units allow. A unit goes with the area of its first case, if any.

    `barred`, of the same shape, says who may not have which case.
    """
    _, first, unit = np.unique(units, return_index=True, return_inverse=True)
    if areas:
        unit = np.unique(np.array(areas)[first], return_inverse=True)[1][unit]
    work = np.bincount(unit)
    chosen = _filling(rng.permutation(len(work)), work, plan.most_pairs or work.sum())
    copies = np.ones(len(work), int)
    copies[_filling(chosen, work, plan.twice * work[chosen].sum())] = 2
    load = np.zeros(len(plan.reviewers))
    theirs = np.zeros((len(plan.reviewers), len(work)), bool)
    for one in chosen[np.argsort(-work[chosen], kind="stable")]:
        # The jitter mixes who is paired with whom, so that agreement is measured between all of them.
        least_busy = np.argsort(load + 2 * rng.random(len(load)))[: copies[one]]
        theirs[least_busy, one] = True
        load[least_busy] += work[one]
    shares = theirs[:, unit]
    if barred is None:
        return shares
    for reviewer, case in np.argwhere(shares & barred):
        shares[reviewer, case] = False
        if len(free := np.flatnonzero(~barred[:, case])):
            shares[rng.choice(free), case] = True
    return shares


def _filling(units: Ints, work: Ints, wanted: float) -> Ints:
    """Units in turn, passing over any that would overshoot by more than it fills; one at least if any is wanted."""
    taken = []
    for unit, size in zip(units.tolist(), work[units].tolist(), strict=True):
        if size <= 2 * wanted:
            taken.append(unit)
            wanted -= size
    return np.array(taken or [units[np.argmin(work[units])]] * bool(wanted), int)
