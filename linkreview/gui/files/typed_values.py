"""Lists and numbers as they are typed in a box, with semicolons between them."""

import math
from collections.abc import Sequence

from linkreview.core.errors import InputError
from linkreview.engine.records.numbers import as_text, read_numbers


def listed(values: Sequence[object]) -> str:
    return "; ".join(map(as_text, values))


def unlisted(text: str) -> tuple[str, ...]:
    return tuple(value.strip() for value in text.split(";") if value.strip())


def numbers_in(texts: Sequence[str], what: str) -> tuple[float, ...]:
    numbers = tuple(float(read_numbers([text])[0]) for text in texts)
    for text, number in zip(texts, numbers, strict=True):
        if math.isnan(number):
            raise InputError(f"{what}: '{text}' is not a number. Correct it.")
    return numbers
