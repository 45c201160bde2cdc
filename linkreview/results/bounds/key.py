"""The key on which records are close, as codes that the two files share."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.settings import Settings
from linkreview.core.settings.design import SIDES
from linkreview.engine.compare.clean_text import clean
from linkreview.engine.records.table import Table
from linkreview.results.bounds.close_pairs import BLANK
from linkreview.results.run_results import Results
from linkreview.results.variables import as_compared, counterpart, shared_codes, without_placeholders

_SPELT_MANY_WAYS = ("date", "postcode", "phone")


def key_choices(settings: Settings, columns_a: Iterable[str], columns_b: Collection[str]) -> list[str]:
    """The fields, and then the other columns that both files have, ids aside."""
    shared = (name for name in columns_a if name in columns_b and name not in (settings.a.id or ()))
    return list(dict.fromkeys([*(field.name for field in settings.fields or ()), *shared]))


def key_codes(results: Results, key: Sequence[str]) -> tuple[Ints, Ints]:
    """(records, parts of the key) for A and for B. A part is a column of either file, or the name of a field."""
    if not key or len(set(key)) < len(key):
        raise InputError("Choose a key of one or more columns, each named once.")
    a, b = (np.empty((len(results.records(side)), len(key)), np.int32, order="F") for side in SIDES)
    for place, name in enumerate(key):
        a[:, place], b[:, place] = (codes + BLANK for codes in _key_part(results, name))
    return a, b


def _key_part(results: Results, name: str) -> tuple[Ints, Ints]:
    finished, settings = results.finished_run, results.finished_run.settings
    fields = settings.fields or ()
    pairings: list[tuple[tuple[str, ...], tuple[str, ...]]] = []
    if all(name in results.records(side).table.columns for side in SIDES):
        pairings.append(((name,), (name,)))
    pairings += [(field.a, field.b) for field in fields if field.name == name]
    for side in SIDES:
        if name in results.records(side).table.columns and (partner := counterpart(results, side, name)):
            pairings.append(((name,), (partner,)) if side == "a" else ((partner,), (name,)))
    if not pairings:
        choices = ", ".join(key_choices(settings, finished.records_a.table.columns, finished.records_b.table.columns))
        raise InputError(f"'{name}' is not a column that both files have, nor a field. Choose from: {choices}.")
    for field in fields:
        needs_reading = (field.kind in _SPELT_MANY_WAYS or field.shift) and not field.list_separator
        if needs_reading and (field.a, field.b) == pairings[0]:
            _, codes = as_compared(results, field)
            return codes["a"], codes["b"]
    one, another = (
        Table("", {each: without_placeholders(results, side, each, True) for each in columns}).joined(columns)
        for side, columns in zip(SIDES, pairings[0], strict=True)
    )
    codes_a, codes_b = shared_codes(one, another, clean)
    return codes_a[one.codes], codes_b[another.codes]
