"""What the desk says after a step, before overturning a decision, and when a list is done."""

from collections.abc import Sequence

from linkreview.gui.widgets.text import count
from linkreview.project.journal.decisions import WITHIN, WORDS, Action, Decision
from linkreview.project.journal.replay import Conflict, Journal
from linkreview.project.journal.reviewers import is_own_case
from linkreview.review.case import in_words
from linkreview.review.desk import Desk
from linkreview.review.lists import ListName

_CONFLICTS_LISTED = 6


def decided(journal: Journal, decisions: Sequence[Decision]) -> str:
    main = [decision for decision in decisions if decision.verdict == "accept"] or decisions
    what = journal.describe(main[0].subject) if len(main) == 1 else count(len(main), "pair")
    return f"{WORDS[main[0].verdict].capitalize()}: {what}."


def pace(seconds: float) -> str:
    return f"{seconds:.{1 if seconds < 3 else 0}f} s"


def stepped(verb: str, action: Action | None) -> str:
    if action is None:
        return f"Nothing of yours can be {verb}."
    said = ", ".join(dict.fromkeys(WORDS[decision.verdict] for decision in action.decisions))
    what = "decision on duplicates" if action.decisions[0].kind in WITHIN else "decision"
    return f"{verb.capitalize()}: {count(len(action.decisions), what, what.replace('decision', 'decisions'))} ({said})."


def conflicting(journal: Journal, conflicts: Sequence[Conflict]) -> str:
    lines = []
    for subject, verdict, entry in dict.fromkeys(conflict[1:] for conflict in conflicts):
        what = in_words(entry) if entry else WORDS[verdict]
        lines.append(f"The {journal.describe(subject)} was {what}.")
    more = [f"… and {len(lines) - _CONFLICTS_LISTED:,} more."] if len(lines) > _CONFLICTS_LISTED else []
    return "\n".join(["This conflicts with an earlier decision.", "", *lines[:_CONFLICTS_LISTED], *more])


def finished(desk: Desk) -> tuple[str, str]:
    """A heading, and what is still to do."""
    journal, name = desk.journal, desk.view.name
    if desk.view.filter:
        return "Nothing more matches", "Clear the search and the filter to see the rest of this list."
    unsure, referred = journal.waiting("unsure"), journal.waiting("refer", "disputed")
    own = sum(is_own_case(journal, subject, desk.reviewer) for subject in referred)
    left = [f"{len(unsure):,} marked unsure."] if unsure else []
    if referred:
        left.append(f"{len(referred):,} {'referred' if journal.batch else 'to adjudicate'}.")
    if own:
        left.append(f"You had a say in {own:,} of those, so someone else must settle them.")
    if journal.batch:
        heading = "This batch is done" if name == ListName.QUEUE else "Nothing is left in this list"
        return heading, " ".join(
            [*left, "Everything is saved. When you have finished, close this window and send the file back."]
        )
    if name == ListName.AUDIT:
        return "Your part of the audit is done", "The Audit tab has the precision and the recall."
    heading = "The queue is done" if name == ListName.QUEUE else "Nothing is left in this list"
    if not journal.actions and name == ListName.QUEUE:
        return "Nothing here needs a decision", "To look at more pairs, widen the review band on the Band tab."
    return heading, " ".join([*left, "Everything is saved, and undo still works."])
