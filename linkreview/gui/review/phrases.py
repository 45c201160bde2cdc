"""What the desk says after a step, before overturning a decision, and when a list is done."""

from collections.abc import Sequence

from linkreview.gui.widgets.text import as_probability, count
from linkreview.project.journal.decisions import CLAIMS, WITHIN, WORDS, Action, Decision, records_of, side_and_row
from linkreview.project.journal.replay import Journal
from linkreview.project.journal.reviewers import is_own_case
from linkreview.review.audit.audit_sample import PlacedSample
from linkreview.review.case import in_words
from linkreview.review.desk import Desk
from linkreview.review.lists import QUEUES, ListName
from linkreview.review.outcomes import follow_up_cases

_CONFLICTS_LISTED = 6
SHORT_WORDS = WORDS | {
    "no_match": "no match",
    "too_little": "too little",
    "out_of_scope": "out",
    "erroneous": "erroneous",
    "follow_up": "follow-up",
    "prelinked": "prelinked",
}


def decided(journal: Journal, decisions: Sequence[Decision]) -> str:
    decisions = [each for each in decisions if each.kind in ("link", "residence")] or decisions
    main = [each for each in decisions if each.verdict == "accept"] or decisions
    what = journal.describe(main[0].subject) if len(main) == 1 else count(len(main), "pair")
    copies = [each.subject for each in decisions if each.verdict == "duplicate" and each not in main]
    also = "".join(f" The {journal.describe(record)} is marked as a duplicate." for record in copies)
    return f"{WORDS[main[0].verdict].capitalize()}: {what}.{also}"


def pace(seconds: float) -> str:
    return f"{seconds:.{1 if seconds < 3 else 0}f} s"


def stepped(verb: str, action: Action | None) -> str:
    if action is None:
        return f"Nothing of yours can be {verb}."
    said = ", ".join(dict.fromkeys(WORDS[decision.verdict] for decision in action.decisions))
    what = "decision on duplicates" if action.decisions[0].kind in WITHIN else "decision"
    return f"{verb.capitalize()}: {count(len(action.decisions), what, what.replace('decision', 'decisions'))} ({said})."


def overturning(desk: Desk, decisions: Sequence[Decision]) -> str:
    """What these decisions would displace, or "" if there is nothing to ask about."""
    journal, lines = desk.journal, []
    for subject, verdict, entry in dict.fromkeys(conflict[1:] for conflict in desk.conflicts(decisions)):
        lines.append(f"The {journal.describe(subject)} was {in_words(entry) if entry else WORDS[verdict]}.")
    overturned = desk.overturned(decisions)
    undoes = f"This undoes {count(len(overturned), 'near-certain link')}."
    heading = "This conflicts with an earlier decision." if lines else undoes
    for _, (a, b), probability in overturned:
        chance = f"probability {as_probability(probability)}"
        lines.append(
            f"The {journal.describe((a, b))} is linked ({chance}):\n  {desk.summary(0, a)}\n  {desk.summary(1, b)}"
        )
    for each in (each for each in decisions if each.kind == "link" and each.verdict in CLAIMS):
        for record in (x for x in records_of(each.subject) if desk.review.is_linked_outside(*side_and_row(x))):
            lines.append(f"The {journal.describe(record)} is linked to someone who is not in this batch.")
    more = [f"… and {len(lines) - _CONFLICTS_LISTED:,} more."] if len(lines) > _CONFLICTS_LISTED else []
    return "\n\n".join([heading, *lines[:_CONFLICTS_LISTED], *more]) if lines else ""


def who_must_finish(audit: PlacedSample, reviewer: str) -> str:
    """Of the audit's unanswered records, those that this reviewer may not check; "" if there are none."""
    barred = int((audit.barred(reviewer) & audit.still_to_check()).sum())
    return (
        f"Someone other than {reviewer} must check {count(barred, 'record')}, since nobody audits their own decisions. "
        "Change the reviewer's name here, or hand the audit out on the Team tab."
    ) * bool(barred)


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
    if visits := follow_up_cases(journal):
        left.append(f"{len(visits):,} for field follow-up.")
    if own:
        left.append(f"You had a say in {own:,} of those, so someone else must settle them.")
    if journal.batch:
        heading = "This batch is done" if name == desk.review.main_list else "Nothing is left in this list"
        return heading, " ".join(
            [*left, "Everything is saved. When you have finished, close this window and send the file back."]
        )
    if name == ListName.AUDIT:
        others = desk.audit and who_must_finish(desk.audit, desk.reviewer)
        return "Your part of the audit is done", others or "The Audit tab has the precision and the recall."
    heading = "The queue is done" if name in QUEUES else "Nothing is left in this list"
    if not journal.actions and name in QUEUES:
        return "Nothing here needs a decision", "To look at more pairs, widen the review band on the Band tab."
    return heading, " ".join([*left, "Everything is saved, and undo still works."])
