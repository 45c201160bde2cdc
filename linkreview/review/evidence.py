"""How the desk is told about the compared fields, and about the weight of a pair."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from linkreview.core.arrays import Floats, Levels
from linkreview.engine.compare.comparison import Comparison, EncodedField
from linkreview.engine.compare.levels import Agreement
from linkreview.project.weigher import Weigher

_CLOSE_CUTS = 3


@dataclass(frozen=True)
class FieldGuide:
    """One compared field: its columns in file A and in file B, and the words for its levels."""

    name: str
    columns: tuple[tuple[str, ...], tuple[str, ...]]
    level_names: tuple[str, ...]
    agreement: tuple[Agreement, ...]
    kind: str = ""


def guides_to(comparison: Comparison) -> tuple[FieldGuide, ...]:
    return tuple(
        FieldGuide(field.name, (field.settings.a, field.settings.b), field.level_names, _as_shown(field), field.kind)
        for field in comparison.fields
    )


def _as_shown(field: EncodedField) -> tuple[Agreement, ...]:
    """The model grades numbers that are far apart too, but a reviewer would not call them close."""
    if field.kind != "number":
        return field.agreement
    levels = list(zip(field.scale.ids, field.agreement, strict=True))
    distant = list(dict.fromkeys(name for name, agreement in levels if agreement == Agreement.CLOSE))[_CLOSE_CUTS:]
    return tuple(Agreement.DIFFERENT if name in distant else agreement for name, agreement in levels)


def fitted_guides(weigher: Weigher) -> tuple[FieldGuide, ...]:
    """With the fit's own levels, which are not today's in a project that an earlier version saved."""
    model, guides = weigher.fit.model, {guide.name: guide for guide in guides_to(weigher.comparison)}
    return tuple(
        replace(guides[name], level_names=levels, agreement=weigher.agreement(field))
        for field, (name, levels) in enumerate(zip(model.names, model.level_names, strict=True))
    )


class Evidence(NamedTuple):
    """`levels` and `field_weights` are (pairs, fields). `context` weighs how rarely records like these lack a partner.

    The rest of a pair's weight is how its fields go together.
    """

    levels: Levels
    field_weights: Floats
    context: Floats
    weights: Floats
