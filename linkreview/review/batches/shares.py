"""Dealing the queue out to reviewers by whole blocks, so that no two of them decide rivals unknowingly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.constraints import pair_keys
from linkreview.core.errors import InputError
from linkreview.engine.blocks.graph import connect
from linkreview.engine.records.table import Table
from linkreview.project.journal.decisions import NO_ROW
from linkreview.project.journal.reviewers import checked_name
from linkreview.review.batches.batch import Batch, BatchRecords
from linkreview.review.evidence import Evidence
from linkreview.review.households import Households, crossed_members
from linkreview.review.session import Review

MOST_REVIEWERS = 200
# A block with more pairs would swamp one reviewer, so it is cut at unlikely pairs that are not queued.
_LARGEST_WHOLE_BLOCK = 200
_UNLIKELY = 0.05
_NEGLIGIBLE = 0.001


@dataclass(frozen=True)
class Plan:
    """`twice` is the share of the pairs that two reviewers get. `columns` are those that may leave, for A and for B."""

    reviewers: tuple[str, ...]
    columns: tuple[tuple[str, ...], tuple[str, ...]]
    twice: float = 0.1
    most_pairs: int | None = None
    households: bool = True
    encrypted: bool = True


class Parcels(NamedTuple):
    """The open pairs of the blocks in which something is queued."""

    pairs: Ints
    block: Ints
    queued: Flags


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


def parcel_up(review: Review, queue: Ints) -> Parcels:
    candidates, journal = review.candidates, review.journal
    in_queue = candidates.find(queue)
    is_open = journal.constraints().open(*candidates.rows)
    is_open[in_queue[in_queue >= 0]] = False
    others = np.flatnonzero(is_open)
    pairs = np.concatenate([queue, candidates.pairs(others)])
    queued = np.arange(len(pairs)) < len(queue)
    block = _blocks(pairs, len(journal.partner_a))
    kept = queued | (np.bincount(block)[block] <= _LARGEST_WHOLE_BLOCK)
    kept[~queued] |= review.probability[others] >= _UNLIKELY
    pairs, queued = pairs[kept], queued[kept]
    block = _blocks(pairs, len(journal.partner_a))
    wanted = np.isin(block, block[queued])
    return Parcels(pairs[wanted], np.unique(block[wanted], return_inverse=True)[1], queued[wanted])


def deal(parcels: Parcels, plan: Plan, rng: np.random.Generator) -> list[Parcels]:
    """A share for each reviewer, as equal as whole blocks allow."""
    work = np.bincount(parcels.block[parcels.queued])
    blocks = _filling(rng.permutation(len(work)), work, plan.most_pairs or work.sum())
    copies = np.ones(len(work), int)
    copies[_filling(blocks, work, plan.twice * work[blocks].sum())] = 2
    load = np.zeros(len(plan.reviewers))
    theirs = np.zeros((len(plan.reviewers), len(work)), bool)
    for block in blocks[np.argsort(-work[blocks], kind="stable")]:
        # The jitter mixes who is paired with whom, so that agreement is measured between all of them.
        least_busy = np.argsort(load + 2 * rng.random(len(load)))[: copies[block]]
        theirs[least_busy, block] = True
        load[least_busy] += work[block]
    return [Parcels._make(part[own[parcels.block]] for part in parcels) for own in theirs]


def _filling(blocks: Ints, work: Ints, wanted: float) -> Ints:
    """Blocks in turn, passing over any that would overshoot by more than it fills; one at least if any is wanted."""
    taken = []
    for block, size in zip(blocks.tolist(), work[blocks].tolist(), strict=True):
        if size <= 2 * wanted:
            taken.append(block)
            wanted -= size
    return np.array(taken or [blocks[np.argmin(work[blocks])]] * bool(wanted), int)


def pack(
    review: Review,
    homes: Sequence[Households],
    share: Parcels,
    plan: Plan,
    theta: float,
    **label: str,
) -> Batch:
    """A pair with no rival has odds exp(weight - theta). `label` is the batch's uid, name and reviewer."""
    share = _with_rivals(review, share)
    in_blocks = [np.unique(column) for column in share.pairs.T]
    in_question = share.pairs[review.probability_of(share.pairs) >= _NEGLIGIBLE]
    in_question = np.concatenate([in_question, share.pairs[share.queued]])
    rows = [np.union1d(in_blocks[side], homes[side].with_housemates(in_question[:, side])) for side in (0, 1)]
    housemates_a = np.setdiff1d(rows[0], in_blocks[0])
    partners = review.likely_partners(0, housemates_a)
    inside = (partners != NO_ROW) & np.isin(partners, np.setdiff1d(rows[1], in_blocks[1]))
    context = np.column_stack([housemates_a[inside], partners[inside]])
    pairs = np.concatenate([share.pairs, context]).astype(np.int32)
    probability = review.probability_of(pairs)
    own_odds = review.weights(*share.pairs.T) - theta + np.log(_availability(review, share))
    log_odds = np.concatenate([own_odds, np.zeros(len(context))])  # a pair with no rival is never worked out again
    crossed = np.concatenate([pairs, *(crossed_members(homes, pair) for pair in share.pairs.tolist())])
    weighed = np.unique(crossed[np.isin(crossed[:, 0], rows[0]) & np.isin(crossed[:, 1], rows[1])], axis=0)
    # A field whose columns stay behind would still give away whether they agree.
    shown = [i for i, f in enumerate(review.fields) if all(map(set.issuperset, map(set, plan.columns), f.columns))]
    levels, field_weights, context_weights, weights = review.evidence(*weighed.T)
    assigned = np.arange(len(pairs)) < len(share.pairs)

    def renumbered(subjects: Ints) -> Ints:
        return np.column_stack([np.searchsorted(rows[side], subjects[:, side]) for side in (0, 1)]).astype(np.int32)

    a, b = (_some_records(review, side, rows[side], plan.columns[side], homes[side]) for side in (0, 1))
    return Batch(
        records=(a, b),
        fields=tuple(review.fields[i] for i in shown),
        band=review.band,
        pairs=renumbered(pairs),
        log_odds=log_odds,
        probability=probability,
        assigned=assigned,
        queued=np.concatenate([share.queued, np.zeros(len(context), bool)]),
        weighed=renumbered(weighed),
        evidence=Evidence(levels[:, shown], field_weights[:, shown], context_weights, weights),
        **label,
    )


