"""Dates and numbers."""

import math
from functools import reduce

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.comparators import parts
from linkreview.engine.compare.hashes import combined
from linkreview.engine.compare.levels import (
    IDENTICAL,
    Check,
    Comparator,
    Features,
    Level,
    Test,
    both_have,
    different,
    level,
    meet,
    same,
)
from linkreview.engine.compare.spans import Spans
from linkreview.engine.records.arrow import to_numpy
from linkreview.engine.records.dates import ParsedDates
from linkreview.engine.records.numbers import read_numbers

YEAR_LIKE_CUTS = (1.0, 2.0, 3.0, 5.0, 10.0, 20.0)
_PLACE_VALUES = 10 ** np.arange(7, -1, -1, dtype=np.int32)


def date_numbers(dates: ParsedDates) -> Ints:
    """YYYYMMDD, with zeros for a part that is not known."""
    return dates.year.astype(np.int32) * 10000 + dates.month.astype(np.int32) * 100 + dates.day


def date_texts(numbers: Ints) -> Spans:
    """The tidy form of a date: the eight digits of its number."""
    characters = np.stack([(numbers // value % 10 + ord("0")).astype(np.uint8) for value in _PLACE_VALUES], axis=1)
    starts = 8 * np.arange(len(numbers))
    return Spans(characters.ravel(), starts, starts + 8 * (numbers > 0))


def _date_features(texts: Spans, _: Field) -> Features:
    whole = np.nan_to_num(numbers_of(texts)).astype(np.int64)
    year, month, day = whole // 10000, whole // 100 % 100, whole % 100
    complete = (year > 0) & (month > 0) & (day > 0)
    return Features(
        texts,
        tags={
            "year": year,
            "month": month,
            "day": day,
            "whole": whole * complete,
            "swapped": (year * 10000 + day * 100 + month) * complete,
            "new year": year * (whole % 10000 == 101),
        },
        numbers=np.where(year > 0, year, np.nan),
    )


def _date_levels(_: Field) -> list[Level]:
    year, month, day = meet("year"), meet("month"), meet("day")
    no_year, no_month, no_day = ~both_have("year"), ~both_have("month"), ~both_have("day")
    near = Test(Check.DIFFERENCE, 2)
    one_of_two = (day, no_year), (day, no_month), (month, no_year), (month, no_day)
    return [
        same(both_have("whole"), ~both_have("new year")),
        level("both_new_year", "both 1 January of one year", IDENTICAL, both_have("new year"), share=0.1),
        level("day_for_month", "day and month swapped", meet("swapped", "whole"), share=0.7),
        Level(
            "part_missing",
            "same, but one part is missing",
            ((year, month, no_day), (year, day, no_month), (month, day, no_year)),
        ),
        level("only_year", "same year, the rest is missing", year, no_month, no_day, share=0.3),
        Level(
            "about_year", "year within 1, the rest is missing", ((Test(Check.DIFFERENCE, 1), no_month, no_day),), 0.3
        ),
        level("one_new_year", "same year, one is 1 January", meet("new year", "year"), share=0.3),
        level("birthday", "same day and month, year within 2", month, day, near, share=1.5),
        level("typo", "one digit off", parts.edits(1), both_have("whole"), share=3),
        Level("two_parts", "one part differs", ((year, month), (year, day), (month, day)), 1.5),
        Level("one_part_near", "day or month agrees, year within 2", ((day, near), (month, near)), 0.4),
        Level("year", "same year, day or month missing", ((year, no_day), (year, no_month)), 0.3),
        level("near_year", "year within 2", near, share=0.4),
        level(
            "rough_year", "year within 5, the rest is missing", Test(Check.DIFFERENCE, 5), no_month, no_day, share=0.1
        ),
        Level(
            "lone_part", "the one part that both have agrees", ((day, no_year, no_month), (month, no_year, no_day)), 0.1
        ),
        Level("one_of_two", "one of the two parts that both have agrees", one_of_two, 0.1),
        Level("too_little", "too few parts to compare", ((no_year, no_day), (no_year, no_month)), 0.1),
        Level("one_part", "only day or month agrees", ((day,), (month,)), 0.3),
        different(0.7),
    ]


def number_texts(numbers: Floats) -> Spans:
    return Spans.of(["" if math.isnan(number) else f"{number + 0.0:.15g}" for number in numbers.tolist()])


def numbers_of(texts: Spans) -> Floats:
    """Of tidy numbers or dates; NaN for a blank."""
    numbers, filled = np.full(len(texts), np.nan), np.flatnonzero(texts.lengths)
    numbers[filled] = to_numpy(texts.take(filled).strings().arrow().cast("float64"), np.float64)
    return numbers


def quantiles(numbers: Floats, counts: Ints, shares: list[float]) -> Floats:
    """As numpy's of the numbers, each repeated so many times, and without NaN. NaN if none is left."""
    known = np.flatnonzero(~np.isnan(numbers) & (counts > 0))
    if not len(known):
        return np.full(len(shares), np.nan)
    order = known[np.argsort(numbers[known])]
    ends = np.cumsum(counts[order])
    places = np.array(shares) * (ends[-1] - 1)
    low, high = (numbers[order[np.searchsorted(ends, near(places), side="right")]] for near in (np.floor, np.ceil))
    return low + (high - low) * (places % 1)


def suggested_cuts(numbers: Floats, counts: Ints) -> tuple[float, ...]:
    """Ages and years differ by units; other measures by small fractions of their spread."""
    spread = float(np.ptp(quantiles(numbers, counts, [0.1, 0.9])))
    are_whole = counts[numbers == np.round(numbers)].sum() > 0.9 * counts[~np.isnan(numbers)].sum()
    if not spread > 0 or (spread <= 150 and are_whole):
        return YEAR_LIKE_CUTS
    return tuple(float(f"{spread * share:.1g}") for share in (0.001, 0.01, 0.05, 0.2))


def _number_levels(field: Field) -> list[Level]:
    cuts = enumerate(field.cuts or YEAR_LIKE_CUTS, start=1)
    near = [
        level(f"within_{cut:g}", f"within {cut:g}", Test(Check.DIFFERENCE, cut), share=3 / rank**1.5, banded=True)
        for rank, cut in cuts
    ]
    return [same(), *near, different(0.3)]


def _in_fives(offset: float) -> parts.Part:
    def part(texts: Spans) -> Ints:
        fives = (numbers_of(texts) + offset) // 5 + 0.0
        return combined(fives.view(np.int64) | 1, np.sign(texts.lengths))

    return part


def _date_part(*pieces: slice) -> parts.Part:
    def part(texts: Spans) -> Ints:
        cut = (texts.first(piece.stop).after(piece.start) for piece in pieces)
        return reduce(combined, (own.hashes() * ~own.holds_only("0") for own in cut))

    return part


_YEAR, _MONTH, _DAY = slice(0, 4), slice(4, 6), slice(6, 8)
DATE = Comparator(
    "Date",
    _date_levels,
    lambda texts: texts,
    _date_features,
    {
        "year": _date_part(_YEAR),
        "month": _date_part(_MONTH),
        "day": _date_part(_DAY),
        "year_month": _date_part(_YEAR, _MONTH),
        "year_day": _date_part(_YEAR, _DAY),
        "month_day": _date_part(_MONTH, _DAY),
    },
    only_one=True,
)
NUMBER = Comparator(
    "Age, year or other number",
    _number_levels,
    lambda values: number_texts(read_numbers(values.strings())),
    lambda texts, _: Features(texts, numbers=numbers_of(texts)),
    {"fives": _in_fives(0), "offset_fives": _in_fives(2.5)},
)
