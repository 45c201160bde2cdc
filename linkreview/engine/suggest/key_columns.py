"""The columns that name a record, and those that name its household."""

import re
from collections.abc import Iterator
from functools import reduce

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.engine.compare.hashes import Numbering, combined
from linkreview.engine.suggest.headings import Role
from linkreview.engine.suggest.sketch import Sketch, share

_LARGEST_MEAN_HOUSEHOLD = 12
_SERIAL = re.compile(r"(\D*)(\d{1,18})(\D*)").fullmatch
_OWN_ID = re.compile(r"(p|u|uu|rec|record|person|personen|unique|respondent|individual)?id[ab]?").fullmatch
_HEAD = re.compile(r"\b(hoh|head|householder|haushaltsvorstand|chef|jefe)\b").search
_ID_LIKE = re.compile(r"\S*\d\S*").fullmatch


def _is_unique(sketch: Sketch) -> bool:
    column = sketch.table[sketch.columns[0]]
    return len(column.values) == len(column) and not (column.values == "").any()


def is_serial(sketch: Sketch) -> bool:
    """Whether the column numbers the rows, perhaps with a prefix, some gaps, and the rows since reordered."""
    if len(sketch.columns) > 1 or sketch.role in (Role.DATE, Role.YEAR, Role.AGE):
        return False
    if len(sketch.rows) < 5:
        counted = {str(number + 1) for number in range(len(sketch.rows))}
        return sketch.name == next(iter(sketch.table.columns)) and set(sketch.typed) == counted
    parts = [part for part in map(_SERIAL, sketch.glance) if part] if _is_unique(sketch) else []
    if len(parts) < max(len(sketch.glance), 1):
        return False
    numbers = [int(part[2]) for part in parts]
    return max(numbers) - min(numbers) < 2 * len(sketch.table)


def suggest_id(sketches: list[Sketch]) -> tuple[str, ...]:
    """The likeliest unique column; else a household and a number within it; else none, and the rows are numbered."""

    def merit(sketch: Sketch) -> int:
        if sketch.heading.words == ("id",) and _is_nearly_unique(sketch):
            return 5  # even with a few repeats, which the analyst then hears about
        if not _is_unique(sketch):
            return 0
        if sketch.heading.role == Role.RECORD_ID:
            return 3 if sketch.heading.words[0] in ("row", "index", "unnamed") else 4
        if is_serial(sketch) and sketch.role not in (Role.HOUSE, Role.UNIT, Role.POSTCODE, Role.PHONE):
            return 2
        return int(sketch.role == Role.IDENTIFIER and share(sketch.glance, _ID_LIKE) > 0.9)

    best = max(sketches, key=merit, default=None)
    if best and merit(best):
        return best.columns
    parts = _first_of_each(sketches, Role.HOUSEHOLD, Role.PERSON_NUMBER)
    if len(parts) == 2 and all("" not in part.table[part.name].values for part in parts):
        household, person = (part.table[part.name] for part in parts)
        keys = np.sort(household.codes.astype(np.int64) * len(person.values) + person.codes)
        if (keys[1:] != keys[:-1]).all():
            return tuple(part.name for part in parts)
    # Row numbers in the place of ids that are merely faulty would be taken for those ids.
    return next((s.columns for s in sketches if names_a_record(s) and _is_nearly_unique(s)), ())


def names_a_record(sketch: Sketch) -> bool:
    """Whether the heading is that of a person's own id, and not of a family's, say, or an area's."""
    return bool(_OWN_ID("".join(sketch.heading.words)))


def _is_nearly_unique(sketch: Sketch) -> bool:
    rows = len(sketch.table)
    return bool(sketch.counts) and len(sketch.table[sketch.name].values) >= min(0.6 * rows, rows - 1)


def suggest_household(sketches: list[Sketch]) -> tuple[str, ...]:
    """A household number, else an address, with as much geography as makes groups the size of households."""
    numbered = _first_of_each(sketches, Role.HOUSEHOLD)
    address = _first_of_each(sketches, Role.HOUSE, Role.ADDRESS, Role.UNIT)
    varied = [sketch for sketch in sketches if sketch.chance < 0.9]
    area = (_first_of_each(varied, Role.POSTCODE, Role.TOWN))[:1]
    keys = []
    if numbered:
        areas = sorted((s for s in varied if s.role == Role.CODE), key=lambda sketch: sketch.chance)[:2]
        keys += [numbered, area + numbered, areas[:1] + numbered, areas + numbered]
    keys += [[sketch] for sketch in _unnamed_household_numbers(sketches)]
    if any(sketch.role == Role.ADDRESS for sketch in address) or (Role.HOUSE in [s.role for s in address] and area):
        keys.append(address + area)
    keys += [[sketch] for sketch in sketches if _HEAD(" ".join(sketch.heading.words))]
    for key in keys:
        if 1.1 < _mean_group(key) <= _LARGEST_MEAN_HOUSEHOLD:
            return tuple(sketch.name for sketch in key)
    return ()


def _unnamed_household_numbers(sketches: list[Sketch]) -> Iterator[Sketch]:
    """Numbers, under any heading, whose small groups mostly share a family name but are no code for that name."""
    for family in _first_of_each(sketches, Role.FAMILY):
        for sketch in sketches:
            finer = len(sketch.table[sketch.name].values) > 1.1 * len(family.table[family.name].values)
            if sketch.role in (Role.IDENTIFIER, Role.CODE) and sketch.heading.role is None and finer:
                mates = _mean_group([sketch]) - 1
                if mates > 0.5 and _mean_group([sketch, family]) - 1 > 0.4 * mates:
                    yield sketch


def _first_of_each(sketches: list[Sketch], *roles: Role) -> list[Sketch]:
    """The fullest column of each role, so that a former address is not taken for the present one."""
    found = ([sketch for sketch in sketches if sketch.role == role and sketch.counts] for role in roles)
    return [max(some, key=lambda sketch: round(2 * sketch.filled)) for some in found if some]


def _mean_group(key: list[Sketch]) -> float:
    """How many records share a key with a sampled record, on average, with institutions counted as large households."""
    finest = max(key, key=lambda sketch: sketch.information)
    probes = finest.rows[finest.codes > 0]
    if not len(probes):
        return 0.0
    probed = np.zeros(len(finest.column.values), bool)
    probed[finest.column.codes[probes]] = True

    def keys(rows: Ints) -> Ints:
        return reduce(combined, [sketch.column.codes[rows] + np.int64(1) for sketch in key])

    numbering = Numbering()
    groups = numbering.add(keys(probes))
    sizes = np.bincount(numbering.find(keys(finest.column.rows_with(probed))) + 1)[groups + 1]
    return float(np.mean(np.minimum(sizes, 2 * _LARGEST_MEAN_HOUSEHOLD)))
