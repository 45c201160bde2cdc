"""Everything that the reviewer sees about one pair, or about one record and its possible partners."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.project.journal.decisions import (
    NO_ROW,
    WORDS,
    State,
    Subject,
    day_of,
    is_pair,
    record_subject,
    records_of,
    side_and_row,
)
from linkreview.project.journal.replay import Journal
from linkreview.project.journal.subject_arrays import as_array, as_pairs
from linkreview.project.journal.subject_status import Entry
from linkreview.review.differences import FieldLine, field_lines, other_lines
from linkreview.review.household_pairs import household_pairs
from linkreview.review.household_sheet import HouseholdSheet
from linkreview.review.offers import NUMBERED_OPTIONS
from linkreview.review.session import Review


class Option(NamedTuple):
    """A pair on offer. `side` is the file of the record that sets it apart (None for the pair under review).

    `elsewhere` says, in a few words, that this record has a likelier partner.
    """

    subject: Subject
    side: int | None
    probability: float | None = None
    state: State | None = None
    elsewhere: str = ""


class Weighing(NamedTuple):
    """A pair's whole weight, and the named parts of it that belong to no one field."""

    weight: float
    other_parts: Sequence[tuple[str, float]]


@dataclass(frozen=True)
class Case:
    """`pair` is what lies side by side: the option being looked at, or the record alone while it has none.

    In a case of two households, the options are pairs of households, and `pair` is their most doubtful line.
    `folded` counts the faint rivals that are not among the options.
    """

    subject: Subject
    options: Sequence[Option]
    folded: int
    looking_at: int
    pair: Subject
    lines: Sequence[FieldLine]
    other_lines: Sequence[FieldLine]
    weighing: Weighing | None
    household: HouseholdSheet
    household_note: str
    remarks: Sequence[str]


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


def rival_households(review: Review, case: Subject) -> list[Option]:
    """The two households themselves, then every other pair of households that either could be in, likeliest first."""
    members = (homes.members(row) for homes, row in zip(review.households, case, strict=True))
    near = review.candidates.touching(*members)
    a, b = review.candidates.pairs(near).T
    found = household_pairs(review.homes, a, b, review.probability[near])
    firsts = (homes.index.first(own).tolist() for homes, own in zip(review.households, (found.a, found.b), strict=True))
    chances = {(a, b): chance for a, b, chance in zip(*firsts, found.probability.tolist(), strict=True)}
    own = Option(case, None, chances.pop(case, 0.0))
    return [own, *(Option(x, int(x[0] == case[0]), chances[x]) for x in sorted(chances, key=lambda x: -chances[x]))]


def partner_options(review: Review, record: Subject, rows: Ints, blind: bool) -> list[Option]:
    side, row = side_and_row(record)
    subjects = [record_subject(side, row, other) for other in rows.tolist()]
    if blind:
        return [Option(subject, 1 - side) for subject in subjects]
    probabilities = review.probability_of(as_array(subjects)).tolist()
    return [_option(review, subject, 1 - side, p, True) for subject, p in zip(subjects, probabilities, strict=True)]


def _option(review: Review, subject: Subject, side: int | None, probability: float, in_full: bool) -> Option:
    elsewhere = review.link_elsewhere(side, subject[side], subject[1 - side]) if side is not None and in_full else ""
    return Option(subject, side, probability, review.journal.state(subject), elsewhere)


def lay_out(review: Review, pair: Subject) -> tuple[list[FieldLine], list[FieldLine], Weighing | None]:
    """The compared fields, the other columns, and the pair's weight."""
    tables = [records.table for records in review.journal.records]
    ids = tuple("" if row == NO_ROW else own.ids[row] for own, row in zip(review.journal.records, pair, strict=True))
    deciding = [each.name for part in review.household_columns for each in part]
    deciding += [name for field in review.fields for names in field.sources for name in names]
    others = [line for line in other_lines(tables, review.fields, pair) if line.texts != ids]
    others.sort(key=lambda line: line.name not in deciding)
    if not (is_pair(pair) and review.is_weighed(pair)):
        return field_lines(tables, review.fields, pair, None), others, None
    levels, by_field, context, weight = (part[0].tolist() for part in review.evidence(*np.array([pair], np.int32).T))
    (used,) = review.groups_used(*np.array([pair], np.int32).T).tolist()
    parts = {
        review.remainder: weight - context - sum(by_field),
        f"Records like these {'usually have a' if context > 0 else 'often have no'} partner": context,
    }
    weighing = Weighing(weight, [(why, part) for why, part in parts.items() if abs(part) >= 0.05])
    return field_lines(tables, review.fields, pair, levels, by_field, used), others, weighing


def in_words(entry: Entry) -> str:
    """Such as "accepted by Ana on 3 Mar 2026 (Typing error)"."""
    action, decision, _ = entry
    why = "; ".join(filter(None, [decision.reason, decision.note]))
    return f"{WORDS[decision.verdict]} by {action.reviewer} on {day_of(action.time)}" + (f" ({why})" if why else "")


def remarks_on(journal: Journal, subject: Subject, told: Subject | None = None) -> list[str]:
    """What has been decided of this subject and of its records, in sentences, but for one that has been `told` of."""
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
    for side, record in ((side_and_row(each)[0], each) for each in records_of(subject)):
        if residence := journal.status(record, "residence"):
            remarks.append(f"Residence in {'AB'[side]}: {'; '.join(map(in_words, residence.entries))}.")
    for other in sorted(other for other in journal.claims_on(subject) if other != told):
        if claim := journal.status(other):
            remarks.append(f"The {journal.describe(other)} was {in_words(claim.entries[0])}.")
    return remarks
