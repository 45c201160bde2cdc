"""Checking settings that were typed by hand, with every fault at once and in words that need no programming."""

import difflib
import json
from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any

import msgspec
from msgspec import inspect

from linkreview.core.settings.whole import Settings


def understood(document: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The document with harmless slips put right, such as one column without brackets; and the faults that are left."""
    faults: list[str] = []
    return _checked(document, inspect.type_info(Settings), "", faults), faults


def _checked(value: Any, wanted: inspect.Type, place: str, faults: list[str]) -> Any:
    match wanted:
        case inspect.Metadata():
            return _checked(value, wanted.type, place, faults)
        case inspect.UnionType():
            (one,) = (each for each in wanted.types if not isinstance(each, inspect.NoneType))
            return None if value is None else _checked(value, one, place, faults)
        case inspect.StructType() if isinstance(value, dict):
            return _section(value, wanted, place, faults)
        case inspect.DictType() if isinstance(value, dict):
            return {key: _checked(item, wanted.value_type, f"{place}.{key}", faults) for key, item in value.items()}
        case inspect.VarTupleType():
            return _entries(value if isinstance(value, list | tuple) else [value], wanted, place, faults)
        case inspect.StrType() if type(value) in (int, float, date):
            value = str(value)
    if not _fits(value, wanted):
        faults.append(f"{place} is {json.dumps(value, ensure_ascii=False, default=str)[:60]}. {_advice(wanted)}")
    return value


def _section(values: dict[str, Any], wanted: inspect.StructType, place: str, faults: list[str]) -> dict[str, Any]:
    fields = {field.name: field for field in wanted.fields}
    prefix = f"{place}, " if place[-1:].isdigit() else f"{place}." if place else ""
    faults += [f"{prefix}{key} is not a setting. {_hint(key, fields)}" for key in values if key not in fields]
    faults += [f"{prefix}{key} is missing." for key, field in fields.items() if field.required and key not in values]
    return {key: _checked(values[key], fields[key].type, prefix + key, faults) for key in values if key in fields}


def _entries(values: Any, wanted: inspect.VarTupleType, place: str, faults: list[str]) -> list[Any]:
    if len(values) < (wanted.min_length or 0):
        faults.append(f"{place} is empty. Give at least one entry.")
    if wanted.max_length is not None and len(values) > wanted.max_length:
        faults.append(f"{place} has {len(values)} entries. Give {wanted.max_length} at most.")
    return [_checked(item, wanted.item_type, f"{place}, entry {n}", faults) for n, item in enumerate(values, 1)]


def _hint(key: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(key.lower(), list(known), 1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."


_PLAIN_TYPES = {inspect.IntType: int, inspect.FloatType: float, inspect.StrType: str, inspect.BoolType: bool}


def _fits(value: Any, wanted: inspect.Type) -> bool:
    if isinstance(wanted, inspect.LiteralType):
        return value in wanted.values
    if type(wanted) not in _PLAIN_TYPES:
        return False
    limits = msgspec.Meta(**msgspec.structs.asdict(wanted))
    try:
        msgspec.convert(value, Annotated[_PLAIN_TYPES[type(wanted)], limits])
    except msgspec.ValidationError:
        return False
    return True


def _advice(wanted: inspect.Type) -> str:
    match wanted:
        case inspect.LiteralType():
            return f"Choose from: {', '.join(map(str, wanted.values))}."
        case inspect.BoolType():
            return "Give true or false, without quotation marks."
        case inspect.IntType() | inspect.FloatType():
            limits = zip(("above", "at least", "at most"), (wanted.gt, wanted.ge, wanted.le), strict=True)
            within = " and ".join(f"{words} {limit:,.15g}" for words, limit in limits if limit is not None)
            kind = "a whole number" if isinstance(wanted, inspect.IntType) else "a number"
            return f"Give {kind}{', ' * bool(within)}{within}."
        case inspect.StrType(pattern=str()):
            return 'Give one character, such as ";" or "\\t".'
        case inspect.StrType():
            longest = f", of at most {wanted.max_length} characters" if wanted.max_length else ""
            return f"Give some text in quotation marks{longest}."
    return "Give a section with its own keys, under a [heading] or between { }."
