"""Dealing the queue out to reviewers by whole blocks, so that no two of them decide rivals unknowingly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkreview.blocks.graph import connect
from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.errors import InputError
from linkreview.records.table import Table
from linkreview.review.batch import Batch, BatchRecords
from linkreview.review.bench import Bench, Evidence
from linkreview.review.decisions import NO_ROW
from linkreview.review.households import Households, crossed_members
from linkreview.review.outlook import likely_partners, probability_of
from linkreview.review.reviewers import checked_name
from linkreview.settings.review import ReviewSettings

MOST_REVIEWERS = 200
# A block with more pairs would swamp one reviewer, so it is cut where pairs are too unlikely to sway a decision.
_LARGEST_WHOLE_BLOCK = 200
_NEGLIGIBLE = 0.001


@dataclass(frozen=True)
class Plan:
    """`twice` is the share of the pairs that two reviewers get. `columns` are those that may leave, for A and for B."""

    reviewers: tuple[str, ...]
    columns: tuple[tuple[str, ...], tuple[str, ...]]
    twice: float = 0.1
    most_pairs: int | None = None
    households: bool = True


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


def parcel_up(bench: Bench, queue: Ints) -> Parcels:
    candidates, ledger = bench.candidates, bench.ledger
    in_queue = candidates.find(queue)
    is_open = ledger.constraints().open(*candidates.rows)
    is_open[in_queue[in_queue >= 0]] = False
    others = np.flatnonzero(is_open)
    pairs = np.concatenate([queue, candidates.pairs(others)])
    queued = np.arange(len(pairs)) < len(queue)
    block = _blocks(pairs, len(ledger.partner_a))
    kept = queued | (np.bincount(block)[block] <= _LARGEST_WHOLE_BLOCK)
    kept[~queued] |= bench.probability[others] >= _NEGLIGIBLE
    pairs, queued = pairs[kept], queued[kept]
    block = _blocks(pairs, len(ledger.partner_a))
    wanted = np.isin(block, block[queued])
    return Parcels(pairs[wanted], np.unique(block[wanted], return_inverse=True)[1], queued[wanted])


def deal(parcels: Parcels, plan: Plan, rng: np.random.Generator) -> list[Parcels]:
    """A share for each reviewer, as equal as whole blocks allow."""
    work = np.bincount(parcels.block[parcels.queued])
    blocks = rng.permutation(len(work))
    before = np.cumsum(work[blocks]) - work[blocks]
    total = min(plan.most_pairs or work.sum(), work.sum())
    copies = np.zeros(len(work), int)
    copies[blocks] = (before < total).astype(int) + (before < plan.twice * total)
    load = np.zeros(len(plan.reviewers))
    theirs = np.zeros((len(plan.reviewers), len(work)), bool)
    for block in blocks[np.argsort(-work[blocks], kind="stable")]:
        # The jitter mixes who is paired with whom, so that agreement is measured between all of them.
        least_busy = np.argsort(load + 2 * rng.random(len(load)))[: copies[block]]
        theirs[least_busy, block] = True
        load[least_busy] += work[block]
    return [Parcels._make(part[own[parcels.block]] for part in parcels) for own in theirs]


def pack(
    bench: Bench,
    homes: Sequence[Households],
    share: Parcels,
    plan: Plan,
    band: ReviewSettings,
    theta: float,
    **label: str,
) -> Batch:
    """A pair with no rival has odds exp(weight - theta). `label` is the batch's uid, name and reviewer."""
    in_blocks = [np.unique(column) for column in share.pairs.T]
    rows = [each.with_housemates(own) for each, own in zip(homes, in_blocks, strict=True)]
    housemates_a = np.setdiff1d(rows[0], in_blocks[0])
    partners = likely_partners(bench, 0, housemates_a)
    inside = (partners != NO_ROW) & np.isin(partners, np.setdiff1d(rows[1], in_blocks[1]))
    context = np.column_stack([housemates_a[inside], partners[inside]])
    pairs = np.concatenate([share.pairs, context]).astype(np.int32)
    probability = probability_of(bench, pairs)
    log_odds = np.concatenate([bench.weights(*share.pairs.T) - theta, _logit(probability[len(share.pairs) :])])
    weighed = np.unique(
        np.concatenate([pairs, *(crossed_members(homes, pair) for pair in share.pairs.tolist())]), axis=0
    )
    # A field whose columns stay behind would still give away whether they agree.
    shown = [i for i, f in enumerate(bench.fields) if all(map(set.issuperset, map(set, plan.columns), f.columns))]
    levels, field_weights, context_weights, weights = bench.evidence(*weighed.T)
    assigned = np.arange(len(pairs)) < len(share.pairs)

    def renumbered(subjects: Ints) -> Ints:
        return np.column_stack([np.searchsorted(rows[side], subjects[:, side]) for side in (0, 1)]).astype(np.int32)

    a, b = (_some_records(bench, side, rows[side], plan.columns[side], homes[side]) for side in (0, 1))
    return Batch(
        records=(a, b),
        fields=tuple(bench.fields[i] for i in shown),
        band=band,
        pairs=renumbered(pairs),
        block=_blocks(renumbered(pairs), len(a)),
        log_odds=log_odds,
        probability=probability,
        assigned=assigned,
        queued=np.concatenate([share.queued, np.zeros(len(context), bool)]),
        weighed=renumbered(weighed),
        evidence=Evidence(levels[:, shown], field_weights[:, shown], context_weights, weights),
        **label,
    )


def needed_columns(bench: Bench) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """For each file, the columns that are compared: what a batch holds unless the analyst says otherwise."""
    a, b = (tuple(dict.fromkeys(name for field in bench.fields for name in field.columns[side])) for side in (0, 1))
    return a, b


def _some_records(bench: Bench, side: int, rows: Ints, columns: Sequence[str], homes: Households) -> BatchRecords:
    records = bench.ledger.records[side]
    table = Table(records.table.name, {name: records.table[name] for name in columns}).take(rows)
    numbers = np.unique(homes.of_row[rows], return_inverse=True)[1]
    return BatchRecords(table, records.ids[rows], records.keys(rows), records.fingerprints[rows], numbers)


def _blocks(pairs: Ints, n_a: int) -> Ints:
    u, v = pairs[:, 0].astype(np.int32), (pairs[:, 1] + n_a).astype(np.int32)
    return connect(u, v, int(v.max()) + 1).label


def _logit(probability: Floats) -> Floats:
    clipped = probability.clip(1e-9, 1 - 1e-9)
    return np.log(clipped / (1 - clipped))
