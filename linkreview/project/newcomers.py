"""Records confirmed to have no match, checked against the records that a delivery adds or changes."""

from collections.abc import Iterator

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.constraints import pair_keys
from linkreview.core.progress import Progress
from linkreview.project.journal.decisions import NO_ROW, Decision, record_subject
from linkreview.project.journal.replay import Journal
from linkreview.project.journal.subject_arrays import as_pairs, as_subjects
from linkreview.project.state import State

# A record is looked at again if a newcomer would be its partner at these odds.
_ODDS = 1 / 19
# Past this many pairs, only those that the blocking keeps are weighed.
MOST_PAIRS = 200_000_000
_PAIRS_AT_ONCE = 200_000
_REASON = "A new delivery holds a likely partner"


def no_match_with_newcomers(
    state: State, journal: Journal, newcomers: tuple[Flags, Flags], progress: Progress
) -> list[Decision]:
    """Reopens the records that have a likely newcomer, and queues those pairs that the blocking would never show."""
    if not (weigher := state.weigher):
        return []
    fit = weigher.fit
    enough = fit.theta + np.log(_ODDS)
    kept = np.column_stack([fit.a, fit.b])[fit.weights > enough]
    no_match, partners = as_pairs(journal.subjects("no_match")), (journal.partner_a, journal.partner_b)
    decisions = []
    for side in 0, 1:
        alone, free = (
            no_match[no_match[:, side] != NO_ROW, side],
            newcomers[1 - side] & (partners[1 - side][:] == NO_ROW),
        )
        likely = [kept[np.isin(kept[:, side], alone) & free[kept[:, 1 - side]]]]
        for own, other in _every_pair(alone, np.flatnonzero(free).astype(np.int32), progress):
            a, b = (other, own) if side else (own, other)
            likely.append(np.column_stack([a, b])[weigher.weights(a, b) > enough])
        pairs = np.concatenate(likely)
        unseen = pairs[~np.isin(pair_keys(*pairs.T), pair_keys(*likely[0].T))]
        subjects = [record_subject(side, row) for row in np.unique(pairs[:, side]).tolist()]
        subjects += [pair for pair in as_subjects(unseen) if not journal.state(pair)]
        decisions += [Decision(*subject, "reopen", reason=_REASON) for subject in subjects]
    return decisions


def _every_pair(own: Ints, other: Ints, progress: Progress) -> Iterator[tuple[Ints, Ints]]:
    count = len(own) * len(other)
    for start in range(0, count if count <= MOST_PAIRS else 0, _PAIRS_AT_ONCE):
        progress.report("Checking the records with no match", start / count)
        first, second = np.divmod(np.arange(start, min(start + _PAIRS_AT_ONCE, count)), len(other))
        yield own[first], other[second]
