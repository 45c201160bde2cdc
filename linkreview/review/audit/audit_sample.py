"""An audit's sample: drawn from frozen links, and scored against the auditors' answers."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags
from linkreview.project.documents import Document
from linkreview.project.journal.decisions import CLOSING_CODES, DEFINITE, NO_ROW, Subject, now, record_subject
from linkreview.project.journal.record_keys import known_rows
from linkreview.project.journal.replay import Journal
from linkreview.project.journal.reviewers import is_team, same_person
from linkreview.project.journal.subject_status import Entry
from linkreview.project.links import FinishedRun
from linkreview.project.record_map import RecordMaps
from linkreview.review.audit.accuracy import Tally, allocate

# In the order of the links' statuses.
STRATA = ("Automatic links", "Links accepted by reviewers", "Links made beforehand")
UNLINKED = "Unlinked records"


class Item(NamedTuple):
    """A sampled record and its frozen partner, by key. `deciders` had a hand in that outcome."""

    key: str
    partner: str | None
    stratum: int
    deciders: tuple[str, ...]


@dataclass(frozen=True)
class AuditSample:
    """Records of file `side` (0 or 1) in random order, so that any first part is a random sample too.

    The last stratum is the unlinked records. `links_mark` tells whether the links have changed since.
    """

    number: int
    time: str
    side: int
    names: tuple[str, ...]
    sizes: tuple[int, ...]
    items: tuple[Item, ...]
    links_mark: str

    def rekeyed(self, maps: RecordMaps) -> "AuditSample":
        keys = maps[self.side].keys(np.array([item.key for item in self.items], object))
        partners = maps[1 - self.side].keys(np.array([item.partner or "" for item in self.items], object))
        items = (
            item._replace(key=key, partner=None if item.partner is None else partner)
            for item, key, partner in zip(self.items, keys, partners, strict=True)
        )
        return replace(self, items=tuple(items))


AUDITS = Document("audit/", AuditSample, AuditSample.rekeyed)


def links_mark(finished: FinishedRun) -> str:
    """The same for the same links between the same values, in whatever order the files are."""
    links = finished.links.final()
    prints_a, prints_b = finished.records_a.fingerprints[links.a], finished.records_b.fingerprints[links.b]
    return f"{int(((prints_a | np.uint64(1)) * (prints_b ^ (prints_b >> np.uint64(29)))).sum()):x}"


def draw_sample(
    finished: FinishedRun, journal: Journal, wanted_links: int, wanted_unlinked: int, number: int
) -> AuditSample:
    """From the links that an export would write. The records come from the smaller file."""
    frozen = finished.links.final()
    links = np.column_stack([frozen.a, frozen.b])
    side = journal.smaller
    own, other = journal.records[side], journal.records[1 - side]
    partner, stratum_of = np.full(len(own), NO_ROW), np.full(len(own), len(STRATA))
    partner[links[:, side]], stratum_of[links[:, side]] = links[:, 1 - side], frozen.status
    sizes = np.bincount(stratum_of, minlength=len(STRATA) + 1).tolist()
    counts = [*allocate(sizes[:-1], wanted_links), min(wanted_unlinked, sizes[-1])]
    rng = np.random.default_rng([finished.settings.seed, number])
    drawn = [rng.choice(np.flatnonzero(stratum_of == i), count, replace=False) for i, count in enumerate(counts)]
    rows = rng.permutation(np.concatenate(drawn)).astype(np.int32)
    deciders: dict[int, set[str]] = {}
    for subject in journal.subjects(*DEFINITE):
        deciders.setdefault(subject[side], set()).update(entry.action.reviewer for entry in journal.history(subject))
    partner_keys = iter(other.keys(partner[rows][partner[rows] != NO_ROW]).tolist())
    items = tuple(
        Item(
            key,
            None if partner[row] == NO_ROW else next(partner_keys),
            int(stratum_of[row]),
            tuple(sorted(deciders.get(row, ()))),
        )
        for row, key in zip(rows.tolist(), own.keys(rows).tolist(), strict=True)
    )
    return AuditSample(number, now(), side, (*STRATA, UNLINKED), tuple(sizes), items, links_mark(finished))


class PlacedSample:
    """A sample in the rows of today's files. `rows` and `partners` have NO_ROW for a record that has gone."""

    def __init__(self, sample: AuditSample, journal: Journal) -> None:
        self.sample, self._journal = sample, journal
        own, other = journal.records[sample.side], journal.records[1 - sample.side]
        self.rows = known_rows(own, [item.key for item in sample.items])
        self.partners = known_rows(other, [item.partner or "" for item in sample.items])

    def had_a_hand(self, reviewer: str) -> Flags:
        """For each item, whether this reviewer decided something about its record."""
        return np.array(
            [any(same_person(name, reviewer) for name in item.deciders) for item in self.sample.items], bool
        )

    def barred(self, reviewer: str) -> Flags:
        """In a team, nobody checks their own work."""
        return self.had_a_hand(reviewer) & is_team(self._journal)

    def still_to_check(self) -> Flags:
        return np.array([outcome is None for outcome in self.outcomes()], bool)

    def answer(self, row: int) -> tuple[Subject, Entry] | None:
        """The latest answer for this record."""
        journal, record = self._journal, record_subject(self.sample.side, row)
        given = [
            (each, entry) for each in journal.involving([record]) for entry in journal.history(each, self.sample.number)
        ]
        return max(given, key=lambda each: journal.step_of(each[1].action), default=None)

    def outcomes(self) -> list[str | None]:
        """For each item the field of `Tally` that it counts in, or None while it has no answer."""
        side = self.sample.side
        outcomes: list[str | None] = []
        for item, row, partner in zip(self.sample.items, self.rows.tolist(), self.partners.tolist(), strict=True):
            if not (answer := self.answer(row)):
                outcomes.append("unsure" if row == NO_ROW else None)
                continue
            subject, entry = answer
            if entry.decision.verdict == "accept":
                outcomes.append("right" if self._is_partner(subject[1 - side], partner) else "other_partner")
            elif entry.decision.verdict in CLOSING_CODES:
                outcomes.append("right" if item.partner is None else "no_partner")
            else:
                outcomes.append("unsure")
        return outcomes

    def _is_partner(self, found: int, partner: int) -> bool:
        """A blind auditor cannot know which of a person's two returns was linked, so either is right."""
        return found == partner or self._journal.state_within(1 - self.sample.side, found, partner) == "accept"

    def tallies(self) -> list[Tally]:
        counts: list[Counter[str]] = [Counter() for _ in self.sample.names]
        for item, outcome in zip(self.sample.items, self.outcomes(), strict=True):
            counts[item.stratum].update(["sampled", outcome] if outcome else ["sampled"])
        return [
            Tally(name, name != UNLINKED, size, count.pop("sampled", 0), **count)
            for name, size, count in zip(self.sample.names, self.sample.sizes, counts, strict=True)
        ]

    def disagreements(self) -> list[Subject]:
        """The frozen links that an auditor did not find, and the links that they found instead."""
        side = self.sample.side
        found = []
        for row, partner, outcome in zip(self.rows.tolist(), self.partners.tolist(), self.outcomes(), strict=True):
            if outcome in ("other_partner", "no_partner") and partner != NO_ROW:
                found.append(record_subject(side, row, partner))
            if outcome == "other_partner" and (answer := self.answer(row)):
                found.append(answer[0])
        return found
