"""Two households as a table: a line for each member or pair of members, and what a household shares given once."""

from collections.abc import Sequence
from typing import NamedTuple

from linkreview.engine.compare.comparators.addresses import ADDRESS, POSTCODE
from linkreview.engine.compare.levels import Agreement
from linkreview.project.journal.decisions import NO_ROW, is_pair
from linkreview.project.journal.subject_arrays import as_array
from linkreview.review.columns import Shown
from linkreview.review.differences import shown
from linkreview.review.pairing import Line
from linkreview.review.session import Review

_TIDY = {"address": ADDRESS.tidy, "postcode": POSTCODE.tidy}


class SheetColumn(NamedTuple):
    """`cells` holds, for A and for B, a text for each line. `agreement` has one entry a line."""

    name: str
    essential: bool
    cells: tuple[list[str], list[str]]
    agreement: list[Agreement | None]


class HouseholdSheet(NamedTuple):
    """`in_common` is what both households share, and `apart` what each has besides."""

    lines: Sequence[Line] = ()
    columns: Sequence[SheetColumn] = ()
    in_common: str = ""
    apart: tuple[str, str] = ("", "")


def household_sheet(review: Review, lines: Sequence[Line]) -> HouseholdSheet:
    if not lines:
        return HouseholdSheet()
    tables = [records.table for records in review.journal.records]
    pairs = [line.subject for line in lines if is_pair(line.subject)]
    levels = dict(zip(pairs, review.levels(*as_array(pairs).T).tolist(), strict=True))

    def cells(each: Shown, side: int) -> list[str]:
        return [shown(tables[side], each.columns[side], line.subject[side]) for line in lines]

    def agreement(each: Shown, line: Line) -> Agreement | None:
        """A blank is not marked. The column that counted in its place is, if that made the field differ."""
        for number, field in enumerate(review.fields if line.subject in levels else ()):
            found = field.agreement[levels[line.subject][number]]
            stands_in = found == Agreement.DIFFERENT and each.name in field.sources[0]
            if number == each.field or stands_in:
                is_filled = all(map(shown, tables, field.columns, line.subject))
                return found if is_filled != stands_in else None
        return None

    own, shared = review.household_columns
    columns = [
        SheetColumn(
            each.name.replace("_", " "),
            each.essential,
            (cells(each, 0), cells(each, 1)),
            [agreement(each, x) for x in lines],
        )
        for each in own
    ]
    in_common: list[str] = []
    apart: tuple[list[str], list[str]] = [], []
    both_there = all(any(line.subject[side] != NO_ROW for line in lines) for side in (0, 1))
    for each in shared:
        texts = [_variants(review, each, cells(each, side)) for side in (0, 1)]
        a, b = (_labelled(review, each, " / ".join(own.values())) for own in texts)
        if both_there and texts[0].keys() == texts[1].keys():
            in_common.append(a)
        else:
            apart[0].append(a)
            apart[1].append(b)
    together, a, b = (" · ".join(filter(None, texts)) for texts in (in_common, *apart))
    return HouseholdSheet(lines, [each for each in columns if any(map(any, each.cells))], together, (a, b))


def _variants(review: Review, each: Shown, texts: list[str]) -> dict[str, str]:
    """The distinct texts, by their tidy form: "4 Church Rd" is "4 CHURCH ROAD"."""
    kind, filled = "" if each.field is None else review.fields[each.field].kind, list(filter(None, texts))
    tidy = _TIDY[kind](filled) if kind in _TIDY and filled else [text.casefold() for text in filled]
    return dict(zip(tidy, filled, strict=True))


def _labelled(review: Review, each: Shown, text: str) -> str:
    """An address or a postcode speaks for itself."""
    plain = each.field is not None and review.fields[each.field].kind in _TIDY
    return text if plain or not text else f"{each.name.replace('_', ' ')}: {text}"
