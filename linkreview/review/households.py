"""Who lives with whom, and which members of two households are the same people."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.engine.records.table import Table
from linkreview.project.journal.decisions import NO_ROW, Subject, is_pair, record_subject, records_of
from linkreview.review.candidates import Groups
from linkreview.review.search import highest
from linkreview.review.session import Review

# A larger group is an institution or a filler value, and is not shown as a household.
LARGEST_HOUSEHOLD = 20
_WORTH_PROPOSING = 0.05


def number_homes(table: Table, key: Sequence[str]) -> Ints:
    """A record with a blank in its key lives alone, as does everyone if there is no key."""
    blank, label = np.full(len(table), not key), np.zeros(len(table), np.int64)
    for column in (table[name] for name in key):
        blank |= (column.values == "")[column.codes]
        label = np.unique(label * len(column.values) + column.codes, return_inverse=True)[1]
    alone = blank | (np.bincount(label)[label] > LARGEST_HOUSEHOLD)
    return np.where(alone, label.max(initial=0) + np.cumsum(alone), label)


class Households:
    """One file's households. `of_row` numbers each record's."""

    def __init__(self, of_row: Ints) -> None:
        self.of_row = of_row
        self._members = Groups(of_row, int(of_row.max(initial=0)) + 1)

    def members(self, row: int) -> Ints:
        return self._members.of(self.of_row[row]) if row != NO_ROW else np.empty(0, np.int32)

    def with_housemates(self, rows: Ints) -> Ints:
        return np.sort(self._members.of_each(np.unique(self.of_row[rows]))[0])


def crossed_members(households: Sequence[Households], pair: Sequence[int]) -> Ints:
    """Every pair of one member from each record's household, (n, 2)."""
    members_a, members_b = (homes.members(row) for homes, row in zip(households, pair, strict=True))
    return np.column_stack([np.repeat(members_a, len(members_b)), np.tile(members_b, len(members_a))])


class Line(NamedTuple):
    """Two members who are or may be the same person, or one member alone. `open` lines can be ticked and accepted."""

    subject: Subject
    note: str
    probability: float | None = None
    open: bool = False
    ticked: bool = False


def household_lines(review: Review, households: Sequence[Households], pair: Subject, blind: bool) -> list[Line]:
    """The two records' households side by side; empty if both live alone. An auditor sees only who is in them."""
    members = [homes.members(row).tolist() for homes, row in zip(households, pair, strict=True)]
    if max(map(len, members)) < 2:
        return []
    journal, crossed = review.journal, crossed_members(households, pair)
    if blind:
        return _lined_up(review, crossed, members, pair)
    weights, probability = review.weights(*crossed.T), review.probability_of(crossed)
    partners = [{row: review.likely_partner(side, row) for row in rows} for side, rows in enumerate(members)]
    others_likely = (probability > 0.5) & (crossed != pair).any(axis=1)
    waiting = review.awaits(crossed) if others_likely.any() else others_likely
    lines, used = [], set()
    ranked = sorted(range(len(crossed)), key=lambda i: (tuple(crossed[i]) != pair, -probability[i], -weights[i]))
    for i in ranked:
        a, b = subject = (int(crossed[i, 0]), int(crossed[i, 1]))
        state, chance = journal.state(subject), float(probability[i])
        free = not journal.is_settled(subject) and state != "reject"
        unattached = partners[0][a] in (b, NO_ROW) and partners[1][b] in (a, NO_ROW)
        if (0, a) in used or (1, b) in used:
            continue
        if journal.partner_a[a] == b:
            lines.append(Line(subject, "accepted" if state == "accept" else "linked beforehand"))
        elif free and subject != pair and chance > 0.5 and not waiting[i]:
            lines.append(Line(subject, "linked", chance))
        elif free and (subject == pair or chance >= _WORTH_PROPOSING or (weights[i] > 0 and unattached)):
            ticked = subject == pair or (chance >= _WORTH_PROPOSING and unattached and state is None)
            lines.append(Line(subject, "this pair" if subject == pair else "possible", chance, True, ticked))
        else:
            continue
        used.update([(0, a), (1, b)])
    for side, rows in enumerate(members):
        for row in (row for row in rows if (side, row) not in used):
            partner = partners[side][row]
            # A batch does not know of links to records that it does not hold.
            unlinked = "no link in this batch" if journal.batch else "not linked"
            note = unlinked if partner == NO_ROW else "linked" if partner in members[1 - side] else "linked elsewhere"
            lines.append(Line(record_subject(side, row), note))
    return sorted(lines, key=lambda line: not is_pair(line.subject))


def _lined_up(review: Review, crossed: Ints, members: list[list[int]], pair: Subject) -> list[Line]:
    """Members who look alike share a line, by their values alone."""
    weights = review.weights(*crossed.T)
    alike = [(a, b) for a, b in crossed[highest(weights, len(weights), np.flatnonzero(weights > 0))].tolist()]
    alone = [record_subject(side, row) for side, rows in enumerate(members) for row in rows]
    lines, used = [], set[Subject]()
    for subject in [pair, *alike, *alone]:
        if used.isdisjoint(records_of(subject)):
            used.update(records_of(subject))
            lines.append(Line(subject, ""))
    return lines
