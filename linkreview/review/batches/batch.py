"""What a batch file holds: one reviewer's cases, their records, and the evidence worked out beforehand."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Texts
from linkreview.core.settings.review import ReviewSettings
from linkreview.engine.model.households.terms import HouseholdTerms
from linkreview.engine.records.fingerprints import Hashes
from linkreview.engine.records.table import Table
from linkreview.project.aliases import Alias, aliases_after
from linkreview.project.documents import Document
from linkreview.project.record_map import RecordMaps
from linkreview.project.state import SIDES
from linkreview.review.audit.audit_sample import AuditSample
from linkreview.review.evidence import FIELDS_TOGETHER, Evidence, FieldGuide
from linkreview.review.lists import ListName

BATCH_SUFFIX = ".linkbatch"


def _no_subjects() -> Ints:
    return np.empty((0, 2), np.int32)


@dataclass(frozen=True, eq=False)
class BatchRecords:
    """Some records of one file, under the keys and fingerprints that they have in the project.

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


class Marks(NamedTuple):
    """What some records of one file go by in decisions."""

    keys: Texts
    fingerprints: Hashes


@dataclass(frozen=True, eq=False)
class Handout:
    """The project's note of a batch. `keys_a` are the records of file A whose pairs are away while it is `out`.

    `sent` are the batch's records of each file. `aliases` say what they are called now, as `now` did in format 1.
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
            (side, (key, int(seen))): Alias(side, (key, int(seen)), (key_now, int(seen_now)))
            for side, sent, now in zip(SIDES, self.sent, self.now or self.sent, strict=False)
            for key, seen, key_now, seen_now in zip(*sent, *now, strict=True)
        }
        return tuple((aliases | {(alias.side, alias.logged): alias for alias in self.aliases}).values())

    def rekeyed(self, maps: RecordMaps) -> "Handout":
        aliases = aliases_after(maps, (), self.all_aliases())
        return replace(
            self,
            keys_a=maps[0].keys(self.keys_a),
            records=tuple(own.keys(keys) for own, keys in zip(maps, self.records, strict=False)),
            now=(),
            aliases=aliases,
        )


HANDOUTS: Document[tuple[Handout, ...]] = Document(
    "batches",
    tuple[Handout, ...],
    lambda handouts, maps: tuple(each.rekeyed(maps) for each in handouts),
    has_marks=True,
)
