"""Values that stand for "not known": agreeing on one says nothing about two people."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import median

import numpy as np

from linkreview.core.arrays import Flags
from linkreview.core.resources import word_lines
from linkreview.engine.records.strings import Strings
from linkreview.engine.suggest.headings import NAMES, Role
from linkreview.engine.suggest.sketch import Sketch, fold

_MARKS = re.compile(r"[-?.*_/ ]{1,30}|x{3,30}|z{3,30}|(0+|9+|8+)(?:[-/.](?:00+|99+|88+)){2}", re.I).fullmatch
# How R, SQL and Python write a blank. They are also surnames.
_BLANKS = frozenset({"na", "null", "none", "nan", "nil"})
_FILLER_NUMBER = re.compile(r"-[1-9]|-?9+[6-8]?|-?8+|-?7{2,}|0+|(\d)\1{3,}|0?1234567?8?9?0?").fullmatch
_WHOLE_NUMBER = re.compile(r"-?\d{1,15}").fullmatch
_DEFAULT_DATES = frozenset({"1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01", "1970-01-01"})
_OUGHT_TO_BE_RARE = (Role.IDENTIFIER, Role.PHONE, Role.EMAIL)
_COUNTED_IN_FULL = 500
_NO_MARKS = str.maketrans("", "", " ()+.-")


@cache
def _spellings() -> frozenset[str]:
    words = _BLANKS | {"NaN"} | set(word_lines("not-known.txt"))
    return frozenset(spelling for word in words for spelling in (word, word.upper(), word.title(), word.capitalize()))


@cache
def _packed_spellings() -> Strings:
    return Strings.of(_spellings())


def are_placeholders(values: Sequence[str]) -> Flags:
    """Which values are words for "not known", where there is no column to judge them by."""
    return np.fromiter(map(_spellings().__contains__, values), bool, len(values))


def with_written_blanks(sketch: Sketch) -> Sketch:
    """Blanks the words and marks for "not known", which would hide what a column holds, before its role is known."""
    spellings, found = _packed_spellings(), set[str]()
    for values in (sketch.table[name].values for name in sketch.columns):
        # Ids, dates and other long lists of numbers are passed over by their last character.
        values = values.take(np.flatnonzero(values.ending(bytes(set(spellings.data[spellings.offsets[1:] - 1])))))
        found.update(values[values.places_in(spellings) >= 0])
    found.update(filter(_MARKS, set(sketch.typed)))
    return replace(sketch, missing=tuple(sorted(found))) if found else sketch


def with_placeholders(sketches: list[Sketch], others: Sequence[Sketch] = ()) -> list[Sketch]:
    """Columns of one file, with their roles known. `others` are more of its columns."""
    habits = {value for sketch in sketches if not _could_be_name(sketch) for value in sketch.missing}
    names = [sketch for sketch in (*sketches, *others) if sketch.role in NAMES]
    found = [
        tuple(value for value in _placeholders(sketch, habits) if not _is_one_persons(value, sketch, names))
        for sketch in sketches
    ]
    return [
        s if missing == s.missing else replace(s, missing=missing) for s, missing in zip(sketches, found, strict=True)
    ]


def _is_one_persons(value: str, sketch: Sketch, names: list[Sketch]) -> bool:
    """Whether a date or a number is common only because one record was entered many times."""
    if sketch.role not in (Role.DATE, *_OUGHT_TO_BE_RARE) or value in _DEFAULT_DATES:
        return False
    if _FILLER_NUMBER(value.translate(_NO_MARKS)):
        return False
    rows = np.array(sketch.cells, object) == fold(value)
    holders = [np.bincount(name.codes[rows], minlength=2)[1:].max() for name in names]
    return rows.sum() > 1 and max(holders, default=0) > 0.7 * rows.sum()


def _could_be_name(sketch: Sketch) -> bool:
    return sketch.role in NAMES or (sketch.role == Role.TEXT and sketch.heading.meaningless)


def _placeholders(sketch: Sketch, habits: set[str]) -> tuple[str, ...]:
    """`habits` are the ways in which the file's other columns write a blank."""
    found = set(sketch.missing)
    if sketch.role == Role.DATE:
        return tuple(sorted(found | _filler_dates(sketch)))
    typed = _typed_counts(sketch)
    has_blanks = typed.pop("", 0) > 0
    total = typed.total()
    for value in sketch.missing if _could_be_name(sketch) else ():
        too_common = typed[value] >= max(5, 0.01 * total)
        stands_for_blank = value in habits and not has_blanks and typed[value] >= 3
        if value.lower() in _BLANKS and not (too_common or stands_for_blank):
            found.remove(value)
    rare = sketch.role in _OUGHT_TO_BE_RARE
    suspects = (value for value, count in typed.items() if count > 1) if rare else filter(_could_fill, typed)
    found.update(value for value in suspects if _is_filler(value, typed, total, sketch.role))
    return tuple(sorted(found))


