"""The log of decisions as a table, for people to read."""

from linkreview.project.journal.decisions import NO_ROW, Action, Decision, Subject
from linkreview.project.journal.ledger import Ledger
from linkreview.project.journal.record_keys import locate

LOG_COLUMNS = (
    *("step", "time", "reviewer", "action", "id_a", "id_b", "decision", "probability", "reason", "note"),
    *("role", "batch", "in_force"),
)


def log_lines(ledger: Ledger) -> list[tuple[int, Action, Decision]]:
    """Each decision of each step, oldest first. An undo or a redo repeats the decisions that it bears on."""
    return [
        (step, action, decision)
        for step, action in enumerate(ledger.actions, 1)
        for decision in ledger.action(action.target or action.uid).decisions
    ]


def log_rows(ledger: Ledger, lines: list[tuple[int, Action, Decision]] | None = None) -> dict[str, list[str]]:
    """The columns of the whole log, or of some of its lines."""
    lines = log_lines(ledger) if lines is None else lines
    places = locate([decision for *_, decision in lines], *ledger.records)
    rows = [_cells(ledger, *line, subject) for line, (subject, _) in zip(lines, places, strict=True)]
    return {name: [row[place] for row in rows] for place, name in enumerate(LOG_COLUMNS)}


def _cells(ledger: Ledger, step: int, action: Action, decision: Decision, subject: Subject | None) -> tuple[str, ...]:
    a, b = subject or (NO_ROW, NO_ROW)
    id_a = (decision.key_a or "") if a == NO_ROW else ledger.records[0].ids[a]
    id_b = (decision.key_b or "") if b == NO_ROW else ledger.records[1].ids[b]
    audit = ledger.action(action.target or action.uid).audit
    role = "audit" if audit else "automatic" if action.automatic else "adjudication" if decision.final else "review"
    standing = ledger.standing(subject) if subject else None
    stands = standing is not None and standing.state == decision.verdict
    in_force = standing is not None and stands and any(entry.action is action for entry in standing.entries)
    probability = "" if decision.probability is None else f"{decision.probability:.4f}"
    return (
        *(str(step), action.time, action.reviewer, action.kind, id_a, id_b, decision.verdict, probability),
        *(decision.reason, decision.note, role, action.batch, "yes" if in_force else "no"),
    )
