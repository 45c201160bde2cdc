"""Fields that repeat what others say. Counted twice, such evidence makes strangers look like one person."""

import re
from functools import cached_property
from itertools import pairwise

from linkreview.engine.suggest.anchors import ENOUGH_ANCHORS, Anchors
from linkreview.engine.suggest.column_pairs import Pairing
from linkreview.engine.suggest.headings import NAMES, TIMES, Role
from linkreview.engine.suggest.sketch import Sketch, determines, joined, share

_ROWS_READ = 120
_NOT_WORD = re.compile(r"[\W_]+")
_LARGER_THAN_A_HOUSEHOLD = 12
_NEVER_IMPLIED = (Role.SEX, Role.SUFFIX, Role.POSTCODE, Role.DATE, Role.PHONE, Role.EMAIL, Role.ADDRESS)
_ALWAYS, _TYPOS_APART, _MOSTLY = 0.99, 0.9, 0.75


class _Spelling:
    """A field's text in the first few sampled rows of both files, without spaces or punctuation."""

    def __init__(self, pairing: Pairing) -> None:
        self.pairing = pairing

    @cached_property
    def cells(self) -> list[str]:
        sides = (self.pairing.a, self.pairing.b)
        return [_NOT_WORD.sub("", cell) for side in sides for cell in _as_text(side)]

    @cached_property
    def length(self) -> int:
        return sum(map(len, self.cells))

    @cached_property
    def filled(self) -> list[int]:
        return [row for row, cell in enumerate(self.cells) if cell]

    def found_in(self, whole: "_Spelling", letters: int | None = None) -> bool:
        """Whether this field, or its first letters, stands inside the other in row after row, and not by chance."""
        misses = 0
        for row in self.filled:
            misses += self.cells[row][:letters] not in whole.cells[row]
            if misses > 0.03 * len(self.filled):
                return False
        by_chance = sum(self.cells[row][:letters] in whole.cells[other] for row, other in pairwise(self.filled))
        return len(self.filled) >= 8 and by_chance < 0.7 * len(self.filled)


def _as_text(sketch: Sketch) -> list[str]:
    cells = sketch.cells[:_ROWS_READ]
    if sketch.role == Role.DATE:
        return cells
    return [typed.lower() if cell else "" for typed, cell in zip(sketch.typed, cells, strict=False)]


def find_redundant(pairings: list[Pairing], anchors: Anchors) -> dict[Pairing, str]:
    """The fields to leave out, each with its reason. Of fields that say the same, the most telling stays."""
    ranked = sorted(pairings, key=_merit, reverse=True)
    spellings = {pairing: _Spelling(pairing) for pairing in ranked}
    reasons: dict[Pairing, str] = {}

    def others(pairing: Pairing) -> list[Pairing]:
        return [other for other in ranked if other is not pairing and other not in reasons]

    for pairing in reversed(ranked):
        copied = next((o for o in others(pairing) if _is_copy(spellings[pairing], spellings[o])), None)
        if copied:
            reasons[pairing] = f"It is a copy of {copied.a.name}."
    for pairing in sorted(ranked, key=lambda pairing: -spellings[pairing].length):
        if pairing not in reasons and (parts := _parts(spellings[pairing], [spellings[o] for o in others(pairing)])):
            reasons[pairing] = f"It is made from {', '.join(part.a.name for part in parts)}."
    for pairing in reversed(ranked):
        for other in others(pairing) if pairing not in reasons else ():
            if _is_piece(spellings[pairing], spellings[other]):
                reasons[pairing] = f"It is part of {other.a.name}."
                break
    reasons |= _keys_of_names([pairing for pairing in ranked if pairing not in reasons])
    rest, sources = [pairing for pairing in ranked if pairing not in reasons], list[Pairing]()
    for pairing in rest:
        if source := next((other for other in sources if _follows_from(pairing, other, anchors)), None):
            reasons[pairing] = f"It follows from {source.a.name}, so it adds nothing."
        elif not _repeats_whole_records((pairing.a, pairing.b), rest):
            sources.append(pairing)
    return reasons


def _repeats_whole_records(sides: tuple[Sketch, Sketch], fields: list[Pairing]) -> bool:
    """Whether rows that agree on this are one person entered twice, so that everything seems to follow from it."""
    return len(fields) > 2 and all(
        determines(sides[0], field.a, _MOSTLY, least=0) and determines(sides[1], field.b, _MOSTLY, least=0)
        for field in fields
    )


