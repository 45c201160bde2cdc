"""Everything that the reviewer sees about one pair, or about one record and its possible partners."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.progress import Progress
from linkreview.project.journal.decisions import (
    NO_ROW,
    WORDS,
    State,
    Subject,
    day_of,
    is_pair,
    record_subject,
    side_and_row,
)
from linkreview.project.journal.replay import Journal, as_pairs
from linkreview.project.journal.subject_status import Entry
from linkreview.review.differences import FieldLine, field_lines, other_lines
from linkreview.review.households import Line
from linkreview.review.search import highest
from linkreview.review.session import Review

# One for each of the keys 1 to 9.
NUMBERED_OPTIONS = 9
DRAWN_OPTIONS = 5
_CHUNK = 200_000


class Option(NamedTuple):
    """A pair on offer. `side` is the file of the record that sets it apart (None for the pair under review).

    `taken` says that this record has a likelier partner elsewhere.
    """

    subject: Subject
    side: int | None
    probability: float | None = None
    state: State | None = None
    taken: bool = False


class Weighing(NamedTuple):
    """A pair's whole weight, and the named parts of it that belong to no one field."""

    weight: float
    other_parts: Sequence[tuple[str, float]]


@dataclass(frozen=True)
class Case:
    """`pair` is what lies side by side: the option being looked at, or the record alone while it has none."""

    subject: Subject
    options: Sequence[Option]
    looking_at: int
    pair: Subject
    lines: Sequence[FieldLine]
    other_lines: Sequence[FieldLine]
    weighing: Weighing | None
    household: Sequence[Line]
    remarks: Sequence[str]


def best_candidates(review: Review, record: Subject, progress: Progress) -> Ints:
    """The rows of the whole other file that weigh most with this record, whatever the blocking and w₀."""
    side, row = side_and_row(record)
    size = len(review.journal.records[1 - side])
    weights = np.empty(size, np.float32)

    def weigh(start: int) -> None:
        others = np.arange(start, min(start + _CHUNK, size), dtype=np.int32)
        own = np.full(len(others), row, np.int32)
        weights[start : start + _CHUNK] = review.weights(*((others, own) if side else (own, others)))

    for _ in progress.map(weigh, range(0, size, _CHUNK)):
        pass
    return highest(weights, NUMBERED_OPTIONS, np.arange(size))


def rival_options(review: Review, pair: Subject) -> list[Option]:
    """The pair itself, then every other pair of either record, likeliest first."""
    journal, (a, b) = review.journal, pair
    candidates = review.candidates.pairs(review.candidates.touching(np.array([a]), np.array([b])))
    decided = {*journal.claims_on(pair), (a, int(journal.partner_a[a])), (int(journal.partner_b[b]), b)}
    others = as_pairs(filter(is_pair, decided - {pair}))
    rivals = np.concatenate([others[review.candidates.find(others) < 0], candidates[(candidates != pair).any(axis=1)]])
    pairs = np.concatenate([[pair], rivals[np.argsort(-review.probability_of(rivals), kind="stable")]])
    options: list[Option] = []
    for (row_a, row_b), probability in zip(pairs.tolist(), review.probability_of(pairs).tolist(), strict=True):
        side = None if (row_a, row_b) == pair else int(row_a == a)
        options.append(_option(review, (row_a, row_b), side, probability, len(options) < NUMBERED_OPTIONS))
    return options


def pairs_beyond(review: Review, options: Sequence[Option]) -> list[Option]:
    """What else holds the first rivals' own records: the likeliest other pair of each, unless it is negligible."""
    beyond: dict[Subject, Option] = {}
    for option in options[:DRAWN_OPTIONS]:
        if option.side is not None:
            pairs = review.candidates.by_record[option.side].of(option.subject[option.side])
            pairs = pairs[review.candidates.rows[1 - option.side][pairs] != option.subject[1 - option.side]]
            for best in highest(review.probability, 1, pairs[review.probability[pairs] >= 0.01]).tolist():
                a, b = (int(rows[best]) for rows in review.candidates.rows)
                beyond[a, b] = Option((a, b), None, float(review.probability[best]), review.journal.state((a, b)))
    return list(beyond.values())


def partner_options(review: Review, record: Subject, rows: Ints, blind: bool) -> list[Option]:
    side, row = side_and_row(record)
    subjects = [record_subject(side, row, other) for other in rows.tolist()]
    if blind:
        return [Option(subject, 1 - side) for subject in subjects]
    probabilities = review.probability_of(np.array(subjects, np.int32).reshape(-1, 2)).tolist()
    return [_option(review, subject, 1 - side, p, True) for subject, p in zip(subjects, probabilities, strict=True)]


def _option(review: Review, subject: Subject, side: int | None, probability: float, in_full: bool) -> Option:
    taken = (
        side is not None and in_full and review.likely_partner(side, subject[side]) not in (NO_ROW, subject[1 - side])
    )
    return Option(subject, side, probability, review.journal.state(subject), taken)


def lay_out(review: Review, pair: Subject) -> tuple[list[FieldLine], list[FieldLine], Weighing | None]:
    """The compared fields, the other columns, and the pair's weight."""
    tables = [records.table for records in review.journal.records]
    ids = tuple("" if row == NO_ROW else own.ids[row] for own, row in zip(review.journal.records, pair, strict=True))
    others = [line for line in other_lines(tables, review.fields, pair) if line.texts != ids]
    if not is_pair(pair):
        return field_lines(tables, review.fields, pair, None), others, None
    levels, by_field, context, weight = (part[0].tolist() for part in review.evidence(*np.array([pair], np.int32).T))
    parts = {
        "Allowing for fields that go together, and for relatives": weight - context - sum(by_field),
        f"Records like these {'usually have a' if context > 0 else 'often have no'} partner": context,
    }
    weighing = Weighing(weight, [(why, part) for why, part in parts.items() if abs(part) >= 0.05])
    return field_lines(tables, review.fields, pair, levels, by_field), others, weighing


def in_words(entry: Entry) -> str:
    """Such as "accepted by Ana on 3 Mar 2026 (Typing error)"."""
    action, decision, _ = entry
    why = "; ".join(filter(None, [decision.reason, decision.note]))
    return f"{WORDS[decision.verdict]} by {action.reviewer} on {day_of(action.time)}" + (f" ({why})" if why else "")


def remarks_on(journal: Journal, subject: Subject) -> list[str]:
    """What has been decided of this subject and of its records, in sentences."""
    remarks = []
    status = journal.status(subject)
    if status and status.state == "reopen":
        entry = status.entries[0]
        why = entry.why_outdated if entry.outdated else entry.decision.reason or "Reopened"
        remarks.append(f"{why.rstrip('.')}." + (f" Earlier: {in_words(status.earlier)}." if status.earlier else ""))
    elif status:
        said = "; ".join(map(in_words, status.entries))
        remarks.append(f"Disputed: {said}." if status.state == "disputed" else f"{said[0].upper()}{said[1:]}.")
    elif journal.state(subject) == "prelinked":
        remarks.append("Linked beforehand.")
    for other in sorted(journal.claims_on(subject)):
        if claim := journal.status(other):
            remarks.append(f"The {journal.describe(other)} was {in_words(claim.entries[0])}.")
    return remarks
