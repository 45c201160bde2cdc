"""The tables that can be exported, beyond the plain links and candidates."""

from collections.abc import Callable, Sequence

import numpy as np

from linkreview.core.arrays import Floats, Ints, Texts
from linkreview.core.constraints import pair_keys
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.engine.records.prepare import ID_SEPARATOR, Records
from linkreview.engine.records.table import Column
from linkreview.project.journal.decisions import PENDING, WORDS
from linkreview.project.journal.log_table import log_rows
from linkreview.project.links import ACCEPTED, PRELINKED, Links
from linkreview.project.state import SIDES
from linkreview.results.link_tables import PROBABILITY_DIGITS, links_table
from linkreview.results.link_totals import FEWEST_DRAWS, Results, facing, other
from linkreview.results.population.coverage_estimate import in_scope
from linkreview.results.sheets import Sheet, whole
from linkreview.results.writers.table_file import Cells

Table = dict[str, Cells]
OUTCOMES = ("linked", "unresolved", "confirmed no match", "not linked", "never compared", "out of scope")
LINKED, UNRESOLVED, NO_MATCH, NOT_LINKED, NEVER_COMPARED, OUT_OF_SCOPE = range(len(OUTCOMES))
_DETAILS = ("", "too little information", "does not count", "found by a reviewer", "duplicate", "filtered out")


def links_with_review(results: Results, links: Links) -> Table:
    """Once anything has been decided: the probability before review, and who accepted each link, when and why."""
    finished, table = results.finished_run, links_table(results.finished_run, links)
    if not results.linkage.log:
        return table
    before = _look_up(links.a, links.b, *_as_sampled(results))
    prelinked, beforehand = links.status == PRELINKED, finished.prelinks.pairs
    before[prelinked] = _look_up(links.a, links.b, beforehand[:, 0], beforehand[:, 1], finished.prelinks.probability)[
        prelinked
    ]
    reviewer, time, reason = (np.full(len(links), "", object) for _ in range(3))
    for place in np.flatnonzero(links.status == ACCEPTED).tolist():
        status = results.journal.status((int(links.a[place]), int(links.b[place])))
        assert status
        entries = status.entries
        reviewer[place] = "; ".join(dict.fromkeys(entry.action.reviewer for entry in entries))
        time[place] = max(entry.action.time for entry in entries)
        reason[place] = "; ".join(dict.fromkeys(filter(None, (entry.decision.reason for entry in entries))))
        if (seen := entries[0].decision.probability) is not None:
            before[place] = seen
    review = {"reviewer": reviewer, "time": time, "reason": reason}
    return {**table, "probability_before_review": before.round(PROBABILITY_DIGITS), **review}


def _as_sampled(results: Results) -> tuple[Ints, Ints, Floats]:
    """The sampler's probabilities, but not of pairs that it was told the answer to."""
    finished, count = results.finished_run, results.finished_run.blocks.candidates
    a, b = finished.fit.a[:count], finished.fit.b[:count]
    return a, b, np.where(finished.posterior.constraints.pinned(a, b), np.nan, finished.posterior.probability)


def _look_up(a: Ints, b: Ints, among_a: Ints, among_b: Ints, values: Floats) -> Floats:
    """The value of each pair; NaN for one that is not among those that have values."""
    found = np.full(len(a), np.nan)
    _, wanted, known = np.intersect1d(pair_keys(a, b), pair_keys(among_a, among_b), True, return_indices=True)
    found[wanted] = values[known]
    return found


def joined_table(results: Results, columns_a: Sequence[str] = (), columns_b: Sequence[str] = ()) -> Table:
    """The accepted links with these columns, as they were read, headed a_NAME and b_NAME."""
    table = links_with_review(results, results.accepted)
    for side, names, rows in zip(SIDES, (columns_a, columns_b), results.accepted_pairs.T, strict=True):
        table |= {f"{side}_{name}": results.records(side).table[name].cells(rows) for name in names}
    return table


def outcomes(results: Results, side: Side) -> tuple[Ints, Ints]:
    """For each record, an index into OUTCOMES and one into the details. Later rules take precedence."""
    finished, records = results.finished_run, results.records(side)
    outcome, detail = np.full(len(records), NOT_LINKED, np.int32), np.zeros(len(records), np.int32)
    outcome[finished.fit.never_compared_a if side == "a" else finished.fit.never_compared_b] = NEVER_COMPARED
    for which, result, why in (
        (results.holding(side, results.accepted.awaiting) | results.coded(side, *PENDING), UNRESOLVED, ""),
        (results.coded(side, "too_little"), UNRESOLVED, "too little information"),
        (results.coded(side, "no_match"), NO_MATCH, ""),
        (outside := ~in_scope(finished.settings.design, side, records), OUT_OF_SCOPE, "does not count"),
        (results.coded(side, "out_of_scope"), OUT_OF_SCOPE, "found by a reviewer"),
        (results.coded(side, "duplicate"), OUT_OF_SCOPE, "duplicate"),
        (linked := results.holding(side, results.accepted_pairs), LINKED, ""),
        (linked & outside, LINKED, "does not count"),
    ):
        outcome[which], detail[which] = result, _DETAILS.index(why)
    return outcome, detail


