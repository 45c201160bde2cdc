"""A finished run as the estimates, the exports and the report read it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES, Design, Side
from linkreview.engine.compare.households import household_numbers
from linkreview.engine.evaluate.scores import Score, score_links
from linkreview.engine.posterior import LinkCount, draw_link_sets
from linkreview.engine.records.prepare import Records
from linkreview.project.journal.decisions import NO_ROW, State, is_pair
from linkreview.project.journal.replay import Journal
from linkreview.project.journal.subject_arrays import as_pairs
from linkreview.project.linkage import Linkage
from linkreview.project.links import FinishedRun, Links
from linkreview.project.state import Stage
from linkreview.review.audit.accuracy import AuditEstimate
from linkreview.review.audit.project_audits import audit_estimate, is_outdated, latest_audit

MOST_DRAWN_LINKS = 50_000_000
FEWEST_DRAWS, MOST_DRAWS = 20, 1000


def other(side: Side) -> Side:
    return "b" if side == "a" else "a"


def facing(pairs: Ints, side: Side) -> Ints:
    """Pairs of rows (a, b), with this file's first."""
    return pairs if side == "a" else pairs[:, ::-1]


class Results:
    """Answers are worked out when first asked for, and kept. So the linkage must not change: give it a snapshot.

    Whatever needs the links raises InputError unless the linkage's results are current.
    """

    def __init__(self, linkage: Linkage) -> None:
        self.linkage = linkage

    @cached_property
    def finished_run(self) -> FinishedRun:
        return self.linkage.finished_run

    def under(self, design: Design | None) -> "Results":
        """The same results, as if this design had been declared."""
        finished, results = self.finished_run, Results(self.linkage)
        results.finished_run = replace(finished, settings=finished.settings.replace(design=design))
        return results

    def records(self, side: Side) -> Records:
        self.linkage.require(Stage.PREPARE)
        records = self.linkage.records(side)
        assert records is not None
        return records

    def name(self, side: Side) -> str:
        """The file's name; with its letter if the two are named alike."""
        name = self.records(side).table.name
        return f"{name} ({side.upper()})" if name == self.records(other(side)).table.name else name

    @property
    def smaller(self) -> Side:
        return "a" if len(self.records("a")) < len(self.records("b")) else "b"

    @property
    def journal(self) -> Journal:
        self.linkage.require(Stage.PREPARE)
        assert self.linkage.journal is not None
        return self.linkage.journal

    @cached_property
    def audit(self) -> AuditEstimate | None:
        return audit_estimate(self.linkage)

    @cached_property
    def audit_caveat(self) -> str:
        """Why the audit's figures may not describe the accepted links, if there is a reason."""
        sample = latest_audit(self.linkage)
        if sample and is_outdated(self.finished_run, sample):
            return "of earlier links"
        return "unfinished" if self.audit and not self.audit.complete else ""

    @cached_property
    def likely_pairs(self) -> tuple[Ints, Ints, Floats]:
        """Every pair that may be a link, candidate or not, with its probability."""
        finished, pinned = self.finished_run, self.finished_run.constraints.accepted
        a, b = finished.fit.a[: finished.blocks.candidates], finished.fit.b[: finished.blocks.candidates]
        undecided = finished.constraints.open(a, b)
        probability = np.concatenate([finished.probability[undecided], np.ones(len(pinned))])
        return np.concatenate([a[undecided], pinned[:, 0]]), np.concatenate([b[undecided], pinned[:, 1]]), probability

    @cached_property
    def accepted(self) -> Links:
        """The links that are exported: none of them awaits review."""
        return self.finished_run.links.final()

    @cached_property
    def accepted_pairs(self) -> Ints:
        return np.column_stack([self.accepted.a, self.accepted.b])

    @cached_property
    def score(self) -> Score | None:
        """The accepted links against the truth file, if there is one."""
        truth = self.linkage.truth
        return None if truth is None else score_links(self.accepted.a, self.accepted.b, truth)

    @property
    def link_count(self) -> LinkCount:
        return self.finished_run.link_count

    def homes(self, side: Side) -> Ints:
        """Each record's household, numbered from 0. Without a key, everybody lives alone."""
        if encoded := self.linkage.encoded:
            return np.asarray(encoded.stored.homes[side == "b"])
        return household_numbers(self.records(side).compared, self.finished_run.settings, side)

    def holding(self, side: Side, pairs: Ints) -> Flags:
        """Which records of this file are in one of these pairs."""
        rows = pairs[:, SIDES.index(side)]
        flags = np.zeros(len(self.records(side)), bool)
        flags[rows[rows != NO_ROW]] = True
        return flags

    def coded(self, side: Side, *states: State) -> Flags:
        """Which records of this file a reviewer has given one of these codes."""
        return self.holding(side, as_pairs(each for each in self.journal.subjects(*states) if not is_pair(each)))

    def draw(self, count: int, progress: Progress) -> list[Ints]:
        """Plausible sets of links, (n, 2), that honour the decisions. The seed fixes them."""
        run = self.finished_run
        return draw_link_sets(run.fit, run.blocks, run.posterior, run.constraints, count, run.settings.seed, progress)

    @property
    def most_draws(self) -> int:
        """As many as memory holds with ease."""
        return max(FEWEST_DRAWS, min(MOST_DRAWS, MOST_DRAWN_LINKS // max(len(self.finished_run.links), 1)))

    def check_draws(self, count: int) -> None:
        if not 1 <= count <= self.most_draws:
            raise InputError(f"Ask for 1 to {self.most_draws:,} sets of links from files of this size.")
