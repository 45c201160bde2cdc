"""What became of each record: linked, unresolved, unmatched or out of scope."""

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.settings.design import SIDES, Side
from linkreview.duplicates.merge import ids_as_read
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column
from linkreview.project.journal.decisions import NO_ROW, PENDING, WORDS
from linkreview.results.exports.links import PROBABILITY_DIGITS, Table
from linkreview.results.run_results import Results
from linkreview.results.scope import found_erroneous, in_scope
from linkreview.results.sheets import Sheet, whole
from linkreview.results.tallies import cross_table
from linkreview.review.outcomes import record_outcomes

OUTCOMES = ("linked", "unresolved", "confirmed no match", "not linked", "never compared", "out of scope")
LINKED, UNRESOLVED, NO_MATCH, NOT_LINKED, NEVER_COMPARED, OUT_OF_SCOPE = range(len(OUTCOMES))
# These columns are there once a reviewer has filled any of their cells.
_FINDINGS = ("residence", "duplicate_of", "reason")
_DETAILS = (
    *("", "too little information", "does not count", "found by a reviewer", "duplicate", "filtered out"),
    *("erroneous enumeration", "sent for follow-up", "not resident"),
)


def _outcomes(results: Results, side: Side) -> tuple[Ints, Ints]:
    """For each record that was read, an index into OUTCOMES and one into the details. Later rules take precedence."""
    finished, records = results.finished_run, results.records(side)
    outcome, detail = np.full(len(records), NOT_LINKED, np.uint8), np.zeros(len(records), np.uint8)
    outcome[finished.fit.never_compared_a if side == "a" else finished.fit.never_compared_b] = NEVER_COMPARED
    for which, result, why in (
        (results.holding(side, results.accepted.awaiting) | results.coded(side, *PENDING), UNRESOLVED, ""),
        (results.coded(side, "too_little"), UNRESOLVED, "too little information"),
        (results.coded(side, "follow_up"), UNRESOLVED, "sent for follow-up"),
        (results.coded(side, "no_match"), NO_MATCH, ""),
        (outside := ~in_scope(finished.settings.design, side, records), OUT_OF_SCOPE, "does not count"),
        (found_erroneous(results, side), OUT_OF_SCOPE, "not resident"),
        (results.coded(side, "erroneous"), OUT_OF_SCOPE, "erroneous enumeration"),
        (results.coded(side, "out_of_scope"), OUT_OF_SCOPE, "found by a reviewer"),
        (results.coded(side, "duplicate"), OUT_OF_SCOPE, "duplicate"),
        (linked := results.holding(side, results.accepted_pairs), LINKED, ""),
        (linked & outside, LINKED, "does not count"),
    ):
        outcome[which], detail[which] = result, _DETAILS.index(why)
    if len(records) == len(records.source):
        return outcome, detail
    read = np.tile(np.array([[OUT_OF_SCOPE], [_DETAILS.index("filtered out")]], np.uint8), len(records.source))
    read[:, records.source_rows] = outcome, detail
    return read[0], read[1]


def outcomes_sheet(results: Results) -> Sheet:
    a, b = (cross_table([_outcomes(results, side)[0]], [len(OUTCOMES)]) for side in SIDES)
    rows = tuple((outcome.capitalize(), whole(a[place]), whole(b[place])) for place, outcome in enumerate(OUTCOMES))
    return Sheet("What became of each record", ("Outcome", *map(results.name, SIDES)), rows)


def outcomes_table(results: Results) -> Table:
    """One row for each record of either file, those that the filter left out included."""
    files = [results.records(side) for side in SIDES]
    sizes = [len(records.source) for records in files]
    ids = Strings.together(map(_every_id, files))
    # Where each file's records are in the table.
    a, b = (
        start + records.source_rows[rows]
        for start, records, rows in zip((0, sizes[0]), files, results.accepted_pairs.T, strict=True)
    )
    partner, probability = np.zeros(len(ids), np.int32), np.full(len(ids), np.nan)
    partner[np.append(b, a)] = np.arange(1, 2 * len(a) + 1)
    probability[a] = probability[b] = results.accepted.probability.round(PROBABILITY_DIGITS)
    outcome, detail = map(np.concatenate, zip(*(_outcomes(results, side) for side in SIDES), strict=True))
    table: Table = {
        "file": Column(np.repeat(np.arange(2, dtype=np.uint8), sizes), SIDES),
        "id": Column(np.arange(len(ids), dtype=np.int32), ids),
        "outcome": Column(outcome, OUTCOMES),
        "detail": Column(detail, _DETAILS),
        "partner_id": Column(partner, Strings.together([Strings.of([""]), ids.take(np.append(a, b))])),
        "probability": probability,
    }
    for name, in_a, in_b in zip(_FINDINGS, _findings(results, "a"), _findings(results, "b"), strict=True):
        said = in_a | {sizes[0] + row: text for row, text in in_b.items()}
        if any(said.values()):
            codes = np.zeros(len(ids), np.int32)
            codes[list(said)] = np.arange(1, len(said) + 1)
            table[name] = Column(codes, ["", *said.values()])
    return table


def _findings(results: Results, side: Side) -> list[dict[int, str]]:
    """For each of _FINDINGS, what reviewers have found out about single records, by their rows as read."""
    records, found = results.records(side), record_outcomes(results.journal, SIDES.index(side))
    originals = {row: records.ids[original] for row, original in found.duplicate_of.items() if original != NO_ROW}
    residence = {row: WORDS[status] for row, status in found.residence.items()}
    return [
        {int(records.source_rows[row]): text for row, text in said.items()}
        for said in (residence, originals, found.erroneous)
    ]


def _every_id(records: Records) -> Strings:
    if len(records) == len(records.source):
        return records.ids
    if all(name in records.source.columns for name in records.id_columns):
        return ids_as_read(records.source, records.id_columns)
    # A derived id was never worked out for the records that were filtered out.
    places = np.zeros(len(records.source), np.int32)
    places[records.source_rows] = np.arange(1, len(records) + 1)
    return Strings.together([Strings.of([""]), records.ids]).take(places)
