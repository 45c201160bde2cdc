"""Blocking keys in plain words."""

from collections.abc import Sequence

from linkreview.core.settings.fields_and_passes import Field

_PARTS = {
    "sound": "the sound of {}",
    "initial": "the first letter of {}",
    "start": "the start of {}",
    "end": "the end of {}",
    "words": "the words of {}, in any order",
    "longest_word": "the longest word of {}",
    "year": "the year of {}",
    "month": "the month of {}",
    "day": "the day of {}",
    "year_month": "the year and month of {}",
    "year_day": "the year and day of {}",
    "month_day": "the day and month of {}",
    "fives": "{} in fives (20–24, 25–29…)",
    "offset_fives": "{} in fives (18–22, 23–27…)",
    "street": "the street of {}",
    "number": "the house number of {}",
    "mailbox": "{} before the @",
    "last_four": "the last four digits of {}",
    "either_order": "{} and {other}, in either order",
    "alternative_in_a": "{}, taking A's alternative",
    "alternative_in_b": "{}, taking B's alternative",
}


def key_label(key: str, fields: Sequence[Field]) -> str:
    for field in fields:
        part = key.removeprefix(field.name).removeprefix(":")
        if part in _PARTS and key == f"{field.name}:{part}":
            return _PARTS[part].format(field.name, other=field.swaps_with)
    return key


def pass_label(keys: Sequence[str], fields: Sequence[Field]) -> str:
    """Whole fields come first, so that "the sound of" is not read as covering them too."""
    *first, last = (key_label(key, fields) for key in sorted(keys, key=lambda key: ":" in key))
    return f"{', '.join(first)} and {last}" if first else last
