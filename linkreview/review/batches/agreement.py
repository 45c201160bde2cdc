"""How often two reviewers said the same of a pair that both saw blind."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations

from linkreview.project.journal.decisions import Subject, is_pair, records_of
from linkreview.project.journal.replay import Journal
from linkreview.project.journal.subject_status import last_words

_OPINIONS = ("accept", "reject", "unsure")


@dataclass(frozen=True)
class Agreement:
    """`kappa` is Cohen's; it is None where chance alone explains every agreement."""

    compared: int
    agreed: int
    kappa: float | None
    by_reviewers: tuple[tuple[str, str, "Agreement"], ...] = ()


def agreement(journal: Journal) -> Agreement:
    """Over the decisions made in batches. Accepting a rival of a pair counts as rejecting that pair."""
    said: dict[Subject, dict[str, str]] = defaultdict(dict)
    linked_by: dict[Subject, set[str]] = defaultdict(set)
    subjects = {subject for action in journal.actions if action.batch for subject in journal.subjects_of(action)}
    for subject in filter(is_pair, subjects):
        for action, decision, _ in last_words(journal.history(subject)):
            if action.batch and decision.verdict in _OPINIONS:
                said[subject][action.reviewer] = decision.verdict
                for record in records_of(subject) if decision.verdict == "accept" else ():
                    linked_by[record].add(action.reviewer)
    tables: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for subject, verdicts in said.items():
        implied = {reviewer: "reject" for record in records_of(subject) for reviewer in linked_by[record]}
        for (one, first), (other, second) in combinations(sorted((implied | verdicts).items()), 2):
            if one in verdicts or other in verdicts:
                tables[one, other][first, second] += 1
    by_reviewers = tuple((*names, _summary(tables[names])) for names in sorted(tables))
    overall = _summary(sum(tables.values(), Counter()))
    return Agreement(overall.compared, overall.agreed, overall.kappa, by_reviewers)


def _summary(table: Counter[tuple[str, str]]) -> Agreement:
    compared = table.total()
    agreed = sum(table[verdict, verdict] for verdict in _OPINIONS)
    by_chance = sum(
        sum(table[verdict, other] for other in _OPINIONS) * sum(table[other, verdict] for other in _OPINIONS)
        for verdict in _OPINIONS
    )
    beyond_chance = compared * compared - by_chance
    return Agreement(compared, agreed, (agreed * compared - by_chance) / beyond_chance if beyond_chance else None)
