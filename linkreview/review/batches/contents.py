"""Cutting a batch out of a project: one reviewer's cases, and no more of the records than deciding them takes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from linkreview.core.arrays import Floats, Ints, sums_by
from linkreview.core.groups import gather
from linkreview.core.label_index import LabelIndex
from linkreview.core.progress import Progress
from linkreview.engine.posterior.household_shifts import HouseholdShifts
from linkreview.engine.records.table import Column, Table
from linkreview.project.households import Households
from linkreview.project.journal.decisions import NO_ROW, WITHIN
from linkreview.project.journal.record_keys import Keyed
from linkreview.project.journal.subject_arrays import among, as_subjects, distinct_subjects, rows_in, single_records
from linkreview.review.audit.audit_sample import Item
from linkreview.review.batches.batch import Batch, BatchRecords
from linkreview.review.batches.shares import Plan, areas_of
from linkreview.review.browser import Browser
from linkreview.review.duplicate_check import DuplicateCheck
from linkreview.review.evidence import Evidence, FieldGuide
from linkreview.review.households import crossed_members, household_cases
from linkreview.review.lists import QUEUES, ListName
from linkreview.review.session import Review

_NEGLIGIBLE = 0.001
_SETTLED_LOG_ODDS = 40.0
# A record is weighed beforehand against everyone in its area, unless the area holds more than this.
_LARGEST_WEIGHED_AREA = 1000
_NO_PAIRS = np.empty((0, 2), np.int32)


class _Alone(Households):
    """Everybody lives alone, in a file of any size."""

    def first(self, rows: Ints) -> Ints:
        return rows

    def members(self, row: int) -> Ints:
        return np.array([row] * (row != NO_ROW), np.int32)

    def with_housemates(self, rows: Ints) -> Ints:
        return np.unique(rows)


_ALONE = _Alone(_NO_PAIRS, LabelIndex(_NO_PAIRS, _NO_PAIRS), False)


def pack(
    browser: Browser, cases: Ints, in_blocks: Ints, plan: Plan, log_odds: Floats, progress: Progress, **label: Any
) -> Batch:
    """`cases` are of the browser's list, and `in_blocks` any further pairs that go with them.

    `log_odds` are those of every candidate. `label` is the batch's uid, name and reviewer.
    """
    review, of_pairs = browser.review, plan.work in QUEUES
    alone = not plan.households and plan.work != ListName.HOUSEHOLDS
    homes = [_ALONE, _ALONE] if alone else list(review.households)
    own = [rows_in(np.concatenate([cases, in_blocks]), side) for side in (0, 1)]
    if plan.work == ListName.HOUSEHOLDS:
        own = [each.with_housemates(rows) for each, rows in zip(homes, own, strict=True)]
    awaiting = review.awaiting() if of_pairs else _NO_PAIRS
    queued = awaiting[among(household_cases(homes, awaiting) if browser.by_household else awaiting, cases)]
    offered = _NO_PAIRS if of_pairs else _offered(browser, cases, progress)
    searched = _in_their_areas(review, cases) if plan.whole_areas and not of_pairs else [_NO_PAIRS] * 2
    rivals = _NO_PAIRS if browser.blind else _likely(review, review.candidates.touching(*own))
    in_question = np.concatenate([queued, rivals, offered])
    seen = np.concatenate([cases, in_question, searched[0]])
    rows = [np.union1d(own[side], homes[side].with_housemates(rows_in(seen, side))) for side in (0, 1)]

    def inside(pairs: Ints) -> Ints:
        return pairs[np.isin(pairs[:, 0], rows[0]) & np.isin(pairs[:, 1], rows[1])]

    def renumbered(subjects: Ints) -> Ints:
        places = np.column_stack([np.searchsorted(rows[side], subjects[:, side]) for side in (0, 1)])
        return np.where(subjects == NO_ROW, NO_ROW, places).astype(np.int32)

    found = review.candidates.touching(*rows)[: 0 if browser.blind else None]
    a_rows, b_rows = review.candidates.pairs(found).T
    possible = review.journal.is_open(a_rows, b_rows) | (review.probability[found] > 0)
    found = found[possible & np.isin(a_rows, rows[0]) & np.isin(b_rows, rows[1])]
    pairs, terms = review.candidates.pairs(found), review.live.sampled.households
    rival_homes = distinct_subjects(household_cases(homes, np.concatenate([in_question, in_blocks])))
    crossed = (crossed_members(homes, pair) for pair in rival_homes.tolist())
    weighed = inside(distinct_subjects(np.concatenate([pairs, searched[1], *crossed])))
    shown = _shown_fields(review.fields, plan.columns)
    evidence = review.evidence(*weighed.T)
    a, b = (_some_records(review.journal.records[x], rows[x], plan.columns[x], homes[x]) for x in (0, 1))
    if not browser.blind:
        a, b = (replace(x, linked=_linked_outside(review, side, rows, pairs)) for side, x in enumerate((a, b)))
    audit = browser.listing.audit
    items = (
        tuple(Item(key, None, 0, ()) for key in review.journal.records[audit.sample.side].keys(cases.max(axis=1)))
        if audit
        else ()
    )
    return Batch(
        records=(a, b),
        fields=tuple(review.fields[i] for i in shown),
        band=review.band,
        pairs=renumbered(pairs),
        log_odds=log_odds[found] + _log_availability(review, pairs),
        probability=review.probability_of(pairs),
        assigned=np.isin(pairs[:, 0], own[0]) & of_pairs,
        queued=among(pairs, queued),
        weighed=renumbered(weighed),
        evidence=evidence._replace(levels=evidence.levels[:, shown], field_weights=evidence.field_weights[:, shown]),
        remainder=review.remainder
        if len(shown) == len(review.fields)
        else "The rest, with the columns that were not sent",
        households=terms.among(found, *rows) if terms and len(found) else None,
        others_queued=renumbered(queued[~among(queued, pairs)]),
        groups_used=review.groups_used(*weighed.T)[:, shown],
        work=plan.work,
        cases=renumbered(cases),
        offered=renumbered(offered),
        audit=replace(audit.sample, names=("",), sizes=(0,), items=items, links_mark="") if audit else None,
        area=review.area if review.area and all(map(tuple.__contains__, plan.columns, review.area)) else None,
        **label,
    )


def pack_duplicates(review: Review, check: DuplicateCheck, places: Ints, plan: Plan, **label: Any) -> Batch:
    """The one file's records stand in both places."""
    rows, columns = np.unique(check.pairs[places]), plan.columns[WITHIN.index(check.kind)]
    whole = check.log().records[0]
    columns = tuple(name for name in columns if name in whole.table.columns)
    records = _some_records(whole, rows, columns, _ALONE)
    cases = np.searchsorted(rows, check.pairs[places]).astype(np.int32)
    shown = _shown_fields(check.fields, (columns, columns))
    levels, nothing = check.levels[places][:, shown], np.zeros(len(cases))
    return Batch(
        records=(records, records),
        fields=tuple(check.fields[i] for i in shown),
        band=review.band,
        pairs=_NO_PAIRS,
        log_odds=np.empty(0),
        probability=np.empty(0),
        assigned=np.empty(0, bool),
        queued=np.empty(0, bool),
        weighed=cases,
        evidence=Evidence(levels, np.zeros(levels.shape), nothing, nothing),
        work=plan.work,
        cases=cases,
        **label,
    )


