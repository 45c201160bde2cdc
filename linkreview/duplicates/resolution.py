"""Duplicates within one of a linkage's files: finding, confirming and merging them, and the way back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES, Side
from linkreview.duplicates.clusters import Pair, cluster, is_sure, surplus
from linkreview.duplicates.detection import Found, find_duplicates
from linkreview.duplicates.merge import MergeRules, ids_as_read, kept_rows, merge, way_back
from linkreview.engine.records.table import Column, Table
from linkreview.project.documents import Document
from linkreview.project.journal.decisions import WITHIN, State
from linkreview.project.journal.log import DecisionLog
from linkreview.project.linkage import Linkage
from linkreview.project.record_map import RecordMaps


@dataclass(frozen=True)
class Choices:
    """`kept` holds the keys of the records that the analyst chose to stand for their clusters."""

    rules: MergeRules = field(default_factory=MergeRules)
    kept: tuple[str, ...] = ()

    def rekeyed(self, maps: RecordMaps, side: Side) -> "Choices":
        return replace(self, kept=tuple(maps[SIDES.index(side)].keys(np.array(self.kept, object))))


@dataclass(frozen=True, eq=False)
class Proposal:
    """What merging would give. `kept` is, for each record, the row that stands for it."""

    kept: Ints
    table: Table

    @property
    def removed(self) -> int:
        return surplus(self.kept)


def search(linkage: Linkage, side: Side) -> Callable[[Progress], Found]:
    """Work for any thread. It looks at the file as read, whatever has been merged."""
    source, settings = linkage.source(side), linkage.chosen
    if source is None:
        raise InputError("Open the file before looking for its duplicates.")
    return lambda progress: find_duplicates(source.table, settings, side, progress)


class Duplicates:
    """The duplicates found in one file, with the analyst's answers and choices, which are saved as they are made."""

    def __init__(self, linkage: Linkage, side: Side, found: Found) -> None:
        self.linkage, self.side, self.found = linkage, side, found
        self.choices = _CHOICES[side].read(linkage) or Choices()
        self.kind = WITHIN[side == "b"]
        # The project's own journal knows only the records that are left after merging, and only once both files are.
        self._log = DecisionLog((found.records, found.records), only=self.kind)

    @property
    def log(self) -> DecisionLog:
        self._log.apply(*self.linkage.log_for(self.side, self.found.records, len(self._log.actions)))
        return self._log

    @property
    def answers(self) -> dict[Pair, State]:
        """A verdict holds only while both records keep the values that the reviewer saw."""
        return {pair: status.state for pair, status in self.log.said[self.kind].items() if status.state != "reopen"}

    def places(self, sure: bool) -> Ints:
        """Of the found pairs, those that merge unless a reviewer objects, least sure first; or the others."""
        merging = is_sure(self.found, self.linkage.chosen.review.high)
        return np.flatnonzero(merging)[::-1] if sure else np.flatnonzero(~merging)

    def unanswered(self) -> int:
        doubtful = self.found.pairs[self.places(sure=False)].tolist()
        answers = self.answers
        return sum(answers.get((a, b)) not in ("accept", "reject") for a, b in doubtful)

    def set_rules(self, rules: MergeRules) -> None:
        self._choose(replace(self.choices, rules=rules))

    def keep(self, row: int, proposal: Proposal) -> None:
        """Make this record the one that stands for its cluster."""
        keys = self.found.records.keys
        rivals = set(keys(np.flatnonzero(proposal.kept == proposal.kept[row])))
        others = (key for key in self.choices.kept if key not in rivals)
        self._choose(replace(self.choices, kept=(*others, *keys([row]))))

    def propose(self) -> Callable[[Progress], Proposal]:
        """Work for any thread. A record that a reviewer has linked is kept, so that the link is too."""
        found, choices, answers = self.found, self.choices, self.answers
        threshold, linked = self.linkage.chosen.review.high, self._linked_keys()

        def work(progress: Progress) -> Proposal:
            progress.report("Grouping the duplicates")
            preferred = (found.records.rows_of_keys(keys) for keys in (choices.kept, linked))
            kept = kept_rows(found, cluster(found, threshold, answers), choices.rules, *preferred)
            return Proposal(kept, merge(found, kept, choices.rules))

        return work

    def adopt(self, proposal: Proposal) -> None:
        """From now on, link the merged table."""
        records, source = self.found.records, self.linkage.source(self.side)
        if source is None or source.table is not records.source:
            raise InputError("The file has changed since its duplicates were found. Find them again.")
        kept = np.arange(len(records.source), dtype=np.int32)
        kept[records.source_rows] = records.source_rows[proposal.kept]
        # The two documents count only while the file is merged, so a crash between these steps leaves it unmerged.
        self.linkage.set_merged(self.side, None)
        _KEPT[self.side].write(self.linkage, _Kept(kept, records.id_columns))
        _COUNT[self.side].write(self.linkage, proposal.removed)
        self.linkage.set_merged(self.side, proposal.table if proposal.removed else None)

    def _choose(self, choices: Choices) -> None:
        _CHOICES[self.side].write(self.linkage, choices)
        self.choices = choices

    def _linked_keys(self) -> list[str]:
        records = self.linkage.records(self.side)
        rows = self.linkage.constraints.accepted[:, int(self.side == "b")]
        return records.keys(rows).tolist() if records else []


@dataclass(frozen=True, eq=False)
class _Kept:
    """For each row of the file as read, the row that stands for it."""

    rows: Ints
    id_columns: tuple[str, ...]


_CHOICES = {
    side: Document(f"duplicates/{side}/choices", Choices, partial(Choices.rekeyed, side=side)) for side in SIDES
}
_KEPT: dict[Side, Document[_Kept]] = {side: Document(f"duplicates/{side}/kept", _Kept) for side in SIDES}
_COUNT: dict[Side, Document[int]] = {side: Document(f"duplicates/{side}/count", int) for side in SIDES}


def merged_count(linkage: Linkage, side: Side) -> int:
    return (linkage.is_merged(side) and _COUNT[side].read(linkage)) or 0


def merged_note(linkage: Linkage, side: Side) -> str:
    """For showing beside the file; "" if nothing is merged."""
    count = merged_count(linkage, side)
    return f"{count:,} duplicate{'s' * (count > 1)} merged" if count else ""


def source_ids(linkage: Linkage, side: Side) -> dict[str, Column]:
    """The id of every record of the file as read, beside the id under which it is linked."""
    source, kept = linkage.source(side), _KEPT[side].read(linkage)
    if source is None or kept is None or not linkage.is_merged(side):
        raise InputError("No duplicates of this file are merged.")
    records = linkage.records(side)
    columns = kept.id_columns if records is None else records.id_columns
    return way_back(ids_as_read(source.table, columns), kept.rows)
