"""Decisions that were made elsewhere, in a spreadsheet or a notebook. They come in whole or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linkreview.core.errors import InputError
from linkreview.engine.records.id_pairs import read_pairs
from linkreview.project.journal.decisions import WORDS, Decision, Verdict
from linkreview.project.journal.reviewers import checked_name
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage

_IMPORTABLE: tuple[Verdict, ...] = ("accept", "reject", "unsure")
VERDICTS = {word: verdict for verdict in _IMPORTABLE for word in (verdict, WORDS[verdict])}
_NOTHING = "Nothing was imported."


@dataclass(frozen=True)
class Imported:
    """`overturned` counts the earlier decisions, and links made beforehand, that gave way."""

    saved: int
    already_there: int
    overturned: int
    warnings: tuple[str, ...] = ()


def import_decisions(
    linkage: Linkage, path: Path, reviewer: str, *, overrule: bool = False, skip_unknown: bool = False
) -> Imported:
    """From a file of id_a, id_b and decision, and optionally reason and note. It is one step of undo."""
    linkage.require(Stage.PREPARE)
    a, b = linkage.records("a"), linkage.records("b")
    assert a is not None and b is not None
    found = read_pairs(path, a, b, ("decision",))
    if found.warnings and not skip_unknown:
        unknown = " ".join(found.warnings).replace(", so those rows were left out", "")
        raise InputError(f"{unknown} {_NOTHING} Correct the ids, or use --skip-unknown to leave those rows out.")
    columns = found.table.columns
    texts = [
        columns[name].cells() if name in columns else [""] * len(found.rows) for name in ("decision", "reason", "note")
    ]
    decisions = []
    for number, (row_a, row_b), word, reason, note in zip(found.numbers, found.rows.tolist(), *texts, strict=True):
        if word.casefold() in VERDICTS:
            decisions.append(Decision(row_a, row_b, VERDICTS[word.casefold()], None, reason, note))
        elif word:
            raise InputError(
                f"{path.name}, row {number} (counting from the first pair), column 'decision': '{word[:40]}' is not a "
                f"decision. Write accept, reject or unsure. {_NOTHING}"
            )
    warnings = list(found.warnings)
    if blank := len(found.rows) - len(decisions):
        warnings.append(f"{path.name}: {blank:,} rows have no decision, and were left out.")
    done = decide(linkage, decisions, reviewer, overrule, path.name)
    return Imported(done.saved, done.already_there, done.overturned, tuple(warnings))


def decide(linkage: Linkage, decisions: Sequence[Decision], reviewer: str, overrule: bool, source: str) -> Imported:
    """A new word on a pair replaces the old. Overturning a decision on anything else needs `overrule`."""
    journal, reviewer = linkage.journal, checked_name(reviewer)
    assert journal is not None
    try:
        journal.draft(decisions, reviewer)  # a repeat of an earlier decision can still contradict another row
    except InputError as error:
        raise InputError(f"{source}: {error} {_NOTHING}") from None
    named = {decision.subject: decision for decision in decisions}
    fresh = [decision for decision in named.values() if journal.state(decision.subject) != decision.verdict]
    conflicts = journal.conflicts(fresh)
    unasked = [conflict for conflict in conflicts if conflict.subject not in named]
    if unasked and not overrule:
        first = unasked[0]
        raise InputError(
            f"{source} accepts {journal.describe(first.decision.subject)}, but {journal.describe(first.subject)} is "
            f"already {WORDS[first.verdict]}, and a record has one partner at most ({len(unasked):,} such in all). "
            f"{_NOTHING} Remove that row, reject the earlier pair too, or overrule it (--overrule)."
        )
    if fresh:
        linkage.record([journal.draft(_with_probabilities(linkage, fresh), reviewer)])
    return Imported(len(fresh), len(named) - len(fresh), len({conflict.subject for conflict in conflicts}))


def _with_probabilities(linkage: Linkage, decisions: list[Decision]) -> list[Decision]:
    probability = linkage.probability
    if probability is None:
        return decisions
    a, b = np.array([decision.subject for decision in decisions], np.int32).T.copy()
    return [
        decision._replace(probability=float(probability[pair]) if pair >= 0 else 0.0)
        for decision, pair in zip(decisions, linkage.live.update().find(a, b).tolist(), strict=True)
    ]
