"""The words that are found in dates, in the languages of Europe and a few others."""

import unicodedata
from functools import cache

from linkreview.core.resources import word_lines

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_FILLERS = "st nd rd th of de del er den le the abt about circa ca c r roku г года"


def plain(word: str) -> str:
    """Lower case, without accents."""
    if word.isascii():
        return word.lower()
    return "".join(c for c in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(c))


def _abbreviations(names: str) -> set[str]:
    return {name[:length] for name in names.split() for length in (3, 4, 5, len(name))}


@cache
def month_words() -> dict[str, int]:
    """Names and abbreviations, without those that could be either of two months."""
    months: dict[str, set[int]] = {}
    spellings = [plain(names) for names in word_lines("months.txt")]
    for number, names in enumerate(spellings, 1):
        for word in _abbreviations(names):
            months.setdefault(word, set()).add(number)
    words = {word: numbers.pop() for word, numbers in months.items() if len(numbers) == 1}
    return words | {"mar": 3, "mars": 3} | {name: n for n, names in enumerate(spellings, 1) for name in names.split()}


@cache
def filler_words() -> set[str]:
    return _abbreviations(_WEEKDAYS) | set(_FILLERS.split())