def _outcome_counts(results: Results, side: Side) -> list[int]:
    records = results.records(side)
    counts = np.bincount(outcomes(results, side)[0], minlength=len(OUTCOMES))
    counts[OUT_OF_SCOPE] += len(records.source) - len(records)
    return list(counts.tolist())


def outcomes_sheet(results: Results) -> Sheet:
    counts = zip(OUTCOMES, *(_outcome_counts(results, side) for side in SIDES), strict=True)
    rows = tuple((outcome.capitalize(), whole(a), whole(b)) for outcome, a, b in counts)
    return Sheet("What became of each record", ("Outcome", *map(results.name, SIDES)), rows)


def outcomes_table(results: Results) -> Table:
    """One row for each record of either file, those that the filter left out included."""
    first, second = (_outcomes_of(results, side) for side in SIDES)
    table: Table = {name: np.concatenate([first[name], second[name]]) for name in first}
    for name, words in ("file", SIDES), ("outcome", OUTCOMES), ("detail", _DETAILS):
        table[name] = Column(np.asarray(table[name]), np.array(words, object))
    return table


def _outcomes_of(results: Results, side: Side) -> dict[str, np.ndarray]:
    records = results.records(side)
    size, rows = len(records.source), records.source_rows
    outcome, detail = np.full(size, OUT_OF_SCOPE), np.full(size, _DETAILS.index("filtered out"))
    outcome[rows], detail[rows] = outcomes(results, side)
    partner, probability = np.full(size, "", object), np.full(size, np.nan)
    own, theirs = facing(results.accepted_pairs, side).T
    partner[rows[own]] = results.records(other(side)).ids[theirs]
    probability[rows[own]] = results.accepted.probability.round(PROBABILITY_DIGITS)
    identity = {"file": np.full(size, SIDES.index(side)), "id": _every_id(records)}
    return identity | {"outcome": outcome, "detail": detail, "partner_id": partner, "probability": probability}


def _every_id(records: Records) -> Texts:
    if len(records) == len(records.source):
        return records.ids
    if not records.id_columns:
        return np.array([str(row + 1) for row in range(len(records.source))], object)
    if all(name in records.source.columns for name in records.id_columns):
        return records.source.joined(records.id_columns, ID_SEPARATOR).cells()
    # A derived id was never worked out for the records that were filtered out.
    ids = np.full(len(records.source), "", object)
    ids[records.source_rows] = records.ids
    return ids


def awaiting_table(results: Results) -> Table:
    """Likeliest first. `state` is what a reviewer has said of the pair, if anything."""
    finished, pairs = results.finished_run, results.accepted.awaiting
    probability = _look_up(pairs[:, 0], pairs[:, 1], *results.likely_pairs).round(PROBABILITY_DIGITS)
    order = np.argsort(-probability, kind="stable")
    a, b = pairs[order].T
    state = np.full(len(a), "", object)
    for place in np.flatnonzero(np.isin(a, finished.pending.pairs[:, 0])).tolist():
        if said := results.journal.state((int(a[place]), int(b[place]))):
            state[place] = WORDS[said]
    ids = {"id_a": finished.records_a.ids[a], "id_b": finished.records_b.ids[b]}
    return {**ids, "probability": probability[order], "state": state}


def decisions_table(results: Results) -> Table:
    return {**log_rows(results.journal)}


def draws_table(results: Results, progress: Progress, count: int = FEWEST_DRAWS) -> Table:
    """Plausible sets of links, one after another, numbered from 1."""
    results.check_draws(count)
    draws = results.draw(count, progress)
    a, b = np.concatenate(draws).T
    return {
        "id_a": Column(a, results.finished_run.records_a.ids),
        "id_b": Column(b, results.finished_run.records_b.ids),
        "draw": np.repeat(np.arange(1, count + 1, dtype=np.int32), [len(links) for links in draws]),
    }


PLAIN_TABLES: dict[str, Callable[[Results], Table]] = {
    "outcomes": outcomes_table,
    "awaiting": awaiting_table,
    "decisions": decisions_table,
}
