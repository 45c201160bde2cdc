"""A project as the review desk sees it, and what other pages ask of the desk."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.core.constraints import pair_keys
from linkreview.core.errors import InputError
from linkreview.engine.records.prepare import Records
from linkreview.project.journal.decisions import Action, Decision, Subject, is_pair
from linkreview.project.journal.reviewers import login_name
from linkreview.project.links import FinishedRun, awaits
from linkreview.project.state import Stage
from linkreview.review.audit.accuracy import estimate
from linkreview.review.audit.project_audits import is_outdated, latest_audit
from linkreview.review.band import BandCosts
from linkreview.review.batches.team import handouts, rows_away
from linkreview.review.candidates import Candidates
from linkreview.review.desk import Desk
from linkreview.review.households import number_homes
from linkreview.review.lists import View
from linkreview.review.partners import probability_of
from linkreview.review.session import Evidence, guides_to

if TYPE_CHECKING:
    from linkreview.project.linkage import Linkage


class ProjectReview:
    """One run of the sampler. Once it is no longer `current`, make another."""

    def __init__(self, linkage: "Linkage") -> None:
        linkage.require(Stage.SAMPLE)
        comparison, fit, blocks, journal = linkage.comparison, linkage.fit, linkage.blocks, linkage.journal
        if comparison is None:
            raise InputError("The comparisons are still being prepared. Try again in a moment.")
        assert fit and blocks and journal and linkage.posterior
        self.linkage, self.journal = linkage, journal
        self._made_from = self._sources()
        self._comparison, self._fit = comparison, fit
        self.theta = linkage.posterior.held_theta
        self.probability = linkage.reviser.probability
        self.candidates = Candidates(fit.a[: blocks.candidates], fit.b[: blocks.candidates], fit.n_a, fit.n_b)
        self.fields = guides_to(comparison)
        self._household_keys = self.household_keys
        a, b = (number_homes(own.compared, key) for own, key in zip(self._records, self._household_keys, strict=True))
        self.homes = a, b
        self._doubted = linkage.prelinks.pairs[linkage.prelinks.doubted]
        self.away = rows_away(linkage)

    @property
    def current(self) -> bool:
        same_run = all(then is now for then, now in zip(self._made_from, self._sources(), strict=True))
        return same_run and self._household_keys == self.household_keys

    @property
    def household_keys(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return self.linkage.settings.a.household or (), self.linkage.settings.b.household or ()

    def levels(self, a: Ints, b: Ints) -> Levels:
        return self._comparison.levels(a, b)

    def weights(self, a: Ints, b: Ints) -> Floats:
        return self._fit.weigh(self.levels(a, b), a, b)

    def evidence(self, a: Ints, b: Ints) -> Evidence:
        fit, levels = self._fit, self.levels(a, b)
        return Evidence(levels, fit.model.field_weights(levels), fit.context(a, b), fit.weigh(levels, a, b))

    def awaiting(self) -> Ints:
        pairs = self.linkage.links().awaiting
        return pairs[~self.away[pairs[:, 0]]]

    def awaits(self, pairs: Ints) -> Flags:
        found = self.candidates.find(pairs)
        waiting = np.isin(pair_keys(*pairs.T), pair_keys(*self.linkage.pending_pairs.T))
        waiting[found >= 0] = self.linkage.awaits(found[found >= 0])
        return waiting & ~self.away[pairs[:, 0]]

    def doubted_with(self, rows_a: Ints, rows_b: Ints) -> Ints:
        return self._doubted[np.isin(self._doubted[:, 0], rows_a) | np.isin(self._doubted[:, 1], rows_b)]

    def why_queued(self, subject: Subject) -> str:
        pair = np.array([subject], np.int32)
        if not is_pair(subject) or self.journal.state(subject) or self.journal.is_settled(subject):
            return ""
        if self.away[subject[0]]:
            return "This pair is out with a reviewer, in a batch."
        if (self._doubted == pair).all(axis=1).any():
            return "This link was made beforehand, but the model doubts it."
        if probability_of(self, pair)[0] < self.linkage.settings.review.high or not self.awaits(pair)[0]:
            return ""
        if self._fit.model.stands_alone(self.levels(*pair.T))[0]:
            return "Another question about one of these records is still open."
        return "Likely only because these records have no better partner. They say too little to be linked unseen."

    def record(self, actions: Sequence[Action]) -> Ints:
        if not self.current:
            raise InputError("The results have just changed, so nothing was decided. Look at the pair again.")
        self.linkage.record(actions)
        return self.linkage.changed

    @property
    def _records(self) -> list[Records]:
        return [records for records in (self.linkage.records("a"), self.linkage.records("b")) if records is not None]

    def _sources(self) -> tuple[object, ...]:
        return self.linkage.posterior, self.linkage.blocks, self.linkage.journal


def open_desk(linkage: "Linkage", reviewer: str, view: View | None = None) -> Desk:
    """Needs the sampler to have run and the comparisons to be ready (`linkage.run(Stage.COMPARE)`)."""
    return Desk(ProjectReview(linkage), reviewer, view, latest_audit(linkage))


def band_costs(finished: FinishedRun) -> BandCosts:
    fit, count, constraints = finished.fit, finished.blocks.candidates, finished.constraints
    a, b, probability = fit.a[:count], fit.b[:count], finished.probability
    # What awaits review under the narrowest band does so under any.
    narrowest = finished.settings.review.replace(low=0.5, high=0.5)
    always = awaits(a, b, probability, finished.alone, narrowest, constraints, finished.pending)
    not_candidates = len(finished.pending.pairs) - np.isin(pair_keys(a, b), pair_keys(*finished.pending.pairs.T)).sum()
    queued = np.concatenate([probability[always], np.zeros(not_candidates)])
    return BandCosts(probability[constraints.open(a, b) & ~always], queued, len(constraints.accepted))


def send_to_review(linkage: "Linkage", pairs: Ints, reason: str, even_if_decided: bool = False) -> int:
    """Queue these (n, 2) pairs whatever their probability, showing `reason`. Returns how many were not yet held."""
    linkage.require(Stage.SAMPLE)
    journal = linkage.journal
    assert journal
    subjects = dict.fromkeys((a, b) for a, b in np.asarray(pairs).tolist())
    fresh = (subject for subject in subjects if not journal.is_pending(subject))
    wanted = [each for each in fresh if even_if_decided or not (journal.state(each) or journal.is_settled(each))]
    if wanted:
        decisions = [Decision(*subject, "reopen", reason=reason) for subject in wanted]
        linkage.record([journal.draft(decisions, login_name(), automatic=True)])
    return len(wanted)


def outstanding(linkage: "Linkage") -> list[str]:
    """Review work that has been begun and not finished, in sentences. The queue itself is not counted."""
    journal = linkage.journal
    if journal is None:
        return []
    found = [f"The batch {each.name} has not come back." for each in handouts(linkage) if each.out]
    waiting = {
        "Referrals awaiting adjudication": journal.waiting("refer"),
        "Disagreements awaiting adjudication": journal.waiting("disputed"),
        "Cases marked unsure": journal.waiting("unsure"),
    }
    found += [f"{what}: {len(subjects):,}." for what, subjects in waiting.items() if subjects]
    if audit := latest_audit(linkage):
        if not estimate(audit.tallies()).complete:
            found.append(f"Audit {audit.sample.number} is not finished.")
        if linkage.is_current(Stage.SAMPLE) and is_outdated(linkage.finished_run, audit):
            found.append(f"The links have changed since audit {audit.sample.number} was drawn.")
    return found
