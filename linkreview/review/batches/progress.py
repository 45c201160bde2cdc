"""How the team's work is going, by reviewer and by area, and which of it cannot be right."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.project.journal.decisions import CLAIMS, DEFINITE, NO_ROW, Action, Decision, Subject
from linkreview.project.journal.record_keys import known_rows
from linkreview.project.journal.replay import Journal
from linkreview.project.journal.reviewers import login_name
from linkreview.project.journal.subject_arrays import as_pairs, single_records
from linkreview.project.journal.subject_status import last_words
from linkreview.review.batches.agreement import Agreement, agreement
from linkreview.review.batches.batch import Handout
from linkreview.review.batches.shares import areas_of
from linkreview.review.list_rules import Unlinked
from linkreview.review.lists import ListName, View
from linkreview.review.outcomes import follow_up_cases
from linkreview.review.pace import working_gaps
from linkreview.review.session import Review

# Nothing is flagged on fewer cases than this.
_ENOUGH = 10
_SECONDS_TO_READ = 1.0
# Kappa is low too when two careful reviewers nearly always give one answer, so agreement must be poor as well.
_POOR_KAPPA, _POOR_AGREEMENT = 0.4, 0.8
_OFTEN_OVERRULED = 0.2


class ReviewerProgress(NamedTuple):
    """Of their batches. `out` counts cases, and `seconds` is their median. `standing` rests on them alone."""

    name: str
    out: int
    steps: int
    seconds: float | None
    agreement: Agreement | None
    decided: int
    overruled: int
    standing: list[Subject]
    concerns: list[str]


class AreaProgress(NamedTuple):
    name: str
    decided: int
    pairs: int
    unlinked: int
    follow_up: int
    out_with: tuple[str, ...]


def by_reviewer(journal: Journal, handouts: Sequence[Handout] = ()) -> list[ReviewerProgress]:
    work: dict[str, list[Action]] = defaultdict(list, {handout.reviewer: [] for handout in handouts})
    out = Counter[str]()
    for handout in handouts:
        out[handout.reviewer] += handout.pairs * handout.out
    for action in journal.actions:
        if action.batch:
            work[action.reviewer].append(action)
    agreements = dict(agreement(journal).with_others)
    return [_progress(journal, name, out[name], work[name], agreements.get(name)) for name in sorted(work)]


def concerns(journal: Journal) -> list[str]:
    """In sentences, about the reviewers some of whose decisions still stand unchecked."""
    return [text for reviewer in by_reviewer(journal) if reviewer.standing for text in reviewer.concerns]


def reopening(journal: Journal, reviewer: ReviewerProgress) -> Action:
    """The action that returns to review whatever stands on this reviewer's word alone."""
    reason = f"The work of {reviewer.name} is being checked"
    decisions = [Decision(*subject, "reopen", reason=reason) for subject in reviewer.standing]
    return journal.draft(decisions, login_name(), automatic=True)


def by_area(review: Review, awaiting: Ints, handouts: Sequence[Handout]) -> list[AreaProgress]:
    """The areas that have work, those with most left first. `awaiting` includes the pairs that are out."""
    journal = review.journal
    smaller = ListName.UNLINKED_B if journal.smaller else ListName.UNLINKED_A
    rule = Unlinked(review, View(smaller), "", None)
    unlinked = rule.whole_list()
    lists = (
        as_pairs(journal.subjects(*DEFINITE)),
        awaiting,
        unlinked[~rule.done(unlinked)],
        as_pairs(follow_up_cases(journal)),
    )
    counts = [Counter(areas_of(review, subjects)) for subjects in lists]
    out_with: dict[str, set[str]] = defaultdict(set)
    for handout in (each for each in handouts if each.out and each.work != ListName.AUDIT):
        cases = [awaiting[np.isin(awaiting[:, 0], known_rows(journal.records[0], handout.keys_a))]]
        for side, keys in enumerate(handout.records):
            cases.append(single_records(side, np.setdiff1d(known_rows(journal.records[side], keys), [NO_ROW])))
        for area in areas_of(review, np.concatenate(cases)):
            out_with[area].add(handout.reviewer)
    decided, pairs, records, follow_up = counts
    found = [
        AreaProgress(name, decided[name], pairs[name], records[name], follow_up[name], tuple(sorted(out_with[name])))
        for name in set(out_with).union(*counts)
    ]
    return sorted(found, key=lambda area: (-area.pairs - area.unlinked - area.follow_up, area.name))


def _progress(
    journal: Journal, name: str, out: int, actions: list[Action], alike: Agreement | None
) -> ReviewerProgress:
    decided, overruled, standing = 0, 0, []
    for subject in dict.fromkeys(subject for action in actions for subject in journal.subjects_of(action)):
        words = (x for x in last_words(journal.history(subject)) if x.action.batch and x.action.reviewer == name)
        if verdict := next((x.decision.verdict for x in words if x.decision.verdict in DEFINITE), None):
            status = journal.status(subject)
            decided += 1
            # A code that gives way to a link is withdrawn, and so has no status.
            overruled += (status.state in DEFINITE and status.state != verdict) if status else verdict in CLAIMS
            if status and status.state == verdict and all(entry.action.reviewer == name for entry in status.entries):
                standing.append(subject)
    batches = [working_gaps([x for x in actions if x.batch == batch]) for batch in {x.batch for x in actions}]
    gaps = [gap for own in batches for gap in own]
    found = []
    if (fastest := min((median(own) for own in batches if len(own) >= _ENOUGH), default=np.inf)) < _SECONDS_TO_READ:
        found.append(f"{name} took {fastest:.1f} seconds a case, which is too little to read one.")
    if (
        alike
        and alike.compared >= _ENOUGH
        and alike.agreed < _POOR_AGREEMENT * alike.compared
        and (alike.kappa or 0) < _POOR_KAPPA
    ):
        kappa = f"{alike.kappa or 0:.2f}".replace("-", "−")
        found.append(f"{name} agrees with others on {alike.agreed:,} of {alike.compared:,} cases (κ {kappa}).")
    if decided >= _ENOUGH and overruled > _OFTEN_OVERRULED * decided:
        found.append(f"{name} was overruled on {overruled:,} of {decided:,} decisions.")
    steps = sum((action.kind != "undo") - (action.kind == "undo") for action in actions)
    return ReviewerProgress(
        name, out, steps, median(gaps) if gaps else None, alike, decided, overruled, standing, found
    )
