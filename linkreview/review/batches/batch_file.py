"""A batch file as the review desk sees it. It needs neither the project nor the files."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.core.errors import InputError
from linkreview.engine.posterior import solve
from linkreview.project.journal.decisions import Action, Subject
from linkreview.project.journal.replay import Journal
from linkreview.project.store.project_file import Project
from linkreview.review.batches.batch import Batch
from linkreview.review.candidates import Candidates, Groups
from linkreview.review.session import Evidence

_BATCH = "batch"


def write_batch(path: Path, batch: Batch) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and may hold someone's work. Choose another folder.")
    with Project.in_memory("batch") as project:
        project.put_document(_BATCH, batch)
        project.copy_to(path).close()


class BatchReview:
    def __init__(self, project: Project, batch: Batch) -> None:
        self._project, self.batch = project, batch
        a, b = batch.records
        self.journal = Journal(a, b, project.log(Action), batch=batch.uid)
        self.fields, self.homes = batch.fields, (a.homes, b.homes)
        self.candidates = Candidates(batch.pairs[:, 0], batch.pairs[:, 1], len(a), len(b))
        self.probability = batch.probability.copy()
        self._weighed = Candidates(batch.weighed[:, 0], batch.weighed[:, 1], len(a), len(b))
        self._blocks = Groups(batch.block, int(batch.block.max()) + 1)
        # Such as a pair that is likely only by elimination: the band would not keep it in the queue.
        self._always_queued = batch.queued & ~self._in_band(batch.probability)
        self._revise(np.flatnonzero(~self.journal.constraints().open(*batch.pairs.T)))

    @classmethod
    def open(cls, path: Path, read_only: bool = False) -> Self:
        with ExitStack() as on_failure:
            project = on_failure.enter_context(Project.open(path, read_only))
            batch = project.document(_BATCH, Batch) if project.kind == "batch" else None
            if batch is None:
                raise InputError(f"{path} is a project, not a batch. Choose a file that was handed to a reviewer.")
            review = cls(project, batch)
            on_failure.pop_all()
        return review

    @property
    def read_only(self) -> str:
        return self._project.read_only

    def close(self) -> None:
        self._project.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def levels(self, a: Ints, b: Ints) -> Levels:
        return self.evidence(a, b).levels

    def weights(self, a: Ints, b: Ints) -> Floats:
        return self.evidence(a, b).weights

    def evidence(self, a: Ints, b: Ints) -> Evidence:
        """A pair that was not weighed beforehand has every field missing."""
        found = self._weighed.find(np.column_stack([a, b]))
        evidence = self.batch.evidence.take(found)
        for part in evidence:
            part[found < 0] = 0
        return evidence

    def awaiting(self) -> Ints:
        return self.batch.pairs[self.awaits(self.batch.pairs)]

    def awaits(self, pairs: Ints) -> Flags:
        found = self.candidates.find(pairs)
        wanted = self._in_band(self.probability[found]) | self._always_queued[found]
        return (found >= 0) & self.batch.assigned[found] & wanted & self.journal.constraints_on(*pairs.T).open(*pairs.T)

    def doubted_with(self, rows_a: Ints, rows_b: Ints) -> Ints:
        return np.empty((0, 2), np.int32)

    def why_queued(self, subject: Subject) -> str:
        if self.journal.state(subject) or self.journal.is_settled(subject):
            return ""
        (found,) = self.candidates.find(np.array([subject], np.int32))
        return (
            "This pair needs a reviewer, whatever its probability." if found >= 0 and self._always_queued[found] else ""
        )

    def record(self, actions: Sequence[Action]) -> Ints:
        self._project.append(actions)
        change = self.journal.apply(*actions)
        return self._revise(self.candidates.touching(change.rows_a, change.rows_b))

    def _in_band(self, probability: Floats) -> Flags:
        return (probability >= self.batch.band.low) & (probability < self.batch.band.high)

    def _revise(self, touched: Ints) -> Ints:
        """Work the blocks of these candidates out again. A block with no decision keeps the project's figures."""
        batch, blocks = self.batch, np.unique(self.batch.block[touched])
        for block in blocks.tolist():
            pairs = self._blocks.of(block)
            a, b = batch.pairs[pairs].T
            constraints = self.journal.constraints_on(a, b)
            is_open = constraints.open(a, b)
            self.probability[pairs] = batch.probability[pairs] if is_open.all() else constraints.pinned(a, b)
            if is_open.any() and not is_open.all():
                nodes_b = b[is_open] + len(batch.records[0])
                self.probability[pairs[is_open]] = solve(a[is_open], nodes_b, batch.log_odds[pairs[is_open]])
        return self._blocks.of_each(blocks)[0]
