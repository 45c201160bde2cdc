"""What became of each record: linked, unresolved, unmatched or out of scope."""

import numpy as np

from linkreview.core.arrays import Ints, Texts
from linkreview.core.settings.design import Side
from linkreview.engine.records.prepare import ID_SEPARATOR, Records
from linkreview.engine.records.table import Column
from linkreview.project.journal.decisions import NO_ROW, PENDING, WORDS
from linkreview.project.state import SIDES
from linkreview.results.exports.links import PROBABILITY_DIGITS, Table
from linkreview.results.population.design import found_erroneous, in_scope
from linkreview.results.run_results import Results, facing, other
from linkreview.results.sheets import Sheet, whole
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
    outcome, detail = np.full(len(records), NOT_LINKED, np.int32), np.zeros(len(records), np.int32)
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
    read = np.tile([[OUT_OF_SCOPE], [_DETAILS.index("filtered out")]], len(records.source))
    read[:, records.source_rows] = outcome, detail
    return read[0], read[1]


def outcomes_sheet(results: Results) -> Sheet:
    a, b = (np.bincount(_outcomes(results, side)[0], minlength=len(OUTCOMES)) for side in SIDES)
    rows = tuple((outcome.capitalize(), whole(a[place]), whole(b[place])) for place, outcome in enumerate(OUTCOMES))
    return Sheet("What became of each record", ("Outcome", *map(results.name, SIDES)), rows)


def outcomes_table(results: Results) -> Table:
    """One row for each record of either file, those that the filter left out included."""
    first, second = (_outcomes_of(results, side) for side in SIDES)
    table: Table = {name: np.concatenate([first[name], second[name]]) for name in first}
    for name, words in ("file", SIDES), ("outcome", OUTCOMES), ("detail", _DETAILS):
        table[name] = Column(np.asarray(table[name]), np.array(words, object))
    return {name: cells for name, cells in table.items() if name not in _FINDINGS or np.any(np.asarray(cells))}


def _outcomes_of(results: Results, side: Side) -> dict[str, np.ndarray]:
    records = results.records(side)
    size, rows = len(records.source), records.source_rows
    outcome, detail = _outcomes(results, side)
    partner, probability = np.full(size, "", object), np.full(size, np.nan)
    own, theirs = facing(results.accepted_pairs, side).T
    partner[rows[own]] = results.records(other(side)).ids[theirs]
    probability[rows[own]] = results.accepted.probability.round(PROBABILITY_DIGITS)
    identity = {"file": np.full(size, SIDES.index(side)), "id": _every_id(records)}
    return (
        identity
        | {"outcome": outcome, "detail": detail, "partner_id": partner, "probability": probability}
        | _findings(results, side)
    )


def _findings(results: Results, side: Side) -> dict[str, Texts]:
    """What reviewers have found out about single records."""
    records, found = results.records(side), record_outcomes(results.journal, SIDES.index(side))
    originals = {row: records.ids[original] for row, original in found.duplicate_of.items() if original != NO_ROW}
    residence = {row: WORDS[status] for row, status in found.residence.items()}
    columns = {}
    for name, said in zip(_FINDINGS, (residence, originals, found.erroneous), strict=True):
        columns[name] = np.full(len(records.source), "", object)
        columns[name][records.source_rows[list(said)]] = list(said.values())
    return columns


def _every_id(records: Records) -> Texts:
    if len(records) == len(records.source):
        return records.ids.texts()
    if not records.id_columns:
        return np.array([str(row + 1) for row in range(len(records.source))], object)
    if all(name in records.source.columns for name in records.id_columns):
        return records.source.joined(records.id_columns, ID_SEPARATOR).cells()
    # A derived id was never worked out for the records that were filtered out.
    ids = np.full(len(records.source), "", object)
    ids[records.source_rows] = records.ids
    return ids
