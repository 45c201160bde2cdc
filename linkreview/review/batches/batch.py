"""What a batch file holds: one reviewer's cases, their records, and the evidence worked out beforehand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Texts
from linkreview.core.settings.design import SIDES
from linkreview.core.settings.review import ReviewSettings
from linkreview.engine.model.households.terms import HouseholdTerms
from linkreview.engine.records.fingerprints import Hashes
from linkreview.engine.records.table import Table
from linkreview.project.aliases import Alias, Mark, aliases_after
from linkreview.project.documents import Document
from linkreview.project.journal.decisions import WITHIN
from linkreview.project.record_map import RecordMaps
from linkreview.review.audit.audit_sample import AuditSample
from linkreview.review.evidence import FIELDS_TOGETHER, Evidence, FieldGuide
from linkreview.review.lists import ListName


def _no_subjects() -> Ints:
    return np.empty((0, 2), np.int32)


class Marks(NamedTuple):
    """What some records of one file go by in decisions."""

    keys: Texts
    fingerprints: Hashes

    @classmethod
    def of(cls, marks: Sequence[Mark]) -> "Marks":
        return cls(np.array([key for key, _ in marks], object), np.array([seen for _, seen in marks], np.uint64))

    def each(self) -> Iterator[Mark]:
        return zip(self.keys.tolist(), self.fingerprints.tolist(), strict=True)


@dataclass(frozen=True, eq=False)
class BatchRecords:
    """Some records of one file, with the keys and fingerprints by which the batch's decisions name them.

    `homes` numbers their households, so the household key itself need not travel. `linked` lists the rows whose
    link is to a record that stays behind.
    """

    table: Table
    ids: Texts
    record_keys: Texts
    fingerprints: Hashes
    homes: Ints
    linked: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    def keys(self, rows: Ints) -> Texts:
        return self.record_keys[rows]

    def rows_of_keys(self, keys: Iterable[str]) -> Ints:
        return np.array([self._row_of_key.get(key, -1) for key in keys], np.int32)

    def row_of_fingerprint(self, key: str) -> int:
        return -1  # a batch's keys never change

    @cached_property
    def _row_of_key(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.record_keys)}


@dataclass(frozen=True, eq=False)
class Batch:
    """It holds nobody's earlier decisions, and does not say which pairs someone else is reviewing too.

    The arrays from `pairs` to `queued` have an entry for each candidate. Those not `assigned` are only there to
    be seen. `evidence` and `groups_used` are for the `weighed` pairs. `others_queued` are no candidates.

    `work` is a list's name, or the kind of a pair within one file.
    Unless that is a queue, `cases` are its (n, 2) subjects, and `offered` the pairs of their best candidates, in order.
    An `audit` is the sample's number and records, and says nothing of their links.
    """

    uid: str
    name: str
    reviewer: str
    records: tuple[BatchRecords, BatchRecords]
    fields: tuple[FieldGuide, ...]
    band: ReviewSettings
    pairs: Ints
    log_odds: Floats
    probability: Floats
    assigned: Flags
    queued: Flags
    weighed: Ints
    evidence: Evidence
    groups_used: Ints | None = None
    remainder: str = FIELDS_TOGETHER
    households: HouseholdTerms | None = None
    others_queued: Ints = field(default_factory=_no_subjects)
    work: str = ListName.QUEUE
    cases: Ints = field(default_factory=_no_subjects)
    offered: Ints = field(default_factory=_no_subjects)
    audit: AuditSample | None = None
    area: tuple[str, str] | None = None

    @property
    def own_rows(self) -> Ints:
        """The rows of A whose pairs are this reviewer's to decide."""
        return np.union1d(self.pairs[self.assigned, 0], self.others_queued[:, 0])

    def without_fingerprints(self) -> "Batch":
        """As it leaves the project, with ids for keys.

        A fingerprint is a sum over all of a record's columns, so it would give away those that stay behind. So would
        the key of a record with no id.
        """
        a, b = (replace(x, record_keys=x.ids, fingerprints=np.zeros_like(x.fingerprints)) for x in self.records)
        if audit := self.audit:
            own = self.records[audit.side]
            ids = own.ids[own.rows_of_keys(item.key for item in audit.items)]
            audit = replace(audit, items=tuple(x._replace(key=key) for x, key in zip(audit.items, ids, strict=True)))
        return replace(self, records=(a, b), audit=audit)

    def marks(self) -> tuple[Marks, ...]:
        return tuple(Marks(records.record_keys, records.fingerprints) for records in self.records)


@dataclass(frozen=True, eq=False)
class Handout:
    """The project's note of a batch. `keys_a` are the records of file A whose pairs are away while it is `out`.

    `sent` are the batch's records of each file, and `now` the same as the project knows them, if that differs.
    `aliases` are those of the records whose evidence has changed since, and say how.
    `pairs` counts its cases, of which `left` were undecided when it was last merged. If they are single `records`,
    those are the keys of A's and of B's.
    `passphrase` opens the file whose `salt` this is. Both are empty for a batch that is not encrypted.
    """

    uid: str
    name: str
    reviewer: str
    time: str
    pairs: int
    keys_a: Texts
    out: bool = True
    merged: bool = False
    sent: tuple[Marks, ...] = ()
    now: tuple[Marks, ...] = ()
    passphrase: str = ""
    salt: str = ""
    work: str = ListName.QUEUE
    records: tuple[Texts, ...] = ()
    left: int = 0
    aliases: tuple[Alias, ...] = ()

    def all_aliases(self) -> tuple[Alias, ...]:
        """One for each record that was sent."""
        aliases = {
            (side, logged): Alias(side, logged, mark)
            for side, sent, now in zip(SIDES, self.sent, self.now or self.sent, strict=False)
            for logged, mark in zip(sent.each(), now.each(), strict=True)
        }
        return tuple((aliases | {(alias.side, alias.logged): alias for alias in self.aliases}).values())

    def rekeyed(self, maps: RecordMaps) -> "Handout":
        if self.work in WITHIN:
            return self  # its records are those of the file as read, which the maps, made after merging, do not follow
        aliases = aliases_after(maps, (), self.all_aliases())
        # Every screen reads the handouts, and arrays are far quicker to read than an alias for each record.
        moved = {(alias.side, alias.logged): alias.now for alias in aliases}
        now = tuple(
            Marks.of([moved.get((side, mark), mark) for mark in sent.each()])
            for side, sent in zip(SIDES, self.sent, strict=False)
        )
        return replace(
            self,
            keys_a=maps[0].keys(self.keys_a),
            records=tuple(own.keys(keys) for own, keys in zip(maps, self.records, strict=False)),
            now=now,
            aliases=tuple(alias for alias in aliases if alias.changes),
        )


HANDOUTS: Document[tuple[Handout, ...]] = Document(
    "batches",
    tuple[Handout, ...],
    lambda handouts, maps: tuple(each.rekeyed(maps) for each in handouts),
    has_marks=True,
)