def _offered(browser: Browser, records: Ints, progress: Progress) -> Ints:
    pairs = []
    for done, record in enumerate(as_subjects(records)):
        progress.report("Finding each case's candidates", done / len(records))
        rows = browser.candidates_for(record, progress).rows
        pairs.append(np.where(np.array(record) == NO_ROW, rows[:, None], record))
    return np.concatenate(pairs).astype(np.int32)


def _in_their_areas(review: Review, records: Ints) -> list[Ints]:
    """Everyone in the records' areas, as single records; and each record's pairs with the other file's people there."""
    if not review.area:
        return [_NO_PAIRS] * 2
    areas = Column.of(areas_of(review, records))
    people = []
    for finder, name in zip(review.finders, review.area, strict=True):
        column = finder.table[name]
        wanted = np.where(column.values == "", np.int32(-1), column.values.places_in(areas.values))
        people.append(LabelIndex(*gather(wanted[column.codes], len(areas.values))))
    pairs = [_NO_PAIRS]
    for record, area in zip(records, areas.codes.tolist(), strict=True):
        if len(others := people[int(record[1] == NO_ROW)].of(area)) <= _LARGEST_WEIGHED_AREA:
            pairs.append(np.where(record == NO_ROW, others[:, None], record))
    return [np.concatenate([single_records(side, people[side].order) for side in (0, 1)]), np.concatenate(pairs)]


def _likely(review: Review, candidates: Ints) -> Ints:
    return review.candidates.pairs(candidates[review.probability[candidates] >= _NEGLIGIBLE])


def log_odds_now(review: Review) -> Floats:
    """Of each candidate. A batch holds no earlier decision, so what they did to the odds is built in."""
    sampled = review.live.sampled
    log_odds = sampled.log_odds.astype(float)
    if sampled.households:
        pairs, shifts = HouseholdShifts(sampled.households, sampled.a, sampled.b).given(review.journal.constraints())
        log_odds[pairs] += shifts
    return np.where(review.journal.partner_a[sampled.a] == sampled.b, _SETTLED_LOG_ODDS, log_odds)


def _log_availability(review: Review, pairs: Ints) -> Floats:
    """For each pair, the chance that neither record is taken by a pair that the batch cannot see."""
    own, available = review.probability_of(pairs), np.ones(len(pairs))
    for side, rows in enumerate(pairs.T):
        rivals, owner = review.candidates.by_record[side].of_each(rows)
        record = np.unique(rows, return_inverse=True)[1]
        outside = sums_by(owner, review.probability[rivals], len(rows)) - sums_by(record, own)[record]
        available *= np.clip(1 - outside, 1e-6, 1)
    return np.log(available)


def _linked_outside(review: Review, side: int, rows: Sequence[Ints], pairs: Ints) -> tuple[int, ...]:
    partners = review.likely_partners(side, rows[side])
    links = np.column_stack([rows[side], partners][:: -1 if side else 1])
    return tuple(np.flatnonzero((partners != NO_ROW) & ~among(links, pairs)).tolist())


def _shown_fields(fields: Sequence[FieldGuide], columns: Sequence[Sequence[str]]) -> list[int]:
    """A field whose columns stay behind would still give away whether they agree."""
    return [i for i, field in enumerate(fields) if all(set(columns[side]) >= set(field.read(side)) for side in (0, 1))]


def _some_records(records: Keyed, rows: Ints, columns: Sequence[str], homes: Households) -> BatchRecords:
    table = Table(records.table.name, {name: records.table[name] for name in columns}).take(rows)
    numbers = np.unique(homes.first(rows), return_inverse=True)[1]
    return BatchRecords(table, records.ids[rows], records.keys(rows), records.fingerprints[rows], numbers)
