"""Encodes two tables, field by field, as a Comparison."""

from dataclasses import replace

import numpy as np

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.comparators import comparator_of, levels_of
from linkreview.engine.compare.comparators.quantities import suggested_cuts
from linkreview.engine.compare.comparison import NO_MEMO, Comparison, EncodedField
from linkreview.engine.compare.households import household_numbers
from linkreview.engine.compare.matcher import build_matcher, swap_keys
from linkreview.engine.compare.scale import build_scale, frequency_bands
from linkreview.engine.compare.shifts import learned_shift, sure_pairs
from linkreview.engine.compare.values import Values, read_values
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.table import Table

MOST_FIELDS = 60
# A table of levels of up to this many cells pays for itself in any scan.
_SMALL_MEMO = 4_000_000
_MOST_TRAIT_VALUES = 200


def encode(a: Table, b: Table, settings: Settings, progress: Progress) -> Comparison:
    fields = [field for field in settings.fields or () if field.use != "off"]
    compared = sum(field.use == "compare" for field in fields)
    if not compared:
        raise InputError(f"No column of {a.name} is compared with one of {b.name}. Pair at least one column of each.")
    if compared > MOST_FIELDS:
        raise InputError(
            f"{compared} fields are compared, and the limit is {MOST_FIELDS}. Switch off the least useful."
        )

    values: dict[str, Values] = {}
    for number, field in enumerate(fields):
        progress.report("Tidying the values", number / len(fields) / 2)
        values[field.name] = read_values(field, a, b, settings.a, settings.b)

    idle = {
        field.name: why
        for field in fields
        if field.use == "compare" and (why := _says_nothing(field, values[field.name]))
    }
    if len(idle) < compared:
        fields = [field.replace(use="block") if field.name in idle else field for field in fields]

    others = [values[field.name] for field in fields if field.kind != "number"]
    for number, field in enumerate(fields):
        if field.kind == "number":
            fields[number] = _completed_number(field, values[field.name], others)
            if fields[number].shift and field.shift is None:
                values[field.name] = read_values(fields[number], a, b, settings.a, settings.b)

    encoded = []
    for number, field in enumerate(fields):
        progress.report("Tidying the values", 0.5 + number / len(fields) / 2)
        encoded.append(_encoded(field, values, settings.model.frequency))
    completed = {field.name: field for field in fields if field.name not in idle}
    every_field = tuple(completed.get(field.name, field) for field in settings.fields or ())
    model = settings.model
    if model.context:
        model = model.replace(
            traits_a=_traits(model.traits_a, a, b, {name for field in every_field for name in field.a}),
            traits_b=_traits(model.traits_b, b, a, {name for field in every_field for name in field.b}),
        )
    return Comparison(
        len(a),
        len(b),
        tuple(field for field in encoded if field.settings.use == "compare"),
        tuple(field for field in encoded if field.settings.use == "block"),
        settings.replace(model=model, fields=every_field),
        tuple(f"'{name}' {why}, so it is no evidence." for name, why in idle.items()),
        tuple(a[name].codes for name in model.traits_a or () if model.context),
        tuple(b[name].codes for name in model.traits_b or () if model.context),
        households=(household_numbers(a, settings, "a"), household_numbers(b, settings, "b")),
    )


def _completed_number(field: Field, own: Values, others: list[Values]) -> Field:
    numbers = read_numbers(own.texts)
    field = field.replace(cuts=field.cuts or suggested_cuts(numbers[np.append(own.a[0], own.b[0])]))
    if field.shift is not None:
        return field
    rows_a, rows_b = sure_pairs(others)
    return field.replace(shift=learned_shift(numbers[own.b[0][rows_b]] - numbers[own.a[0][rows_a]]))


def _traits(chosen: tuple[str, ...] | None, own: Table, other: Table, paired: set[str]) -> tuple[str, ...]:
    """Those chosen that the file still has; or else the categories that only this file has."""
    if chosen is not None:
        return tuple(name for name in chosen if name in own.columns)
    most = min(_MOST_TRAIT_VALUES, len(own) / 20)
    alone = (name for name in own.columns if name not in paired and name not in other.columns)
    return tuple(name for name in alone if 1 < len(own[name].values) <= most)


def _says_nothing(field: Field, values: Values) -> str:
    if not (values.a.any() and values.b.any()):
        kind = f"that can be read as a {field.kind} " if field.kind in ("date", "number") else ""
        return f"has no value {kind}in one of the files"
    return "has the same value in every record" if len(values.texts) == 2 else ""


def _encoded(field: Field, values: dict[str, Values], by_frequency: bool) -> EncodedField:
    own = values[field.name]
    size = len(own.texts)
    counts = np.bincount(own.a.ravel(), minlength=size) + np.bincount(own.b.ravel(), minlength=size)
    bands, masses = frequency_bands(counts if by_frequency else np.ones_like(counts))
    levels = levels_of(field)
    scale, outcomes = build_scale(levels, masses)
    matcher = build_matcher(levels, comparator_of(field).describe(own.texts, field), bands, outcomes)
    memo = np.zeros(own.memo_shape, np.uint8) if np.prod(own.memo_shape) <= _SMALL_MEMO else NO_MEMO
    encoded = EncodedField(field, own, scale, matcher, memo)
    if other := values.get(field.swaps_with or ""):
        keys, other_keys = swap_keys(own.texts, own.hashes), swap_keys(other.texts, other.hashes)
        a = np.column_stack([keys[own.a[0]], other_keys[other.a[0]]])
        b = np.column_stack([keys[own.b[0]], other_keys[other.b[0]]])
        encoded = replace(encoded, crossed=(a, b))
    return encoded
