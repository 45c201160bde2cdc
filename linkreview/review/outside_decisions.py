"""Decisions that were made elsewhere, in a spreadsheet or a notebook. They come in whole or not at all."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from linkreview.core.errors import InputError
from linkreview.engine.records.id_pairs import read_pairs
from linkreview.project.journal.decisions import WORDS, Decision, Verdict, is_pair
from linkreview.project.journal.replay import Journal
from linkreview.project.journal.reviewers import checked_name
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from linkreview.review.candidates import Candidates
from linkreview.review.overturns import Overturned, sure_links_overturned

_IMPORTABLE: tuple[Verdict, ...] = ("accept", "reject", "unsure")
VERDICTS = {word: verdict for verdict in _IMPORTABLE for word in (verdict, WORDS[verdict])}
NOTHING = "Nothing was imported."
_LISTED = 3


class NeedsOverrule(InputError):
    """`displaced` says what the decisions would overturn, for a window to ask about."""

    def __init__(self, displaced: str) -> None:
        super().__init__(
            f"{displaced} A record has one partner at most. {NOTHING} Remove such rows, or overrule (--overrule)."
        )
        self.displaced = displaced


class Imported(NamedTuple):
    """`overturned` counts the earlier decisions, links made beforehand and near-certain links that gave way."""

    saved: int
    already_there: int
    overturned: int
    warnings: tuple[str, ...] = ()

    def in_words(self) -> str:
        return (
            f"Decisions saved: {self.saved:,}. Already there: {self.already_there:,}. Overturned: {self.overturned:,}."
        )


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
        raise InputError(f"{unknown} {NOTHING} Correct the ids, or use --skip-unknown to leave those rows out.")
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
                f"decision. Write accept, reject or unsure. {NOTHING}"
            )
    warnings = list(found.warnings)
    if blank := len(found.rows) - len(decisions):
        warnings.append(f"{path.name}: {blank:,} rows have no decision, and were left out.")
    done = decide(linkage, decisions, reviewer, overrule, path.name)
    return done._replace(warnings=(*warnings, *done.warnings))


def decide(
    linkage: Linkage, decisions: Sequence[Decision], reviewer: str, overrule: bool, source: str, role: str = ""
) -> Imported:
    """A new word on a subject replaces the old. Displacing another decision or a near-certain link needs `overrule`."""
    journal, reviewer = linkage.journal, checked_name(reviewer)
    assert journal is not None
    try:
        journal.draft(decisions, reviewer)  # a repeat of an earlier decision can still contradict another row
    except InputError as error:
        raise InputError(f"{source}: {error} {NOTHING}") from None
    named = {(each.kind, each.subject): each for each in decisions}
    fresh = [each for each in named.values() if (journal.state(each.subject, each.kind) or "clear") != each.verdict]
    conflicts = journal.conflicts(fresh)
    undone = _sure_links(linkage, fresh)
    # To name a link and reject it is deliberate. To displace one may be an oversight.
    sure = [each for each in undone if ("link", each.link) not in named]
    in_the_way = [
        f"{_named(journal, each.decision)}, but the {journal.describe(each.subject)} is already {WORDS[each.verdict]}"
        for each in conflicts
        if ("link", each.subject) not in named
    ] + [
        f"{_named(journal, each.decision)}, which undoes the link of the {journal.describe(each.link)} "
        f"(probability {min(each.probability, 0.999):.3f})"
        for each in sure
    ]
    if in_the_way and not overrule:
        more = f" There are {len(in_the_way):,} such in all." if len(in_the_way) > _LISTED else ""
        raise NeedsOverrule(" ".join(f"{source} has {text}." for text in in_the_way[:_LISTED]) + more)
    if fresh:
        linkage.record([replace(journal.draft(_with_probabilities(linkage, fresh), reviewer), role=role)])
    overturned = {each.subject for each in conflicts} | {each.link for each in sure}
    rejected = len(undone) - len(sure)
    warnings = (f"{source}: {rejected:,} of the rejected pairs were near-certain links.",) if rejected else ()
    return Imported(len(fresh), len(named) - len(fresh), len(overturned), warnings)


def _named(journal: Journal, decision: Decision) -> str:
    return f"the {journal.describe(decision.subject)} as {WORDS[decision.verdict]}"


def _sure_links(linkage: Linkage, decisions: Sequence[Decision]) -> list[Overturned]:
    if not linkage.is_current(Stage.SAMPLE):
        return []
    live = linkage.live
    candidates = Candidates(live.sampled.a, live.sampled.b, *live.sampled.sizes)
    return sure_links_overturned(live, candidates, linkage.chosen.review, decisions)


def _with_probabilities(linkage: Linkage, decisions: list[Decision]) -> list[Decision]:
    probability = linkage.probability
    if probability is None:
        return decisions
    a, b = np.array([decision.subject for decision in decisions], np.int32).T.copy()
    return [
        decision._replace(probability=float(probability[pair]) if pair >= 0 else 0.0)
        if decision.kind == "link" and is_pair(decision.subject)
        else decision
        for decision, pair in zip(decisions, linkage.live.update().find(a.clip(0), b).tolist(), strict=True)
    ]
