"""Encodes two tables, field by field, as a Comparison."""

from dataclasses import replace
from functools import cache

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.comparators import comparator_of, levels_of, with_complete_priors
from linkreview.engine.compare.comparators.quantities import suggested_cuts
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.crossings import Crossing, crossing_keys
from linkreview.engine.compare.encoded_field import NO_MEMO, EncodedField
from linkreview.engine.compare.households import household_numbers
from linkreview.engine.compare.matcher import build_matcher
from linkreview.engine.compare.scale import build_scale, frequency_bands
from linkreview.engine.compare.sure_pairs import SurePairs, learned_shift, learned_variants
from linkreview.engine.compare.values import Values, read_values
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.table import Table

MOST_FIELDS = 60
# A table of levels of up to this many cells pays for itself in any scan.
_SMALL_MEMO = 4_000_000
_MOST_TRAIT_VALUES = 200
_READ_AS = {"date": "a date", "number": "a number", "phone": "a phone number", "given_name": "a name"}
_WHY_UNREAD = {"given_name": " A title or a word such as Baby is no name."}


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

    sure = SurePairs([values[field.name] for field in fields if field.kind != "number"])
    for number, field in enumerate(fields):
        if field.kind in ("number", "date"):
            fields[number] = _completed_quantity(field, values[field.name], sure)
            if fields[number].shift and field.shift is None:
                values[field.name] = read_values(fields[number], a, b, settings.a, settings.b)

    encoded, sure = [], SurePairs([values[field.name] for field in fields])
    for number, field in enumerate(fields):
        progress.report("Tidying the values", 0.5 + number / len(fields) / 2)
        encoded.append(_encoded(field, values[field.name], sure, settings.model.frequency))
    encoded = _with_crossings(encoded)
    warnings = [f"'{name}' {why}, so it is no evidence." for name, why in idle.items()]
    warnings += [text for own in encoded if own.name not in idle for text in _reading_warnings(own, (a.name, b.name))]
    completed = {field.name: field for field in fields if field.name not in idle}
    every_field = tuple(completed.get(field.name, field) for field in settings.fields or ())
    model = settings.model
    if model.context:
        model = model.replace(
            traits_a=_traits(
                model.traits_a, a, b, {name for field in every_field for name in settings.source_columns(field, "a")}
            ),
            traits_b=_traits(
                model.traits_b, b, a, {name for field in every_field for name in settings.source_columns(field, "b")}
            ),
        )
    return Comparison(
        len(a),
        len(b),
        tuple(field for field in encoded if field.settings.use == "compare"),
        tuple(field for field in encoded if field.settings.use == "block"),
        settings.replace(model=model, fields=every_field),
        tuple(warnings),
        tuple(a[name].codes for name in model.traits_a or () if model.context),
        tuple(b[name].codes for name in model.traits_b or () if model.context),
        households=(household_numbers(a, settings, "a"), household_numbers(b, settings, "b")),
    )


def _completed_quantity(field: Field, own: Values, sure: SurePairs) -> Field:
    """With its cuts and its shift. A date can only shift by whole years, as from another era's calendar."""
    numbers = read_numbers(own.texts)
    if field.kind == "number":
        field = field.replace(cuts=field.cuts or suggested_cuts(numbers[np.append(own.a[0], own.b[0])]))
    if field.shift is not None:
        return field
    in_a, in_b = sure.values_of(own)
    shift = learned_shift(numbers[in_b] - numbers[in_a])
    if field.kind == "number":
        return field.replace(shift=shift)
    return field.replace(shift=shift / 10_000) if shift and shift % 10_000 == 0 else field


def _reading_warnings(field: EncodedField, files: tuple[str, str]) -> list[str]:
    values, what = field.values, _READ_AS.get(field.kind)
    warnings = [
        f"In '{field.name}', {count:,} {'value' if count == 1 else 'values'} of {file} could not be read as {what}, "
        f"and {'counts' if count == 1 else 'count'} as missing.{_WHY_UNREAD.get(field.kind, '')}"
        for file, count in zip(files, values.unread, strict=True)
        if what and count
    ]
    if field.kind == "date" and field.settings.shift:
        warnings.append(f"In '{field.name}', the years of {files[1]} are taken to be {field.settings.shift:+g} out.")
    elif field.kind == "date":
        years = [own[~np.isnan(own)] for own in (field.matcher.numbers[codes[0]] for codes in (values.a, values.b))]
        if all(map(len, years)) and abs(np.median(years[0]) - np.median(years[1])) > 100:
            warnings.append(f"In '{field.name}', the files' years lie over a century apart. Check their calendars.")
    return warnings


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


def _encoded(field: Field, own: Values, sure: SurePairs, by_frequency: bool) -> EncodedField:
    size = len(own.texts)
    counts = np.bincount(own.a.ravel(), minlength=size) + np.bincount(own.b.ravel(), minlength=size)
    bands, masses = frequency_bands(counts if by_frequency else np.ones_like(counts))
    levels, features = levels_of(field), comparator_of(field).describe(own.texts, field)
    if "variants" in features.sets:
        features = replace(features, sets={**features.sets, "variants": learned_variants(*sure.values_of(own), counts)})
    scale, outcomes = build_scale(levels, masses)
    memo = np.zeros(own.memo_shape, np.uint8) if np.prod(own.memo_shape) <= _SMALL_MEMO else NO_MEMO
    return EncodedField(with_complete_priors(field), own, scale, build_matcher(levels, features, bands, outcomes), memo)


def _with_crossings(fields: list[EncodedField]) -> list[EncodedField]:
    """The first given name is set against the first middle name, and the first family name against the last."""
    by_name, first = {field.name: field for field in fields}, {field.kind: field for field in reversed(fields)}

    @cache
    def keys(values: Values, word: int | None = None) -> Ints:
        return crossing_keys(values.texts if word is None else [text.split(" ")[word] for text in values.texts])

    def crossing(own: Values, other: Values, other_keys: Ints) -> Crossing:
        return Crossing(keys(own), other_keys, other.a[0], other.b[0])

    for kind, word in (("given_name", 0), ("family_name", -1)):
        if "middle_name" in first and (field := first.get(kind)):  # type: ignore[call-overload]
            middles = first["middle_name"].values
            by_name[field.name] = replace(field, middles=crossing(field.values, middles, keys(middles, word)))
    return [
        replace(field, swaps=crossing(field.values, other.values, keys(other.values)))
        if (other := by_name.get(field.settings.swaps_with or ""))
        else field
        for field in by_name.values()
    ]
