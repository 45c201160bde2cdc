"""A batch file as the review desk sees it. It needs neither the project nor the files."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.review import ReviewSettings
from linkreview.engine.posterior import SampledPairs
from linkreview.project.households import Households
from linkreview.project.journal.decisions import WITHIN, Action, Subject, side_and_row
from linkreview.project.journal.replay import Journal
from linkreview.project.live_posterior import LivePosterior
from linkreview.project.store.project_file import Project
from linkreview.review.audit.audit_sample import PlacedSample
from linkreview.review.batches.batch import Batch
from linkreview.review.candidates import Candidates
from linkreview.review.desk import Desk
from linkreview.review.duplicate_check import DuplicateCheck
from linkreview.review.evidence import Evidence
from linkreview.review.lists import ListName, View
from linkreview.review.session import Review

_BATCH = "batch"


def write_batch(path: Path, batch: Batch, passphrase: str) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and may hold someone's work. Choose another folder.")
    with Project.in_memory("batch") as project:
        project.put_document(_BATCH, batch)
        project.copy_to(path, passphrase=passphrase).close()


class BatchReview(Review):
    FLAGGED = "This pair needs a reviewer, whatever its probability."

    def __init__(self, project: Project, batch: Batch) -> None:
        self.project, self.batch = project, batch
        (a, b), probability = batch.records, batch.probability
        self._weighed = Candidates(batch.weighed[:, 0], batch.weighed[:, 1], len(a), len(b))
        sampled = SampledPairs(
            batch.pairs[:, 0],
            batch.pairs[:, 1],
            (len(a), len(b)),
            batch.log_odds,
            probability,
            households=batch.households,
        )
        # The project had its reasons for queueing these, and the band alone would not keep them there.
        flagged = batch.queued & ((probability < batch.band.low) | (probability >= batch.band.high))
        live = LivePosterior(
            Journal(a, b, project.log(Action), batch=batch.uid),
            sampled,
            ~flagged,
            np.concatenate([batch.pairs[flagged], batch.others_queued]),
        )
        away = ~np.isin(np.arange(len(a)), batch.own_rows)
        super().__init__(live, batch.fields, (Households.of(a.homes), Households.of(b.homes)), batch.area, away)
        self.remainder = batch.remainder
        self.main_list = ListName.QUEUE if batch.work in WITHIN else ListName(batch.work)
        self.audit = PlacedSample(batch.audit, self.journal) if batch.audit else None

    @classmethod
    def open(cls, path: Path, read_only: bool = False, passphrase: str = "") -> Self:
        with ExitStack() as on_failure:
            project = on_failure.enter_context(Project.open(path, read_only, passphrase))
            batch = project.document(_BATCH, Batch) if project.kind == "batch" else None
            if batch is None:
                raise InputError(f"{path} is a project, not a batch. Choose a file that was handed to a reviewer.")
            review = cls(project, batch)
            on_failure.pop_all()
        return review

    @property
    def band(self) -> ReviewSettings:
        return self.batch.band

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.project.close()

    def evidence(self, a: Ints, b: Ints) -> Evidence:
        """A pair that was not weighed beforehand has every field missing."""
        found = self._weighed.find(np.column_stack([a, b]))
        evidence = Evidence._make(part[found] for part in self.batch.evidence)
        for part in evidence:
            part[found < 0] = 0
        return evidence

    def groups_used(self, a: Ints, b: Ints) -> Ints:
        used = self.batch.groups_used
        return (
            np.zeros((len(a), len(self.fields), 2), np.uint8)
            if used is None
            else used[self._weighed.find(np.column_stack([a, b]))]
        )

    def is_weighed(self, pair: Subject) -> bool:
        return bool(self._weighed.find(np.array([pair]))[0] >= 0)

    def is_linked_outside(self, side: int, row: int) -> bool:
        return row in self.batch.records[side].linked

    def best_candidates(self, record: Subject, count: int, progress: Progress) -> Ints:
        side, row = side_and_row(record)
        return self.batch.offered[self.batch.offered[:, side] == row, 1 - side][:count]

    def cases_here(self, name: ListName, whole_list: Callable[[], Ints]) -> Ints:
        return self.batch.cases if name == self.batch.work else self.batch.cases[:0]

    def desk(self) -> Desk:
        return Desk(self, self.batch.reviewer, View(self.main_list), self.audit)

    def duplicates(self) -> DuplicateCheck | None:
        """For a batch of pairs within one file, which needs this and no desk."""
        for kind in WITHIN:
            if (batch := self.batch).work == kind:
                levels = self.levels(*batch.cases.T)
                return DuplicateCheck(kind, self.fields, batch.cases, levels, None, lambda: self.journal, self._save)
        return None

    @property
    def left(self) -> int:
        """How many of its cases are still to be looked at."""
        return check.left if (check := self.duplicates()) else self.desk().items.left

    def _save(self, actions: Sequence[Action]) -> None:
        self.project.append(actions)
        self.journal.apply(*actions)
