"""What a file's columns are to a reviewer: a person's own, a household's, an address, or context that decides cases."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkreview.core.settings import Settings
from linkreview.engine.records.table import Table
from linkreview.engine.suggest.headings import Role, read_heading
from linkreview.project.households import Households
from linkreview.review.evidence import FieldGuide

NAME_KINDS = ("given_name", "family_name", "full_name")
_AREA = re.compile(r"\b(ea|oa|lsoa|psu|area|district|tract|block|cluster|ward|zone|bezirk|sector)\b")
_MOVER = re.compile(r"\b(reside\w*|mover?s?|moved)\b")
_OF_A_PERSON = re.compile(r"\b(relat\w*|proxy)\b")
_REMARK = re.compile(r"\b(notes?|comments?|remarks?)\b")
# A field belongs to the household if this share of housemates agree on it, among enough of them to tell.
_ALIKE, _ENOUGH_HOUSEMATES, _ROWS_LOOKED_AT = 0.95, 20, 20_000


class Shown(NamedTuple):
    """A field (numbered by `field`) or a column that is not compared. An `essential` one is never left out for room."""

    name: str
    columns: tuple[tuple[str, ...], tuple[str, ...]]
    field: int | None = None
    essential: bool = False


class AddressColumns(NamedTuple):
    """Of one file. `others` hold further addresses, such as where a mover lived on census day."""

    address: tuple[str, ...]
    postcode: tuple[str, ...]
    others: tuple[str, ...]


def _says(pattern: re.Pattern[str], column: str) -> bool:
    return pattern.search(" ".join(read_heading(column).words)) is not None


def _with_role(table: Table, *roles: Role) -> list[str]:
    return [name for role in roles for name in table.columns if read_heading(name).role == role]


def address_columns(table: Table, fields: Sequence[FieldGuide], side: int) -> AddressColumns:
    """Those of the compared fields, or else those whose headings say so."""

    def found(kind: str, role: Role) -> tuple[str, ...]:
        return next((field.columns[side] for field in fields if field.kind == kind), tuple(_with_role(table, role)[:1]))

    street = found("address", Role.ADDRESS)
    address = tuple(dict.fromkeys([*_with_role(table, Role.HOUSE)[:1], *street])) if street else ()
    compared = {name for field in fields for name in (*field.columns[side], *field.restated(side))}
    others = tuple(name for name in _with_role(table, Role.ADDRESS) if name not in (*address, *compared))
    return AddressColumns(address, found("postcode", Role.POSTCODE), others)


def area_columns(settings: Settings, tables: Sequence[Table]) -> tuple[str, str] | None:
    """The column of each file that names its small area: as chosen, the design's clusters, or by its heading."""
    if (chosen := settings.review.area) is not None:
        known = chosen and chosen[0] in tables[0].columns and chosen[-1] in tables[1].columns
        return (chosen[0], chosen[-1]) if known else None
    cluster = settings.design.cluster if settings.design else None
    a, b = (
        [name for name in table.columns if name == cluster] + [name for name in table.columns if _says(_AREA, name)]
        for table in tables
    )
    return (a[0], b[0]) if a and b else None


def deciding_columns(table: Table, fields: Sequence[FieldGuide], side: int) -> tuple[str, ...]:
    """The compared columns, and the others that settle cases: age, mover status, notes and the like."""
    wanted = {name for field in fields for name in (*field.read(side), *field.sources[side])}
    wanted.update(_with_role(table, Role.AGE), *address_columns(table, fields, side))
    return tuple(
        name
        for name in table.columns
        if name in wanted or any(_says(x, name) for x in (_AREA, _MOVER, _OF_A_PERSON, _REMARK))
    )


def household_columns(
    tables: Sequence[Table], fields: Sequence[FieldGuide], households: Sequence[Households]
) -> tuple[list[Shown], list[Shown]]:
    """What to show of each member, the essential first, and what to show once for the household."""
    own: list[Shown] = []
    shared: list[Shown] = []
    for number, field in enumerate(fields):
        alike = all(_housemates_agree(*each) for each in zip(tables, field.columns, households, strict=True))
        of_the_home = field.kind in ("address", "postcode") or (alike and field.kind not in NAME_KINDS)
        essential = field.kind in (*NAME_KINDS, "date", "number")
        (shared if of_the_home else own).append(Shown(field.name, field.columns, number, essential))
    context = []
    for side, table in enumerate(tables):
        # A whole name that has been split into fields would take room for nothing.
        split = [name for field in fields if not field.alternatives[side] for name in field.sources[side]]
        left_out = {*split, *(name for field in fields for name in (*field.columns[side], *field.restated(side)))}
        context.append([name for name in deciding_columns(table, fields, side) if name not in left_out])
    for name in dict.fromkeys([*context[0], *context[1]]):
        a, b = ((name,) * (name in names) for names in context)
        role = read_heading(name).role
        of_the_home = role in (Role.ADDRESS, Role.HOUSE, Role.POSTCODE) or _says(_AREA, name) or _says(_REMARK, name)
        (shared if of_the_home else own).append(Shown(name, (a, b), None, role == Role.AGE))
    is_name = [each.field is not None and fields[each.field].kind in NAME_KINDS for each in own]
    order = sorted(
        range(len(own)), key=lambda i: (not is_name[i], not own[i].essential, not _says(_MOVER, own[i].name))
    )
    return [own[place] for place in order], shared


def _housemates_agree(table: Table, columns: Sequence[str], homes: Households) -> bool:
    rows, column = np.arange(min(len(table), _ROWS_LOOKED_AT)), table[columns[0]]
    first = homes.first(rows)
    own, theirs = column.codes_at(rows), column.codes_at(first)
    used, places = np.unique([own, theirs], return_inverse=True)
    told = (first != rows) & (column.values.take(used) != "")[places.reshape(2, -1)].all(axis=0)
    return bool(told.sum() >= _ENOUGH_HOUSEMATES and np.mean((own == theirs)[told]) >= _ALIKE)
