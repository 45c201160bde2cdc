"""A second delivery of either file: what it changes, worked out in full before anything is changed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from linkreview.core.arrays import Flags
from linkreview.core.constraints import pair_keys
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES, Side
from linkreview.core.settings.files import Reading
from linkreview.project.aliases import renamed
from linkreview.project.inputs import NamedFile
from linkreview.project.jobs import Job, Outcome
from linkreview.project.journal.decisions import NO_ROW, WORDS, Action, is_pair
from linkreview.project.journal.replay import Journal
from linkreview.project.newcomers import no_match_with_newcomers
from linkreview.project.prelinks import Prelinks
from linkreview.project.record_map import RecordMap
from linkreview.project.rekey import record_maps
from linkreview.project.replay_cache import ReplayCache
from linkreview.project.stage_results import Prepared
from linkreview.project.state import Stage, State, new_token, of_side
from linkreview.project.view import LinkageView

_IN_FORCE = [state for state in WORDS if state not in ("reopen", "clear", "prelinked")]


@dataclass(frozen=True, eq=False)
class RecordChanges:
    """Ids. In a file with no id column, a record that has changed beyond recognition is one removed and one added."""

    moves: RecordMap

    @cached_property
    def added(self) -> tuple[str, ...]:
        return tuple(self.moves.new.ids[~np.isin(np.arange(len(self.moves.new)), self.moves.rows)])

    @cached_property
    def removed(self) -> tuple[str, ...]:
        return tuple(self.moves.old.ids[self.moves.rows < 0])

    @cached_property
    def changed(self) -> dict[str, int]:
        """The old row of each."""
        rows = np.flatnonzero(np.logical_or.reduce([*self.moves.differing.values(), np.zeros_like(self.moves.rows)]))
        return dict(zip(self.moves.old.ids[rows], rows.tolist(), strict=True))

    @property
    def newcomers(self) -> Flags:
        """For each new row, whether it is added, or changed in a way that could give it another partner."""
        return ~np.isin(np.arange(len(self.moves.new)), self.moves.rows[self.moves.unchanged])

    def describe(self) -> list[str]:
        counts = f"{len(self.added):,} records added, {len(self.removed):,} removed, {len(self.changed):,} changed"
        lines = [f"{self.moves.new.table.name}: {counts}."]
        columns, usable = self.moves.differing.items(), self.moves.usable
        for matters, words in (True, "Changed or gone"), (False, "Changed, but no decision rests on them"):
            if listed := [f"{name} ({rows.sum():,})" for name, rows in columns if (name in usable) == matters]:
                lines.append(f"  {words}: {', '.join(listed)}.")
        return lines


@dataclass(frozen=True, eq=False)
class Delivery:
    """`changes` holds the files that were replaced. Links are pairs of ids, as an export gives them.

    They were compared only if the project's results were current beforehand.
    """

    changes: dict[Side, RecordChanges]
    decisions_kept: int
    decisions_reopened: int
    decisions_dropped: int
    no_match_reopened: int
    links_gained: tuple[tuple[str, str], ...]
    links_lost: tuple[tuple[str, str], ...]
    warnings: tuple[str, ...]
    actions: tuple[Action, ...]
    outcome: Outcome

    def describe(self) -> list[str]:
        """In sentences, with no record values."""
        lines = [line for one in self.changes.values() for line in one.describe()]
        lines.append(
            f"Decisions: {self.decisions_kept:,} kept, {self.decisions_reopened:,} reopened because a record changed, "
            f"{self.decisions_dropped:,} set aside because a record has gone."
        )
        if self.no_match_reopened:
            lines.append(f"Records with no match that now have a likely partner: {self.no_match_reopened:,} reopened.")
        if self.outcome.began.current_sampled:
            lines.append(f"Links: {len(self.links_gained):,} gained, {len(self.links_lost):,} lost.")
        return lines

    def table(self) -> dict[str, list[str]]:
        """Every changed record and link, with the `values` that changed. Changes that reopen nothing come last."""
        rows: list[tuple[str, ...]] = []
        harmless: list[tuple[str, ...]] = []
        for side, changes in self.changes.items():
            moves, ids = changes.moves, (lambda one: (one, "")) if side == "a" else (lambda one: ("", one))
            rows += [("record added", *ids(one), "") for one in changes.added]
            rows += [("record removed", *ids(one), "") for one in changes.removed]
            for one, row in changes.changed.items():
                values = "; ".join(map(str, moves.changes(row)))
                (harmless if moves.unchanged[row] else rows).append(("record changed", *ids(one), values))
        rows += [("link gained", *link, "") for link in self.links_gained]
        rows += [("link lost", *link, "") for link in self.links_lost]
        rows += harmless
        return {name: [row[place] for row in rows] for place, name in enumerate(("change", "id_a", "id_b", "values"))}


@dataclass(frozen=True, eq=False)
class DeliveryJob:
    """`job` is the snapshot, and says how far to take the new files."""

    job: Job
    paths: dict[Side, Path]
    readings: Mapping[Side, Reading]
    ids: Mapping[Side, tuple[str, ...]]

    def run(self, progress: Progress | None = None) -> Delivery:
        progress = progress or Progress()
        job, replays = self.job, ReplayCache()
        old = job.state.prepared
        if not old:
            raise InputError("There is no first delivery to replace. Choose both files on the Files page first.")
        before = LinkageView(job.state, job.log)
        state = replace(job, state=self._with_new_files(old), stage=min(job.stage, Stage.FIT)).advance(
            progress, replays
        )
        journal = replays.journal(state, job.log, Prelinks.none())
        assert journal
        progress.report("Comparing the deliveries")
        a, b = map(RecordChanges, record_maps(old, state))
        kept, reopened, dropped = _fates(job, old, journal, a, b)
        decisions = no_match_with_newcomers(state, journal, (a.newcomers, b.newcomers), progress)
        no_match = sum(not is_pair(decision.subject) for decision in decisions)
        actions = (journal.draft(decisions, "linkreview", automatic=True),) if decisions else ()
        log = job.log + actions
        state = replace(job, state=state, log=log).advance(progress, replays)
        after = LinkageView(state, log, replays)
        return Delivery(
            {side: changes for side, changes in zip(SIDES, (a, b), strict=True) if side in self.paths},
            kept - no_match,
            reopened,
            dropped,
            no_match,
            *_link_changes(before, after, a, b),
            after.warnings,
            actions,
            job.outcome(state, log, replays, progress),
        )

    def _with_new_files(self, old: Prepared) -> State:
        state = self.job.state
        for side, path in self.paths.items():
            # The id stays, so that a delivery in which it is repeated is refused, not numbered by row.
            file = of_side(state.chosen, side)
            file = file.replace(id=of_side(old.settings, side).id) if file.id is None else file
            file = file.replace(id=self.ids.get(side, file.id), reading=self.readings.get(side, file.reading))
            named = NamedFile(path.absolute(), new_token())
            state = state.replace(chosen=state.chosen.replace(**{side: file}), **{f"file_{side}": named})
        return state


def _fates(job: Job, old: Prepared, now: Journal, a: RecordChanges, b: RecordChanges) -> tuple[int, int, int]:
    """How many of the decisions that were in force are kept, reopened and set aside."""
    kept = reopened = dropped = 0
    for row_a, row_b in Journal(old.a, old.b, renamed(job.log, job.state.aliases or ())).subjects(*_IN_FORCE):
        new_a = NO_ROW if row_a == NO_ROW else int(a.moves.rows[row_a])
        new_b = NO_ROW if row_b == NO_ROW else int(b.moves.rows[row_b])
        if (new_a < 0) != (row_a < 0) or (new_b < 0) != (row_b < 0):
            dropped += 1
        elif now.state((new_a, new_b)) == "reopen":
            reopened += 1
        else:
            kept += 1
    return kept, reopened, dropped


def _link_changes(
    before: LinkageView, after: LinkageView, a: RecordChanges, b: RecordChanges
) -> tuple[tuple[tuple[str, str], ...], tuple[tuple[str, str], ...]]:
    if not (before.is_current(Stage.SAMPLE) and after.is_current(Stage.SAMPLE)):
        return (), ()
    then, now = before.links().final(), after.links().final()
    # A link of a record that has gone gets a negative key, which no present link has.
    earlier, present = pair_keys(a.moves.rows[then.a], b.moves.rows[then.b]), pair_keys(now.a, now.b)
    new, gone = ~np.isin(present, earlier), ~np.isin(earlier, present)
    gained = tuple(zip(a.moves.new.ids[now.a[new]], b.moves.new.ids[now.b[new]], strict=True))
    lost = tuple(zip(a.moves.old.ids[then.a[gone]], b.moves.old.ids[then.b[gone]], strict=True))
    return gained, lost