def needed_columns(review: Review) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """For each file, the columns that are compared: what a batch holds unless the analyst says otherwise."""
    a, b = (tuple(dict.fromkeys(name for field in review.fields for name in field.columns[side])) for side in (0, 1))
    return a, b


def _with_rivals(review: Review, share: Parcels) -> Parcels:
    """Where a block was cut, a reviewer still needs to see the rivals of a queued pair."""
    queued, blocks = share.pairs[share.queued], share.block[share.queued]
    found = [groups.of_each(queued[:, side]) for side, groups in enumerate(review.candidates.by_record)]
    rivals, owners = (np.concatenate(parts) for parts in zip(*found, strict=True))
    rivals, first = np.unique(rivals, return_index=True)
    cut_off = (review.probability[rivals] >= _NEGLIGIBLE) & ~np.isin(rivals, review.candidates.find(share.pairs))
    cut_off &= review.journal.constraints().open(*review.candidates.pairs(rivals).T)
    added = review.candidates.pairs(rivals[cut_off]), blocks[owners[first[cut_off]]], np.zeros(cut_off.sum(), bool)
    return Parcels._make(np.concatenate(parts) for parts in zip(share, added, strict=True))


def _availability(review: Review, share: Parcels) -> Floats:
    """For each pair, the chance that neither record is taken by a pair outside its block, which a batch cannot see."""
    own, available = review.probability_of(share.pairs), np.ones(len(share.pairs))
    for rows, all_rows in zip(share.pairs.T, review.candidates.rows, strict=True):
        in_all = np.bincount(all_rows, review.probability, rows.max() + 1)[rows]
        record_in_block = np.unique(pair_keys(share.block, rows), return_inverse=True)[1]
        available *= np.clip(1 - in_all + np.bincount(record_in_block, own)[record_in_block], 1e-6, 1)
    return available


def _some_records(review: Review, side: int, rows: Ints, columns: Sequence[str], homes: Households) -> BatchRecords:
    records = review.journal.records[side]
    table = Table(records.table.name, {name: records.table[name] for name in columns}).take(rows)
    numbers = np.unique(homes.of_row[rows], return_inverse=True)[1]
    return BatchRecords(table, records.ids[rows], records.keys(rows), records.fingerprints[rows], numbers)


def _blocks(pairs: Ints, n_a: int) -> Ints:
    u, v = pairs[:, 0].astype(np.int32), (pairs[:, 1] + n_a).astype(np.int32)
    return connect(u, v, int(v.max()) + 1).label