def _could_fill(value: str) -> object:
    return value in ("1800", "1900") or _FILLER_NUMBER(value)


def _typed_counts(sketch: Sketch) -> Counter[str]:
    """Of the whole column if it has few values, so that rare fillers are seen too; else of the sample."""
    column = sketch.table[sketch.columns[0]]
    if len(sketch.columns) > 1 or len(column.values) > _COUNTED_IN_FULL:
        return Counter(sketch.typed)
    return Counter(dict(zip(column.values.tolist(), column.counts().tolist(), strict=True)))


def _is_filler(value: str, typed: Counter[str], total: int, role: Role) -> bool:
    if typed[value] > 0.95 * total:
        return False  # the column is constant, and the rest are its typos
    if role in _OUGHT_TO_BE_RARE:
        if typed[value] >= max(8, 0.02 * total) and len(typed) > 0.3 * total:
            return True
        return typed[value] > 1 and bool(_FILLER_NUMBER(value.translate(_NO_MARKS)))
    if role in NAMES or role == Role.LONG_TEXT:
        return len(value) > 1 and bool(_FILLER_NUMBER(value))
    if role == Role.YEAR and value in ("1800", "1900"):
        return _stands_out(value, typed)
    return len(value) < 16 and bool(_FILLER_NUMBER(value)) and _stands_out(value, typed, role)


def _stands_out(value: str, typed: Counter[str], role: Role = Role.YEAR) -> bool:
    """Whether a number lies apart from the column's others, or is far commoner than those beside it."""
    numbers = {int(other): count for other, count in typed.items() if _WHOLE_NUMBER(other)}
    number = int(value)
    ordinary = [other for other in numbers if other != number and (0 < other < 7 or not _FILLER_NUMBER(str(other)))]
    if not ordinary:
        # Among words or letters a filler number is plain; a column of nothing but such numbers holds codes.
        return sum(numbers.values()) < typed.total()
    low, high = min(ordinary), max(ordinary)
    while high < 9 and high + 1 in numbers:
        high += 1  # a list of codes that runs up to 9
    outside = len(value) > 1 and not low <= number <= high and role not in (Role.YEAR, Role.AGE, Role.NUMBER)
    if outside and typed[value] >= max(3, 0.15 * typed.total(), 2 * max(numbers[other] for other in ordinary)):
        return True
    if number > high + max(2, 0.25 * (high - low)) or (number < 0 <= low) or (number == 0 and low > 100):
        return typed[value] > 1 or typed.total() >= 30
    if role not in (Role.YEAR, Role.AGE, Role.NUMBER) and len(value) < 2:
        return False
    beside = [numbers[other] for other in sorted(ordinary, key=lambda other: (abs(other - number), other))[:6]]
    expected = max(beside) if role in (Role.YEAR, Role.AGE, Role.NUMBER) else max(numbers[n] for n in ordinary)
    return typed[value] >= 5 + 3 * expected


def _filler_dates(sketch: Sketch) -> set[str]:
    full = {date: count for date, count in sketch.counts.items() if len(date) == 10 and date[:4] != "0000"}
    usual, total = median(full.values() or [0]), sum(full.values())
    return {
        date
        for date, count in full.items()
        if date[:4] in ("0001", "8888", "9999")
        or (date in _DEFAULT_DATES and count >= 3 * usual)
        or (count >= max(8 * usual, 0.02 * total) and len(full) > 0.1 * total)
    }
