"""How the desk is told about the compared fields, and about the weight of a pair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.core.settings.design import SIDES
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encoded_field import EncodedField
from linkreview.engine.compare.levels import Agreement
from linkreview.project.weigher import Weigher

Columns = tuple[str, ...]
FIELDS_TOGETHER = "Allowing for fields that go together, and for relatives"
HOUSEHOLDS_SHARE = "The two households: what they share, and their other members"
_CLOSE_CUTS = 3


@dataclass(frozen=True)
class FieldGuide:
    """One compared field: its columns in file A and in file B, and the words for its levels.

    `alternatives` are each file's further groups of columns, and `sources` the columns that any of them derive from.
    """

    name: str
    columns: tuple[Columns, Columns]
    level_names: tuple[str, ...]
    agreement: tuple[Agreement, ...]
    kind: str = ""
    alternatives: tuple[tuple[Columns, ...], tuple[Columns, ...]] = ((), ())
    sources: tuple[Columns, Columns] = ((), ())

    def read(self, side: int) -> Columns:
        """Every column that it compares in one file."""
        return tuple(name for group in (self.columns[side], *self.alternatives[side]) for name in group)

    def restated(self, side: int) -> Columns:
        """The alternatives, if they were derived: a reviewer would rather see what was typed."""
        return self.read(side)[len(self.columns[side]) :] if self.sources[side] else ()


def guides_to(comparison: Comparison) -> tuple[FieldGuide, ...]:
    def guide(field: EncodedField) -> FieldGuide:
        own = field.settings
        a, b = (tuple(sorted(comparison.settings.source_columns(own, side) - set(own.columns(side)))) for side in SIDES)
        others = own.groups("a")[1:], own.groups("b")[1:]
        return FieldGuide(field.name, (own.a, own.b), field.level_names, _as_shown(field), field.kind, others, (a, b))

    return tuple(map(guide, comparison.fields))


def groups_used(weigher: Weigher, fields: Sequence[FieldGuide], a: Ints, b: Ints) -> Ints:
    """(pairs, fields, 2): which of each file's columns counted. 0 is the main ones, and 1 the first alternative."""
    if not any(any(field.alternatives) for field in fields):
        return np.zeros((len(a), len(fields), 2), np.uint8)
    comparison, a, b = weigher.comparing(a, b)
    encoded = {field.name: field for field in comparison.fields}
    return np.array([encoded[field.name].groups_used(a, b) for field in fields], np.uint8).transpose(2, 0, 1)


def _as_shown(field: EncodedField) -> tuple[Agreement, ...]:
    """The model grades numbers that are far apart too, but a reviewer would not call them close."""
    if field.kind != "number":
        return field.agreement
    levels = list(zip(field.scale.ids, field.agreement, strict=True))
    distant = list(dict.fromkeys(name for name, agreement in levels if agreement == Agreement.CLOSE))[_CLOSE_CUTS:]
    return tuple(Agreement.DIFFERENT if name in distant else agreement for name, agreement in levels)


def fitted_guides(weigher: Weigher) -> tuple[FieldGuide, ...]:
    """With the fit's own levels, which are not today's in a project that an earlier version saved."""
    model, guides = weigher.fit.model, {guide.name: guide for guide in guides_to(weigher.stored)}
    return tuple(
        guides[name]
        if guides[name].level_names == levels
        else replace(guides[name], level_names=levels, agreement=weigher.agreement(field))
        for field, (name, levels) in enumerate(zip(model.names, model.level_names, strict=True))
    )


class Evidence(NamedTuple):
    """`levels` and `field_weights` are (pairs, fields). `context` weighs how rarely records like these lack a partner.

    What the rest of a pair's weight is depends on the fit: see `Review.remainder`.
    """

    levels: Levels
    field_weights: Floats
    context: Floats
    weights: Floats