def _keys_of_names(fields: list[Pairing]) -> dict[Pairing, str]:
    """Keys and hashes of the whole name, which show by being what namesakes share."""
    given, family = (
        next((field for field in fields if field.role == role), None) for role in (Role.GIVEN, Role.FAMILY)
    )
    suspects = [
        field
        for field in fields
        if field not in (given, family) and field.role in {Role.IDENTIFIER, Role.TEXT, *NAMES} and field.a.chance < 0.01
    ]
    if not (given and family and suspects):
        return {}
    a, b = (joined([x, y], Role.TEXT) for x, y in ((given.a, family.a), (given.b, family.b)))
    return {
        field: f"It follows from {given.a.name} and {family.a.name}, so it adds nothing."
        for field in suspects
        if any(determines(name, key, least=8) for name, key in ((a, field.a), (b, field.b)))
        and all(determines(x, y, least=0) for x, y in ((a, field.a), (b, field.b), (field.a, a), (field.b, b)))
        and not _repeats_whole_records((a, b), fields)
    }


def _merit(pairing: Pairing) -> tuple[bool, float, int]:
    named = pairing.a.heading.role is not None
    information = round(pairing.information * (1.05 if named else 1), 2)
    return pairing.role in NAMES | {Role.DATE}, information, -len(pairing.a.name)


def _is_copy(copy: _Spelling, original: _Spelling) -> bool:
    if not 0.9 * original.length <= copy.length <= 1.03 * original.length:
        return False
    rows = [x == y for x, y in zip(copy.cells, original.cells, strict=True) if x]
    return len(rows) >= 6 and sum(rows) >= 0.95 * len(rows) and copy.pairing.a.chance < 0.9


def _parts(whole: _Spelling, others: list[_Spelling]) -> list[Pairing]:
    """The fields that this one joins together, whole or by their first letters, if they make up most of it."""
    if whole.pairing.role in TIMES | {Role.EMAIL} or whole.length < 1.5 * len(whole.filled):
        return []
    left, parts = whole.cells, []
    for other in sorted(others, key=lambda other: -other.length):
        letters = next((count for count in (None, 4, 3, 2, 1) if other.found_in(whole, count)), 0)
        if letters == 0:
            continue
        shorter = [cell.replace(part[:letters], "", 1) for cell, part in zip(left, other.cells, strict=True)]
        if sum(map(len, left)) - sum(map(len, shorter)) >= 0.7 * len(other.filled):
            left = shorter
            parts.append(other.pairing)
    if whole.pairing.role in NAMES and all(part.role not in NAMES - {whole.pairing.role} for part in parts):
        return []  # these are pieces cut from the name
    return parts if len(parts) > 1 and sum(map(len, left)) <= 0.3 * whole.length else []


def _is_piece(piece: _Spelling, whole: _Spelling) -> bool:
    role, whole_role = piece.pairing.role, whole.pairing.role
    if whole.pairing.a.few_values and piece.pairing.a.few_values:
        return False  # short lists of codes are judged by what follows from what
    # A name inside an email address, or a birth date inside an identifier, is still best compared as what it is.
    if (role in NAMES and whole_role not in NAMES) or role in (Role.DATE, Role.SEX, Role.SUFFIX, Role.POSTCODE):
        return role == whole_role and piece.length < whole.length and piece.found_in(whole)
    return piece.length < whole.length and piece.found_in(whole)


def _follows_from(field: Pairing, source: Pairing, anchors: Anchors) -> bool:
    """Whether the field is a function of the source: a label of a code, a sound of a name, a district of a village."""
    sides = ((source.a, field.a), (source.b, field.b))
    if any(((y.codes > 0) & (x.codes == 0)).mean() > 0.05 for x, y in sides):
        return False

    def holds(purity: float) -> bool:
        shown = any(determines(x, y, purity) for x, y in sides)
        return shown and all(determines(x, y, purity, least=0) for x, y in sides)

    def one_to_one() -> bool:
        return all(determines(y, x, least=0) for x, y in sides)

    if (field.role in NAMES and source.role not in NAMES) or field.role in _NEVER_IMPLIED:
        return source.role == field.role and holds(_ALWAYS) and one_to_one()
    if source.role in (Role.GIVEN, Role.MIDDLE, Role.FAMILY):
        # A rare surname also gives away its household's address, which is no copy of it.
        common = max(source.a.counts.values()) > _LARGER_THAN_A_HOUSEHOLD
        return holds(_ALWAYS) and (common or one_to_one() or _share_initials(source.a, field.a))
    if source.role in TIMES or len(anchors) < ENOUGH_ANCHORS:
        return holds(_ALWAYS)
    return holds(_TYPOS_APART) and not _helps(field, source, anchors)


def _share_initials(x: Sketch, y: Sketch) -> bool:
    both = [(one, other) for one, other in zip(x.cells, y.cells, strict=True) if one and other]
    return share(both, lambda cells: cells[0][0] == cells[1][0]) > 0.6


def _helps(area: Pairing, within: Pairing, anchors: Anchors) -> bool:
    """Whether an area agrees beyond chance where the place within it does not, as for people who moved nearby."""
    rows = zip(anchors.values(within.a, within.b), anchors.values(area.a, area.b), strict=True)
    agrees = [x == y for (here, there), (x, y) in rows if x and y and (here != there or not here)]
    return sum(agrees) - area.a.chance * len(agrees) > 0.02 * len(anchors)
