"""Encodes two tables, field by field, as a Comparison."""

from collections.abc import Callable
from functools import partial

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress, Result
from linkreview.core.settings import Settings
from linkreview.core.settings.design import Side
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.comparators import levels_of
from linkreview.engine.compare.comparators.quantities import numbers_of, quantiles, suggested_cuts
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.crossings import Sides
from linkreview.engine.compare.describe import encode_field, with_crossings
from linkreview.engine.compare.encoded_field import EncodedField
from linkreview.engine.compare.households import household_numbers
from linkreview.engine.compare.spans import Spans
from linkreview.engine.compare.sure_pairs import SurePairs, learned_shift
from linkreview.engine.compare.values import Values, read_values
from linkreview.engine.records.table import Table

MOST_FIELDS = 60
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

    counts: dict[Values, Ints] = {}

    def read(field: Field) -> Values:
        own = read_values(field, a, b, settings.a, settings.b, progress=progress)
        counts[own] = own.counts()
        return own

    values = dict(zip((field.name for field in fields), _side_by_side(read, fields, 0, progress), strict=True))
    tables: dict[Side, Table] = {"a": a, "b": b}
    homes_a, homes_b = progress.map(lambda side: household_numbers(tables[side], settings, side, progress), tables)

    idle = {
        field.name: why
        for field in fields
        if field.use == "compare" and (why := _says_nothing(field, values[field.name]))
    }
    if len(idle) < compared:
        fields = [field.replace(use="block") if field.name in idle else field for field in fields]

    sure, telling = SurePairs(counts, progress), [values[field.name] for field in fields if field.kind != "number"]
    for number, field in enumerate(fields):
        if field.kind in ("number", "date"):
            own = values[field.name]
            fields[number] = _completed_quantity(field, own, counts[own], partial(sure.values_of, own, telling))
            if fields[number].shift and field.shift is None:
                values[field.name] = read(fields[number])

    sure_values = {
        field.name: sure.values_of(values[field.name], list(values.values()))
        for field in fields
        if _learns_variants(field)
    }

    def describe(field: Field) -> EncodedField:
        own = values[field.name]
        return encode_field(
            field, own, counts[own], sure_values.pop(field.name, None), settings.model.frequency, progress
        )

    encoded = with_crossings(_side_by_side(describe, fields, 0.5, progress))
    warnings = [f"'{name}' {why}, so it is no evidence." for name, why in idle.items()]
    warnings += [
        text
        for own in encoded
        if own.name not in idle
        for text in _reading_warnings(own, counts[own.values], (a.name, b.name))
    ]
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
        tuple(field.keys_only() for field in encoded if field.settings.use == "block"),
        settings.replace(model=model, fields=every_field),
        tuple(warnings),
        tuple(a[name].codes for name in model.traits_a or () if model.context),
        tuple(b[name].codes for name in model.traits_b or () if model.context),
        households=(homes_a, homes_b),
    )


def _side_by_side(
    work: Callable[[Field], Result], fields: list[Field], done: float, progress: Progress
) -> list[Result]:
    """Work on each field, which is reported as half of the encoding, from the share that is `done`."""
    results: list[Result] = []
    progress.report("Tidying the values", done)
    for result in progress.map(work, fields):
        results.append(result)
        progress.report("Tidying the values", done + len(results) / len(fields) / 2)
    return results


def _learns_variants(field: Field) -> bool:
    return any(level.id == "variant" for level in levels_of(field))


def _completed_quantity(field: Field, own: Values, counts: Ints, sure_values: Callable[[], Sides]) -> Field:
    """With its cuts and its shift. A date can only shift by whole years, as from another era's calendar."""
    numbers = numbers_of(Spans.of(own.texts))
    if field.kind == "number":
        field = field.replace(cuts=field.cuts or suggested_cuts(numbers, counts.sum(axis=0)))
    if field.shift is not None:
        return field
    in_a, in_b = sure_values()
    shift = learned_shift(numbers[in_b] - numbers[in_a])
    if field.kind == "number":
        return field.replace(shift=shift)
    return field.replace(shift=shift / 10_000) if shift and shift % 10_000 == 0 else field


def _reading_warnings(field: EncodedField, counts: Ints, files: tuple[str, str]) -> list[str]:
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
        (in_a,), (in_b,) = (quantiles(field.matcher.numbers, own, [0.5]) for own in counts)
        if abs(in_a - in_b) > 100:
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
    if not (values.a.max(initial=0) and values.b.max(initial=0)):
        kind = f"that can be read as a {field.kind} " if field.kind in ("date", "number") else ""
        return f"has no value {kind}in one of the files"
    return "has the same value in every record" if len(values.texts) == 2 else ""
