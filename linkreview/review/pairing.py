"""Which members of two households are the same people: the lines that the desk proposes and a reviewer corrects."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Ints, highest
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.model.look_alikes import PERSONAL
from linkreview.project.journal.decisions import (
    NO_ROW,
    Subject,
    is_pair,
    record_subject,
    records_of,
    side_and_row,
)
from linkreview.project.journal.subject_arrays import as_subjects
from linkreview.review.session import Review

_WORTH_PROPOSING = 0.05
# Strangers at one address have some weight, but seldom this much.
_MORE_THAN_AN_ADDRESS = 5.0


class Line(NamedTuple):
    """Two members who are or may be the same person, or one member alone. `open` lines can be ticked and accepted."""

    subject: Subject
    note: str
    probability: float | None = None
    open: bool = False
    ticked: bool = False


def pairing(
    review: Review, homes: Subject, in_question: Subject | None, by_hand: Mapping[Subject, bool], whole: bool
) -> list[Line]:
    """The households of the two records `homes`, paired greedily from the likeliest pair down.

    `by_hand` holds the pairs that the reviewer has ticked or unticked, the latest last. If the households are judged
    as a `whole`, automatic links are open too, and a pair is ticked if it is likely given that the households are one.
    """
    journal, (crossed, weights) = review.journal, review.crossed(homes)
    probability = review.probability_of(crossed)
    waiting, likeliest = review.awaits(crossed), probability.max(initial=0)
    pairs = as_subjects(crossed)
    # A pair that the reviewer made takes its two members from any other line.
    made = {pair: place for place, pair in enumerate(by_hand, 1) if by_hand[pair]}
    order = sorted(
        range(len(pairs)), key=lambda i: (-made.get(pairs[i], 0), pairs[i] != in_question, -probability[i], -weights[i])
    )
    lines, used, unused = [], set[Subject](), np.ones(len(pairs), bool)
    for i in order:
        pair, chance = pairs[i], float(probability[i])
        if not unused[i]:
            continue
        state = journal.state(pair)
        free = not journal.is_settled(pair) and state != "reject"
        unattached = all(review.likely_partner(side, pair[side]) in (pair[1 - side], NO_ROW) for side in (0, 1))
        automatic = free and chance > 0.5 and not waiting[i] and pair != in_question
        if journal.partner_a[pair[0]] == pair[1]:
            line = Line(pair, "accepted" if state == "accept" else "prelinked")
        elif automatic and not whole:
            line = Line(pair, "linked", chance)
        elif pair in by_hand or (
            free and (pair == in_question or chance >= _WORTH_PROPOSING or (weights[i] > 0 and unattached))
        ):
            # Twins share their probability between two pairings, and one of them is still to be proposed.
            in_all = min(probability[unused & (crossed[:, side] == pair[side])].sum() for side in (0, 1))
            likely = in_all > likeliest / 2 if whole else chance >= _WORTH_PROPOSING and unattached and state is None
            note = "this pair" if pair == in_question else "linked" if automatic else "possible" if chance else ""
            line = Line(pair, note, chance, True, by_hand.get(pair, bool(pair == in_question or likely)))
        else:
            continue
        lines.append(line)
        used.update(records_of(pair))
        unused &= (crossed != pair).all(axis=1)
    # In the order of file A, so that a line stays where it is while others are paired anew.
    return sorted(lines) + [
        Line(record, _alone(review, record)) for record in _members(review, homes) if record not in used
    ]


def blind_pairing(review: Review, homes: Subject, in_question: Subject | None) -> list[Line]:
    """For an auditor: members who look alike share a line. The pair in question takes nobody from such a line."""
    crossed, weights = review.crossed(homes)
    among = np.flatnonzero(weights > np.where(_alike_in_person(review, crossed), 0, _MORE_THAN_AN_ADDRESS))
    alike = as_subjects(crossed[highest(weights, len(weights), among)])
    lines, used = [], set[Subject]()
    for subject in [*alike, *filter(None, [in_question]), *_members(review, homes)]:
        if used.isdisjoint(records_of(subject)):
            used.update(records_of(subject))
            lines.append(Line(subject, ""))
    return sorted(lines, key=lambda line: (not is_pair(line.subject), line.subject[0] == NO_ROW, line.subject))


def _alike_in_person(review: Review, pairs: Ints) -> Flags:
    """Whether a name or a birth is the same, or one is close and none differs."""
    levels = review.levels(*pairs.T)
    found = np.array([np.take(x.agreement, levels[:, n]) for n, x in enumerate(review.fields) if x.kind in PERSONAL])
    if not len(found):
        return np.ones(len(pairs), bool)
    same, close, different = ((found == x).any(axis=0) for x in (Agreement.SAME, Agreement.CLOSE, Agreement.DIFFERENT))
    return np.asarray(same | (close & ~different))


def _members(review: Review, homes: Subject) -> list[Subject]:
    return [
        record_subject(side, row) for side in (0, 1) for row in review.households[side].members(homes[side]).tolist()
    ]


def _alone(review: Review, record: Subject) -> str:
    if (state := review.journal.state(record)) in ("no_match", "duplicate"):
        return "no match" if state == "no_match" else "duplicate"
    return review.link_elsewhere(*side_and_row(record), NO_ROW) or "not linked"
