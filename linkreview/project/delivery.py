"""A second delivery of either file: what it changes, worked out in full before anything is changed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.constraints import pair_keys
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.core.settings.files import Reading
from linkreview.engine.records.prepare import Records
from linkreview.project.aliases import renamed
from linkreview.project.inputs import NamedFile
from linkreview.project.jobs import Job, Outcome
from linkreview.project.journal.decisions import NO_ROW, WORDS, Action, is_pair
from linkreview.project.journal.replay import Journal
from linkreview.project.newcomers import no_match_with_newcomers
from linkreview.project.prelinks import Prelinks
from linkreview.project.record_map import RecordMap
from linkreview.project.replay_cache import ReplayCache
from linkreview.project.state import SIDES, Prepared, Stage, State, new_token, of_side
from linkreview.project.view import LinkageView

_IN_FORCE = [state for state in WORDS if state not in ("reopen", "clear", "prelinked")]


@dataclass(frozen=True, eq=False)
class RecordChanges:
    """Ids. In a file with no id column, a record that has changed beyond recognition is one removed and one added."""

    name: str
    added: tuple[str, ...]
    removed: tuple[str, ...]
    changed: tuple[str, ...]
    # For each old row its new row, or -1; and for each new row whether it is added or changed.
    new_rows: Ints
    newcomers: Flags

    @classmethod
    def between(cls, old: Records, new: Records) -> "RecordChanges":
        moves = RecordMap(old, new)
        new_rows, same = moves.rows, moves.unchanged
        found = new_rows >= 0
        added, newcomers = np.ones(len(new), bool), np.ones(len(new), bool)
        added[new_rows[found]] = False
        newcomers[new_rows[same]] = False
        ids = new.ids[added], old.ids[~found], old.ids[found & ~same]
        return cls(new.table.name, tuple(ids[0]), tuple(ids[1]), tuple(ids[2]), new_rows, newcomers)


@dataclass(frozen=True, eq=False)
class Delivery:
    """`changes` holds the files that were replaced. Links are pairs of ids, unreviewed ones included.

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
        lines = [
            f"{one.name}: {len(one.added):,} records added, {len(one.removed):,} removed, {len(one.changed):,} changed."
            for one in self.changes.values()
        ]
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
        """Every changed record and link, as the columns change, id_a and id_b."""
        rows = [
            (f"record {word}", *((one, "") if side == "a" else ("", one)))
            for side, changes in self.changes.items()
            for word in ("added", "removed", "changed")
            for one in getattr(changes, word)
        ]
        rows += [("link gained", *link) for link in self.links_gained]
        rows += [("link lost", *link) for link in self.links_lost]
        return {name: [row[place] for row in rows] for place, name in enumerate(("change", "id_a", "id_b"))}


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
        new = state.current_prepared
        journal = replays.journal(state, job.log, Prelinks.none())
        assert new and journal
        progress.report("Comparing the deliveries")
        a, b = RecordChanges.between(old.a, new.a), RecordChanges.between(old.b, new.b)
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
        new_a = NO_ROW if row_a == NO_ROW else int(a.new_rows[row_a])
        new_b = NO_ROW if row_b == NO_ROW else int(b.new_rows[row_b])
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
    then, now = before.finished_run, after.finished_run
    # A link of a record that has gone gets a negative key, which no present link has.
    earlier = pair_keys(a.new_rows[then.links.a], b.new_rows[then.links.b])
    present = pair_keys(now.links.a, now.links.b)
    gained, lost = (
        tuple(zip(one.records_a.ids[one.links.a[only]], one.records_b.ids[one.links.b[only]], strict=True))
        for one, only in ((now, ~np.isin(present, earlier)), (then, ~np.isin(earlier, present)))
    )
    return gained, lost
