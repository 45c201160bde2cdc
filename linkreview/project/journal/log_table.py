"""The log of decisions as a table, for people to read."""

from linkreview.project.journal.decisions import NO_ROW, Action, LoggedDecision, Subject, files_of
from linkreview.project.journal.record_keys import locate
from linkreview.project.journal.replay import Journal

LOG_COLUMNS = (
    *("step", "time", "reviewer", "action", "id_a", "id_b", "decision", "probability", "reason", "note"),
    *("role", "batch", "in_force", "subject"),
)
_SUBJECTS = {
    "within_a": "pair within A",
    "within_b": "pair within B",
    "households": "households",
    "residence": "residence",
}


def log_lines(journal: Journal) -> list[tuple[int, Action, LoggedDecision]]:
    """Each decision of each step, oldest first. An undo or a redo repeats the decisions that it bears on."""
    return [
        (step, action, decision)
        for step, action in enumerate(journal.actions, 1)
        for decision in journal.action(action.target or action.uid).decisions
    ]


def log_rows(journal: Journal, lines: list[tuple[int, Action, LoggedDecision]] | None = None) -> dict[str, list[str]]:
    """The columns of the whole log, or of some of its lines."""
    lines = log_lines(journal) if lines is None else lines
    places = locate([decision for *_, decision in lines], journal.records)
    rows = [_cells(journal, *line, subject) for line, (subject, _) in zip(lines, places, strict=True)]
    return {name: [row[place] for row in rows] for place, name in enumerate(LOG_COLUMNS)}


def _cells(
    journal: Journal, step: int, action: Action, decision: LoggedDecision, subject: Subject | None
) -> tuple[str, ...]:
    a, b = subject or (NO_ROW, NO_ROW)
    first, second = (journal.records[side] for side in files_of(decision.kind))
    id_a = (decision.key_a or "") if a == NO_ROW else first.ids[a]
    id_b = (decision.key_b or "") if b == NO_ROW else second.ids[b]
    audit = journal.action(action.target or action.uid).audit
    role = "audit" if audit else "automatic" if action.automatic else "adjudication" if decision.final else "review"
    status = subject and journal.status(subject, decision.kind)
    stands = status and status.state == decision.verdict and any(entry.action is action for entry in status.entries)
    probability = "" if decision.probability is None else f"{decision.probability:.4f}"
    about = _SUBJECTS.get(decision.kind, "record" if None in (decision.key_a, decision.key_b) else "pair")
    return (
        *(str(step), action.time, action.reviewer, action.kind, id_a, id_b, decision.verdict, probability),
        *(decision.reason, decision.note, action.role or role, action.batch, "yes" if stands else "no", about),
    )
