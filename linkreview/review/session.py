"""What a desk works on. A project and a batch file each provide it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.levels import Agreement
from linkreview.project.journal.decisions import Action, Subject
from linkreview.project.journal.replay import Journal
from linkreview.review.candidates import Candidates


@dataclass(frozen=True)
class FieldGuide:
    """One compared field: its columns in file A and in file B, and the words for its levels."""

    name: str
    columns: tuple[tuple[str, ...], tuple[str, ...]]
    level_names: tuple[str, ...]
    agreement: tuple[Agreement, ...]


def guides_to(comparison: Comparison) -> tuple[FieldGuide, ...]:
    return tuple(
        FieldGuide(field.name, (field.columns_a, field.columns_b), field.level_names, field.agreement)
        for field in comparison.fields
    )


class Evidence(NamedTuple):
    """`levels` and `field_weights` are (pairs, fields). `context` weighs how rarely records like these lack a partner.

    The rest of a pair's weight is how its fields go together.
    """

    levels: Levels
    field_weights: Floats
    context: Floats
    weights: Floats

    def take(self, pairs: Ints) -> "Evidence":
        return Evidence._make(np.take(part, pairs, axis=0) for part in self)


class Review(Protocol):
    """`probability` is live, and has one entry for each candidate. `homes` numbers each record's household."""

    journal: Journal
    candidates: Candidates
    fields: tuple[FieldGuide, ...]
    homes: tuple[Ints, Ints]

    @property
    def probability(self) -> Floats: ...

    def levels(self, a: Ints, b: Ints) -> Levels: ...

    def weights(self, a: Ints, b: Ints) -> Floats: ...

    def evidence(self, a: Ints, b: Ints) -> Evidence: ...

    def awaiting(self) -> Ints:
        """Every pair that awaits review here, (n, 2)."""

    def awaits(self, pairs: Ints) -> Flags:
        """The same rule, for a few pairs."""

    def doubted_with(self, rows_a: Ints, rows_b: Ints) -> Ints:
        """The doubted links made beforehand that involve any of these records, (n, 2)."""

    def why_queued(self, subject: Subject) -> str:
        """Why a pair awaits review if the band does not explain it, as a sentence; else ""."""

    def record(self, actions: Sequence[Action]) -> Ints:
        """Save the actions, apply them, and return the candidates whose probability was worked out again."""
