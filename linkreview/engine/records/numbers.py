"""Numbers as people write them, and values of any type as text."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np

from linkreview.core.arrays import Floats, Texts

_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?", re.ASCII)
_DECIMAL_COMMA = re.compile(r"[+-]?[\d.]*,(?:\d{1,2}|\d{4,})|[+-]?0,\d+|[+-]?\d+\.\d{3},\d+")
# The zeros of Arabic, Persian, Devanagari, Bengali, Thai, Burmese, Khmer and full-width digits.
_ZEROS = (0x660, 0x6F0, 0x966, 0x9E6, 0xE50, 0x1040, 0x17E0, 0xFF10)
_DIRECTION_MARKS = "\u200e\u200f\u061c"
WESTERN_DIGITS = str.maketrans(
    {chr(zero + digit): str(digit) for zero in _ZEROS for digit in range(10)}
    | {"．": ".", "\u066b": ".", "／": "/", "－": "-"}
    | dict.fromkeys(_DIRECTION_MARKS, "")
)
_SPACING = str.maketrans({" ": "", "\u00a0": "", "\u202f": "", "'": "", "\u2212": "-"}) | WESTERN_DIGITS


def read_numbers(values: Texts | Sequence[str]) -> Floats:
    """NaN for what is no number. A comma is the decimal mark if the values of the column show it to be."""
    texts = [value.translate(_SPACING) if len(value) < 40 else "" for value in values]
    with_comma = [text for text in texts if "," in text]
    decimal_comma = sum(bool(_DECIMAL_COMMA.fullmatch(text)) for text in with_comma) > len(with_comma) / 10
    if decimal_comma:
        texts = [text.replace(".", "").replace(",", ".") if "," in text else text for text in texts]
    elif with_comma:
        texts = [text.replace(",", "") for text in texts]
    return np.array([float(text) if _NUMBER.fullmatch(text) else np.nan for text in texts], np.float64)


def as_text(value: object) -> str:
    """A typed cell as it would be typed: 101.0 is `101`, a date is `1955-04-03`, and nothing is ""."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        text = f"{value:f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, list | tuple | np.ndarray):
        return "; ".join(as_text(item) for item in value)
    return str(value)
