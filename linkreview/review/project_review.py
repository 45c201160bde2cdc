"""A project as the review desk sees it, and what other pages ask of the desk."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels, highest
from linkreview.core.constraints import pair_keys
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES
from linkreview.core.settings.review import ReviewSettings
from linkreview.project.journal.decisions import Action, Decision, Subject, side_and_row
from linkreview.project.journal.reviewers import login_name
from linkreview.project.journal.subject_arrays import among, as_subjects, single_records
from linkreview.project.linkage import Linkage
from linkreview.project.links import FinishedRun, awaits
from linkreview.project.state import Stage
from linkreview.review.audit.accuracy import estimate
from linkreview.review.audit.project_audits import is_outdated, latest_audit
from linkreview.review.band import BandCosts
from linkreview.review.batches.progress import concerns
from linkreview.review.batches.team import handouts, records_away, rows_away
from linkreview.review.columns import area_columns
from linkreview.review.desk import Desk
from linkreview.review.e_sample import e_sample
from linkreview.review.evidence import FIELDS_TOGETHER, HOUSEHOLDS_SHARE, Evidence, fitted_guides, groups_used
from linkreview.review.lists import ListName, View
from linkreview.review.outcomes import follow_up_cases
from linkreview.review.session import Review
from linkreview.review.shortlist import Shortlist


class ProjectReview(Review):
    """One run of the sampler. Once it is no longer `current`, make another."""

    FLAGGED = "This link was made beforehand, but the model doubts it."
    AWAY = "This pair is out with a reviewer, in a batch."

    def __init__(self, linkage: Linkage) -> None:
        live, finished, weigher, encoded = linkage.live, linkage.finished_run, linkage.weigher, linkage.encoded
        if weigher is None or encoded is None:
            raise InputError("The comparisons are still being prepared. Try again in a moment.")
        self.linkage, self._weigher = linkage, weigher
        weigher.levels(finished.fit.a[:1], finished.fit.b[:1])  # so that the first case does not wait for its index
        self._keys, self._shortlist = self._choices, cache(partial(Shortlist, weigher))
        area = area_columns(finished.settings, [finished.records_a.table, finished.records_b.table])
        super().__init__(live, fitted_guides(weigher), encoded.households, area, rows_away(linkage))
        if sample := e_sample(finished):
            self.sampled_area_records = single_records(SIDES.index(sample.side), sample.rows)
        self.remainder = HOUSEHOLDS_SHARE if finished.fit.households else FIELDS_TOGETHER
        self.note_handouts()

    def note_handouts(self) -> None:
        """Call it whenever batches have gone out or come back."""
        self.away = rows_away(self.linkage)
        self._records_away = {audit: records_away(self.linkage, audit) for audit in (False, True)}

    @property
    def band(self) -> ReviewSettings:
        return self.linkage.chosen.review

    @property
    def current(self) -> bool:
        same_run = self.linkage.is_current(Stage.SAMPLE) and self.linkage.live is self.live
        return same_run and self._keys == self._choices

    @property
    def _choices(self) -> object:
        """The settings that the desk rests on and no run does."""
        settings = self.linkage.settings
        return settings.review.area, settings.design

    def cases_here(self, name: ListName, whole_list: Callable[[], Ints]) -> Ints:
        cases = whole_list()
        return cases[~among(cases, self._records_away[name == ListName.AUDIT])]

    def hidden_link_chance(self, side: int) -> Floats:
        count = self.linkage.link_count()
        return count.hidden_b if side else count.hidden_a

    def levels(self, a: Ints, b: Ints) -> Levels:
        return self._weigher.levels(a, b)

    def weights(self, a: Ints, b: Ints) -> Floats:
        return self._weigher.weights(a, b)

    def evidence(self, a: Ints, b: Ints) -> Evidence:
        fit, levels = self._weigher.fit, self.levels(a, b)
        return Evidence(levels, fit.field_weights(levels, a, b), fit.context(a, b), self.weights(a, b))

    def best_candidates(self, record: Subject, count: int, progress: Progress) -> Ints:
        side, row = side_and_row(record)
        rows = self._shortlist(1 - side).rows(row, progress)
        return rows[highest(self.weights_with(record, rows), count, np.arange(len(rows)))]

    def groups_used(self, a: Ints, b: Ints) -> Ints:
        return groups_used(self._weigher, self.fields, a, b)

    def _save(self, actions: Sequence[Action]) -> None:
        if not self.current:
            raise InputError("The results have just changed, so nothing was decided. Look at the pair again.")
        self.linkage.record(actions)


def open_desk(linkage: Linkage, reviewer: str, view: View | None = None) -> Desk:
    """Needs the sampler to have run and the comparisons to be ready."""
    return Desk(ProjectReview(linkage), reviewer, view, latest_audit(linkage))


def band_costs(finished: FinishedRun) -> BandCosts:
    fit, count, constraints = finished.fit, finished.blocks.candidates, finished.constraints
    a, b, probability = fit.a[:count], fit.b[:count], finished.probability
    is_open = constraints.open(a, b)
    # What awaits review under the narrowest band does so under any.
    narrowest = finished.settings.review.replace(low=0.5, high=0.5)
    always = awaits(a, b, probability, finished.alone, is_open, narrowest, finished.pending)
    not_candidates = len(finished.pending.pairs) - np.isin(pair_keys(a, b), pair_keys(*finished.pending.pairs.T)).sum()
    queued = np.concatenate([probability[always], np.zeros(not_candidates)])
    return BandCosts(probability[is_open & ~always], queued, len(constraints.accepted))


def send_to_review(linkage: Linkage, pairs: Ints, reason: str, even_if_decided: bool = False) -> int:
    """Queue these (n, 2) pairs whatever their probability, showing `reason`. Returns how many were not waiting yet."""
    journal = linkage.live.journal
    subjects = dict.fromkeys(as_subjects(np.asarray(pairs)))
    fresh = (subject for subject in subjects if not journal.is_pending(subject))
    wanted = [each for each in fresh if even_if_decided or not (journal.state(each) or journal.is_settled(each))]
    if wanted:
        decisions = [Decision(*subject, "reopen", reason=reason) for subject in wanted]
        linkage.record([journal.draft(decisions, login_name(), automatic=True)])
    return len(wanted)


def outstanding(linkage: Linkage) -> list[str]:
    """Review work that has been begun and not finished, in sentences. The queue itself is not counted."""
    journal = linkage.journal
    if journal is None:
        return []
    found = [f"The batch {each.name} has not come back." for each in handouts(linkage) if each.out]
    waiting = {
        "Referrals awaiting adjudication": journal.waiting("refer"),
        "Disagreements awaiting adjudication": journal.waiting("disputed"),
        "Cases marked unsure": journal.waiting("unsure"),
        "Cases awaiting field follow-up": follow_up_cases(journal),
    }
    found += [f"{what}: {len(subjects):,}." for what, subjects in waiting.items() if subjects]
    found += concerns(journal)
    if audit := latest_audit(linkage):
        if not estimate(audit.tallies()).complete:
            found.append(f"Audit {audit.sample.number} is not finished.")
        if linkage.is_current(Stage.SAMPLE) and is_outdated(linkage.finished_run, audit):
            found.append(f"The links have changed since audit {audit.sample.number} was drawn.")
    return found
