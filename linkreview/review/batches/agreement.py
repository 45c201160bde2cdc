"""How often two reviewers said the same of a case that both saw blind."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import combinations

from linkreview.project.journal.decisions import CLAIMS, CLOSING_CODES, WITHIN, Kind, Subject, is_pair, records_of
from linkreview.project.journal.replay import Journal
from linkreview.project.journal.subject_status import last_words

_OPINIONS = ("accept", "reject", "unsure")
_KINDS: tuple[Kind, ...] = ("link", *WITHIN)


@dataclass(frozen=True)
class Agreement:
    """`kappa` is Cohen's; it is None where chance alone explains every agreement."""

    compared: int
    agreed: int
    kappa: float | None
    with_others: tuple[tuple[str, "Agreement"], ...] = ()


def agreement(journal: Journal) -> Agreement:
    """Over the decisions made in batches.

    Accepting a rival of a pair, or closing one of its records, counts as rejecting that pair. Two reviewers who both
    close a record agree.
    """
    said: dict[tuple[Kind, Subject], dict[str, str]] = defaultdict(dict)
    settled_by: dict[Subject, set[str]] = defaultdict(set)
    in_batches = [action for action in journal.actions if action.batch]
    for kind in _KINDS:
        for subject in {subject for action in in_batches for subject in journal.subjects_of(action, kind)}:
            for action, decision, *_ in last_words(journal.history(subject, kind=kind)):
                verdict = "reject" if decision.verdict in CLOSING_CODES else decision.verdict
                if action.batch and verdict in _OPINIONS:
                    said[kind, subject][action.reviewer] = verdict
                    for record in records_of(subject) if kind == "link" and decision.verdict in CLAIMS else ():
                        settled_by[record].add(action.reviewer)
    tables: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for (kind, subject), verdicts in said.items():
        records = records_of(subject) if kind == "link" and is_pair(subject) else []
        implied = {reviewer: "reject" for record in records for reviewer in settled_by[record]}
        for (one, first), (other, second) in combinations(sorted((implied | verdicts).items()), 2):
            if one in verdicts or other in verdicts:
                tables[one, other][first, second] += 1
    own: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for (one, other), table in tables.items():
        own[one].update(table)
        own[other].update({(second, first): count for (first, second), count in table.items()})
    return replace(
        _summary(sum(tables.values(), Counter())),
        with_others=tuple((name, _summary(own[name])) for name in sorted(own)),
    )


def _summary(table: Counter[tuple[str, str]]) -> Agreement:
    compared = table.total()
    agreed = sum(table[verdict, verdict] for verdict in _OPINIONS)
    by_chance = sum(
        sum(table[verdict, other] for other in _OPINIONS) * sum(table[other, verdict] for other in _OPINIONS)
        for verdict in _OPINIONS
    )
    beyond_chance = compared * compared - by_chance
    return Agreement(compared, agreed, (agreed * compared - by_chance) / beyond_chance if beyond_chance else None)
