"""Where one pair or record stands, given everything that has been said about it and not undone."""

from collections.abc import Sequence
from typing import NamedTuple

from linkreview.project.journal.decisions import Action, LoggedDecision, State

_RESETS = ("clear", "reopen")


class Entry(NamedTuple):
    """One decision in its action. It is `outdated` if a record's values have changed since."""

    action: Action
    decision: LoggedDecision
    outdated: bool = False

    @property
    def why_outdated(self) -> str:
        changes = "; ".join(map(str, self.decision.changes))
        return f"Changed since it was decided: {changes}" if changes else "A record has changed since it was decided"


class SubjectStatus(NamedTuple):
    """`entries` are the decisions behind the state. `earlier` is the one that a reopening set aside."""

    state: State
    entries: tuple[Entry, ...]
    earlier: Entry | None = None


def last_words(entries: Sequence[Entry]) -> list[Entry]:
    """The last thing said in the project itself, and then by each reviewer of each batch, sorted by batch and name."""
    words: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        action = entry.action
        voice = (action.batch, action.reviewer if action.batch else "")
        said = words.get(voice)
        # Copies of a batch may be merged in any order, so a place in this log means nothing for them.
        if said is None or not action.batch or (action.number, action.time) >= (said.action.number, said.action.time):
            words[voice] = entry
    return [words[voice] for voice in sorted(words)]


def resolve(entries: Sequence[Entry]) -> SubjectStatus | None:
    """`entries` are in the order of the log. The result does not depend on the order in which batches were merged."""
    # Withdrawing or reopening in the project sets aside all that was said before, in batches too.
    resets = [i for i, (action, decision, _) in enumerate(entries) if decision.verdict in _RESETS and not action.batch]
    words = last_words(entries[resets[-1] if resets else 0 :])
    words = [entry for entry in words if entry.decision.verdict != "clear"]
    if not words:
        return None
    current = [entry for entry in words if not entry.outdated and entry.decision.verdict != "reopen"]
    if not current:
        decided = [entry for entry in entries if entry.decision.verdict != "reopen"]
        earlier = decided[-1] if decided and decided[-1].decision.verdict != "clear" else None
        return SubjectStatus("reopen", tuple(words), earlier)
    if current[0].decision.final:
        current = current[:1]
    verdicts = {entry.decision.verdict for entry in current}
    return SubjectStatus(verdicts.pop() if len(verdicts) == 1 else "disputed", tuple(current))
