"""Reads all the dates of one shape at once. A shape is a value with each digit written as 9, such as `99 nov 9999`."""

import re
from datetime import date

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.engine.records.date_words import filler_words, month_words, plain

ORDERS = ("dmy", "mdy", "ymd")
IMPOSSIBLE = -1
FIRST_YEAR, LAST_YEAR = 1300, 2199

_TIME = re.compile(r"(?:(?<=9)t|[ ,:]+)9?9:99(?::99(?:[.,]9+)?)?\s*(?:[ap]m)?\s*(?:z|utc|gmt|[+-]99:?99)?$")
_PACKED_WITH_GAPS = re.compile(r"(?:9999|[-?x*_.]{4})(?:99|[-?x*_.]{2}){2}")
_TOKEN = re.compile(r"9+|\?+|[^\W\d_]+|[^-/.,'\s_\\]")
_UNKNOWN_PART = re.compile(r"\?+|xx+|uu+|unk")
_DAYS_IN_MONTH = np.array([31, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])

Parts = tuple[Ints | int, Ints | int, Ints | int]
Span = tuple[int, int]


def possible(year: Ints, month: Ints, day: Ints) -> Flags:
    """Whether some part is known, and every known part could be true."""
    longest = _DAYS_IN_MONTH[np.clip(month, 0, 12)] - ((month == 2) & (year % 4 != 0))
    return ((year == 0) | _is_year(year)) & (month <= 12) & (day <= longest) & ((year | month | day) > 0)


def full_year(short: Ints) -> Ints:
    """A two-digit year is the latest that is not in the future."""
    this_year = date.today().year
    return this_year - (this_year - short) % 100


def tokens(shape: str) -> tuple[list[Span], int] | None:
    """Where the numbers are, and the month if it is named. None if the shape is no date."""
    shape = _TIME.sub("", shape.lower())
    if _PACKED_WITH_GAPS.fullmatch(shape):
        return [(0, 8)], 0
    spans, month = [], 0
    for token in _TOKEN.finditer(shape):
        word = token.group()
        if word[0] == "9" or _UNKNOWN_PART.fullmatch(word):
            spans.append(token.span())
        elif not month and plain(word) in month_words():
            month = month_words()[plain(word)]
        elif plain(word) not in filler_words():
            return None
    return (spans, month) if len(spans) + bool(month) <= 3 else None


def readings(digits: Ints, spans: list[Span], month: int) -> list[Parts]:
    """(year, month, day) under each of ORDERS, or just once where the order cannot matter, or not at all.

    `digits` is (values, characters), with 0 for a character that is no digit.
    """
    widths = [stop - start for start, stop in spans]
    if not month and len(spans) == 1:
        return _packed(_number(digits, spans[0]), widths[0]) if widths[0] <= 8 else []
    if any(width not in (1, 2, 4) for width in widths) or widths.count(4) > 1:
        return []
    numbers = [_number(digits, span) for span in spans]
    if 4 in widths:
        year = numbers.pop(widths.index(4))
        if month or len(numbers) == 1:
            return [(year, month, numbers[0] if numbers else 0)] if month else [(year, numbers[0], 0)]
        first, second = numbers
        if widths[0] == 4:
            return [(year, first, second)]
        return [(year, second, first), (year, first, second), (IMPOSSIBLE, 0, 0)]
    if month:
        return [_around_month(numbers, month)]
    return _short(*numbers) if len(numbers) == 3 else []


def _is_year(year: Ints) -> Flags:
    return (year >= FIRST_YEAR) & (year <= LAST_YEAR)


def _number(digits: Ints, span: Span) -> Ints:
    start, stop = span
    return digits[:, start:stop] @ 10 ** np.arange(stop - start - 1, -1, -1)


def _short(first: Ints, second: Ints, third: Ints) -> list[Parts]:
    last, leading = (np.where((first | second | third) > 0, full_year(part), 0) for part in (third, first))
    return [(last, second, first), (last, first, second), (leading, second, third)]


def _around_month(numbers: list[Ints], month: int) -> Parts:
    if not numbers:
        return 0, month, 0
    year_first = numbers[0] > 31
    if len(numbers) == 1:
        return np.where(year_first, full_year(numbers[0]), 0), month, np.where(year_first, 0, numbers[0])
    first, second = numbers
    return full_year(np.where(year_first, first, second)), month, np.where(year_first, second, first)


def _packed(number: Ints, width: int) -> list[Parts]:
    if width == 4:
        return [(number, 0, 0)]
    if width == 6:
        if np.mean(possible(number // 100, number % 100, 0 * number)) > 0.9:
            return [(number // 100, number % 100, 0)]
        return _short(number // 10_000, number // 100 % 100, number % 100)
    if width < 7:
        return []
    # A month and day never make a year, so each value shows at which end its year is. Seven digits lost a leading 0.
    head, tail = np.divmod(number, 10_000)
    # Where both ends could be the year, the value follows the rest of its column.
    year_last = _is_year(tail) & (~_is_year(head) | (np.mean(_is_year(tail)) > 0.5))
    year, rest = np.where(year_last, tail, head), np.where(year_last, head, tail)
    first, second = np.divmod(rest, 100)
    return [
        (year, np.where(year_last, second, first), np.where(year_last, first, second)),
        (year, first, second),
        (np.where(year_last, IMPOSSIBLE, year), first, second),
    ]
