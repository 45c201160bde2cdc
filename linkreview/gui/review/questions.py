"""What the desk must ask before some keys become decisions. Each gives no decisions if the reviewer cancels."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from linkreview.gui.review import phrases
from linkreview.gui.widgets import dialogs
from linkreview.project.journal.decisions import (
    NO_ROW,
    WORDS,
    Decision,
    Subject,
    Verdict,
    is_pair,
    records_of,
    side_and_row,
)
from linkreview.review.desk import Desk
from linkreview.review.outcomes import as_duplicate, coded_as

KEEP, REPLACE = "&Keep it as it is", "&Replace it with my decision"
SIDES = ("The &left one, in A", "The &right one, in B")


def may_overturn(parent: QWidget, desk: Desk, decisions: Sequence[Decision]) -> bool:
    question = phrases.overturning(desk, decisions)
    return not question or dialogs.ask(parent, "Which stands?", question, KEEP, REPLACE) == REPLACE


def code(parent: QWidget, verdict: Verdict, desk: Desk) -> list[Decision]:
    record = which_record(parent, desk, f"Which record is to be coded as {WORDS[verdict]}?")
    return [Decision(*record, verdict)] if record else []


def duplicate(parent: QWidget, record: Subject, lookalikes: Sequence[int], desk: Desk) -> list[Decision]:
    side, row = side_and_row(record)
    ids, rows = desk.journal.records[side].ids, lookalikes[:8]
    choices = [*(f"{ids[other]} · {desk.summary(side, other)}" for other in rows), "None of these, or not known"]
    question = f"Which record of the same file does this one repeat?\n{ids[row]} · {desk.summary(side, row)}"
    chosen = dialogs.ask_choice(parent, "Duplicate of", question, choices)
    return [] if chosen is None else as_duplicate(record, [*rows, NO_ROW][chosen])


def outcome(parent: QWidget, desk: Desk) -> list[Decision]:
    codes = desk.review.band.outcomes
    if desk.blind or not (record := which_record(parent, desk, "Which record is this about?")):
        return []
    meanings = [WORDS[each.means] for each in codes]
    choices = [x.name + f" ({means})" * (means != x.name.casefold()) for x, means in zip(codes, meanings, strict=True)]
    chosen = dialogs.ask_choice(parent, "Outcome", desk.summary(*side_and_row(record)), choices)
    return [] if chosen is None else [coded_as(record, codes[chosen])]


def which_record(parent: QWidget, desk: Desk, question: str) -> Subject | None:
    case = desk.case()
    assert case
    if not is_pair(case.subject):
        return case.subject
    answer = dialogs.ask(parent, "Code a record", question, *SIDES)
    return records_of(case.pair)[SIDES.index(answer)] if answer else None
