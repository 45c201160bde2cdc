"""Columns that hold another value of a field: a maiden name, a former address, a second phone.

Headings come in every language, so the values decide. A column is an alternative if its values are found in the other
file's column, on records that also agree in name and birth, far more often than when they are dealt to other rows.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import combinations

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.settings.fields_and_passes import Field
from linkreview.core.settings.files import Derived, FileSettings
from linkreview.engine.compare.hashes import Numbering, combined
from linkreview.engine.compare.values import read_values
from linkreview.engine.records.table import Table
from linkreview.engine.suggest.column_pairs import Pairing, overlap
from linkreview.engine.suggest.headings import Role
from linkreview.engine.suggest.roles import KIND_OF_ROLE
from linkreview.engine.suggest.sketch import Sketch, share

_CONTACTS = (Role.PHONE, Role.EMAIL)
_MAY_CHANGE = (Role.GIVEN, Role.FAMILY, Role.ADDRESS, Role.POSTCODE, Role.TOWN, *_CONTACTS)
_WITNESSES = (Role.GIVEN, Role.DATE, Role.FAMILY, Role.IDENTIFIER, Role.YEAR, Role.AGE)
_MOST_ALTERNATIVES, _ROWS_TRIED, _DEALS = 3, 2000, 4


def with_alternatives(kept: list[Pairing], spare_a: list[Sketch], spare_b: list[Sketch]) -> list[Pairing]:
    """The fields, given alternatives from the spare columns. A field that is another's alternative joins it."""
    result = {pairing: pairing for pairing in kept}
    for main in sorted(kept, key=lambda pairing: -pairing.a.filled - pairing.b.filled):
        if main.role not in _MAY_CHANGE or main not in result:
            continue
        witnesses = [own for role in _WITNESSES for own in kept if own.role == role != main.role][:3]
        found = [_among(spare, main, side, witnesses) for side, spare in enumerate((spare_a, spare_b))]
        for other in [own for own in result if own is not main and own.role == main.role]:
            # Two family names or two lines of an address that nearly everyone has are each evidence.
            may_join = main.role in _CONTACTS or max(other.a.filled, other.b.filled) < 0.6
            if may_join and any(_stands_in(own, main, side, witnesses) for side, own in enumerate((other.a, other.b))):
                found = [[*found[0], other.a], [*found[1], other.b]]
                del result[other]
        or_a, or_b = ((*old, *new)[:_MOST_ALTERNATIVES] for old, new in zip((main.or_a, main.or_b), found, strict=True))
        result[main] = replace(main, or_a=or_a, or_b=or_b)
    return list(result.values())


def _among(spare: list[Sketch], main: Pairing, side: int, witnesses: list[Pairing]) -> list[Sketch]:
    found = []
    for sketch in spare:
        fitting = (form for form in _forms(sketch, main, side) if _stands_in(form, main, side, witnesses))
        # A second phone number can only help, however few people show it.
        if form := sketch if sketch.role == main.role in _CONTACTS else next(fitting, None):
            found.append(form)
    return found


def _forms(sketch: Sketch, main: Pairing, side: int) -> Iterator[Sketch]:
    """The column, if it looks the part. An address on one line also offers its street, and its postcode or town."""
    if sketch.role == main.role or (
        sketch.role in (Role.TEXT, Role.CODE, Role.SOME_NAME, Role.IDENTIFIER)
        and overlap(sketch, (main.b, main.a)[side]) > 0.2
    ):
        yield sketch
    part = {Role.ADDRESS: 1, Role.POSTCODE: -1, Role.TOWN: -1}.get(main.role)
    if (
        part
        and sketch.role == Role.ADDRESS
        and len(sketch.columns) == 1
        and share(sketch.glance, lambda cell: "," in cell) > 0.5
    ):
        name = f"{sketch.name} ({'start' if part > 0 else 'end'})"
        why = f"It is compared with {(main.b, main.a)[side].name}."
        yield sketch.derive(Derived(name, "split", sketch.columns, separator=",", part=part, why=why), main.role)


def _stands_in(sketch: Sketch, main: Pairing, side: int, witnesses: list[Pairing]) -> bool:
    """A permutation test of the column, with the `witnesses` as the other fields on which a pair must agree."""
    # The rows with the lowest hashes are among those that hold the values with the lowest.
    hashes = sketch.value_hashes
    filled = sketch.column.values != ""
    if np.count_nonzero(filled) > _ROWS_TRIED:
        filled &= hashes <= np.partition(hashes[filled], _ROWS_TRIED)[_ROWS_TRIED]
    rows = sketch.column.rows_with(filled)
    rows = rows[np.argsort(sketch.hashes_at(rows), kind="stable")[:_ROWS_TRIED]]
    stand_in = sketch.with_role(main.role)
    tried = Pairing(main.a, stand_in, "") if side else Pairing(stand_in, main.b, "")
    try:
        (values, theirs), (usual, _) = _hashes(tried, side, rows), _hashes(main, side, rows)
        others = [_hashes(witness, side, rows) for witness in witnesses]
    except InputError:  # a date order that is not settled is asked about when the fields are compared
        return False
    differs = (values != usual) & (values != 0)
    # The witnesses are tried together, and then with each left out in turn.
    for some in filter(None, [others, *combinations(others, max(len(others) - 1, 0))]):
        rest, own = reduce(combined, (mine[differs] for mine, _ in some)), values[differs]
        dealt = (np.roll(own, deal * len(own) // (_DEALS + 1)) for deal in range(_DEALS + 1))
        numbering = Numbering()
        hands = [numbering.add(combined(rest, hand)) for hand in dealt]
        found = numbering.find(combined(reduce(combined, (other for _, other in some)), theirs))
        hits = [np.count_nonzero(np.isin(hand, found[found >= 0])) for hand in hands]
        by_chance = float(np.mean(hits[1:]))
        if hits[0] - by_chance >= max(3, 5 * by_chance**0.5, 0.01 * len(rest)):
            return True
    return False


def _hashes(pairing: Pairing, side: int, rows: Ints) -> tuple[Ints, Ints]:
    """Of the tidy values at these rows of one file, and at every row of the other."""
    own, other = (pairing.a, pairing.b)[:: 1 - 2 * side]
    some = Table(own.table.name, {name: own.table[name].take(rows) for name in own.columns})
    field = Field(
        "", own.columns, other.columns, KIND_OF_ROLE.get(pairing.role, "code"), missing=own.missing + other.missing
    )
    orders = (FileSettings(date_orders={s.name: s.date_order} if s.date_order else {}) for s in (own, other))
    values = read_values(field, some, other.table, *orders)
    return values.hashes[values.a[0]], values.hashes[values.b[0]]
