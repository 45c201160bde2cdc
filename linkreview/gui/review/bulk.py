"""Deciding a whole list in one step."""

from PySide6.QtWidgets import QWidget

from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.text import count
from linkreview.project.journal.decisions import Decision, Verdict, is_pair
from linkreview.review.desk import Desk

_ANSWERS: dict[str, Verdict] = {
    "&Accept all": "accept",
    "&Reject all": "reject",
    "All &unsure": "unsure",
    "Re&fer all": "refer",
}


def is_possible(desk: Desk) -> bool:
    return not desk.by_household and len(desk.items) > 0 and is_pair(desk.items[0])


def ask(parent: QWidget, desk: Desk) -> Verdict | None:
    question = (
        f"Decide all {count(len(desk.items), 'pair')} in this list without looking at them? "
        "One undo takes the whole step back."
    )
    answer = dialogs.ask(parent, "Decide the whole list", question, *_ANSWERS)
    return None if answer is None else _ANSWERS[answer]


def decide(desk: Desk, verdict: Verdict, reason: str, note: str) -> tuple[list[Decision], str]:
    """For a worker. Returns the decisions, and a sentence on any pairs that were left out."""
    decisions, left_out = desk.bulk(verdict)
    desk.decide(decisions, reason, note)
    why = "are rivals of each other or would overturn something, so they need deciding one by one"
    return decisions, f"{left_out:,} of the pairs {why}." if left_out else ""
