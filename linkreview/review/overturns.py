"""The near-certain links that a decision would undo. Nobody has decided them, so the journal sees no conflict."""

from collections.abc import Sequence
from typing import NamedTuple

from linkreview.core.settings.review import ReviewSettings
from linkreview.project.journal.decisions import CLAIMS, Decision, Subject
from linkreview.project.journal.subject_arrays import as_array
from linkreview.project.live_posterior import LivePosterior
from linkreview.review.candidates import Candidates

NEAR_CERTAIN = 0.95


class Overturned(NamedTuple):
    decision: Decision
    link: Subject
    probability: float


def sure_links_overturned(
    live: LivePosterior, candidates: Candidates, band: ReviewSettings, decisions: Sequence[Decision]
) -> list[Overturned]:
    """Those that are rejected, and those that lose a record to another pair or to a code such as "no match"."""
    on_links = [each for each in decisions if each.kind == "link" and each.verdict in ("reject", *CLAIMS)]
    rows = as_array([each.subject for each in on_links]).T
    near = candidates.touching(*(own[own >= 0] for own in rows))
    near = near[live.probability[near] >= NEAR_CERTAIN]
    near = near[~live.awaits(near, band) & live.journal.is_open(*candidates.pairs(near).T)]
    sure = {(a, b): float(p) for (a, b), p in zip(candidates.pairs(near).tolist(), live.probability[near], strict=True)}
    of_record = [{link[side]: link for link in sure} for side in (0, 1)]
    found: dict[Subject, Overturned] = {}
    for each in on_links:
        for link in filter(None, (of_record[side].get(each.subject[side]) for side in (0, 1))):
            if (link == each.subject) == (each.verdict == "reject"):
                found.setdefault(link, Overturned(each, link, sure[link]))
    return list(found.values())
