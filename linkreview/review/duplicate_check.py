"""Pairs within one file for a reviewer to confirm as duplicates, in a project or in a batch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.duplicates.resolution import Duplicates
from linkreview.project.journal.decisions import Action, Decision, Kind, State, Subject, Verdict
from linkreview.project.journal.log import DecisionLog
from linkreview.project.journal.subject_arrays import as_subjects
from linkreview.review.evidence import FieldGuide, guides_to


@dataclass(frozen=True, eq=False)
class DuplicateCheck:
    """`pairs` is (n, 2) rows of the log's records and `levels` (n, fields). `log` gives the log as it is now."""

    kind: Kind
    fields: tuple[FieldGuide, ...]
    pairs: Ints
    levels: Levels
    probability: Floats | None
    log: Callable[[], DecisionLog]
    save: Callable[[Sequence[Action]], object]

    @classmethod
    def of(cls, duplicates: Duplicates, sure: bool) -> Self:
        found, places = duplicates.found, duplicates.places(sure)
        pairs, fields = found.pairs[places], guides_to(found.comparison)
        evidence = found.comparison.levels(*pairs.T), found.probability[places]
        return cls(duplicates.kind, fields, pairs, *evidence, lambda: duplicates.log, duplicates.linkage.record)

    def states(self) -> dict[Subject, State]:
        return {pair: status.state for pair, status in self.log().said[self.kind].items()}

    def open_places(self) -> list[int]:
        """Of the pairs that have no answer, or one that is disputed or has lapsed."""
        states = self.states()
        return [i for i, pair in enumerate(as_subjects(self.pairs)) if states.get(pair) in (None, "disputed", "reopen")]

    @property
    def left(self) -> int:
        return len(self.open_places())

    def answer(self, place: int, verdict: Verdict, reviewer: str) -> None:
        chance = None if self.probability is None else self.probability[place]
        a, b = self.pairs[place].tolist()
        self.save([self.log().draft([Decision(a, b, verdict, chance, kind=self.kind)], reviewer)])
