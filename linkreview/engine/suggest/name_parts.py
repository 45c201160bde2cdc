"""Brings two files' names, in however many columns each has them, to the same parts."""

import re
from dataclasses import dataclass, field

from linkreview.core.settings.files import Derivation, Derived
from linkreview.engine.records.names.columns import NameSplitter
from linkreview.engine.records.names.name_words import is_initials
from linkreview.engine.records.names.split import Layout
from linkreview.engine.records.names.split_column import beside_name
from linkreview.engine.records.names.written import is_east_asian, read_names
from linkreview.engine.records.table import Column
from linkreview.engine.suggest.column_pairs import overlap
from linkreview.engine.suggest.headings import NAMES, Role
from linkreview.engine.suggest.name_layouts import suggest_layouts
from linkreview.engine.suggest.sketch import Sketch, determines, joined, share

_PARTS: dict[Derivation, tuple[str, Role]] = {
    "given_name": ("given name", Role.GIVEN),
    "given_names": ("given names", Role.GIVEN),
    "middle_names": ("middle names", Role.MIDDLE),
    "family_name": ("family name", Role.FAMILY),
    "suffix": ("suffix", Role.SUFFIX),
    "sex": ("sex from title", Role.SEX),
}
# What the words beside a name tell, with the least share of rows that must tell it.
_TOLD: tuple[tuple[Role, Derivation, float], ...] = ((Role.SEX, "sex", 0.1), (Role.SUFFIX, "suffix", 0.001))
_SOMEONE_ELSE = re.compile(
    r"\b(hoh|head|householder|mother|father|parent|spouse|husband|wife|guardian|interviewer|enumerator|employer"
    r"|mere|pere|mutter|vater|madre|padre)s?\b"
).search
_ORDER_WORDS = {
    "given_first": "Given names come first",
    "family_first": "The family name comes first",
    "given_last": "The family name comes first and the given name last",
    "either": "The order changes from row to row, so it is learned for each name",
}


@dataclass
class NameColumns:
    """One file's columns. `unused` gives reasons for those taken out, and `fills` a stand-in for some of the rest."""

    sketches: list[Sketch]
    unused: dict[Sketch, str] = field(default_factory=dict)
    fills: dict[Sketch, Sketch] = field(default_factory=dict)

    def all(self, role: Role) -> list[Sketch]:
        return [sketch for sketch in self.sketches if sketch.role == role]

    def first(self, role: Role) -> Sketch | None:
        return max(self.all(role), key=lambda sketch: round(2 * sketch.filled), default=None)

    def put(self, new: list[Sketch], *old: Sketch) -> None:
        """The new columns take the place of the old."""
        place = self.sketches.index(old[0])
        self.sketches = [s for s in (*self.sketches[:place], *new, *self.sketches[place:]) if s not in old]

    def take_out(self, sketch: Sketch, why: str) -> None:
        self.sketches.remove(sketch)
        self.unused[sketch] = why


def with_names_in_parts(a: list[Sketch], b: list[Sketch]) -> list[NameColumns]:
    files = [NameColumns(list(a)), NameColumns(list(b))]
    wholes = [_own_whole_name(file) for file in files]
    for file, other, whole in zip(files, files[::-1], wholes[::-1], strict=True):
        if whole:
            _find_unnamed_parts(file, other, whole)
    for role, how, least in _TOLD:
        sources = [
            file.first(role) or _telling(file, whole, how, least) for file, whole in zip(files, wholes, strict=True)
        ]
        for file, source in zip(files, sources, strict=True):
            if all(sources) and source and source.role != role:
                why = "A title tells sex." if role == Role.SEX else "Sr and Jr are two people."
                file.sketches.append(source.derive(Derived(_PARTS[how][0], how, source.columns, why=why), role))
    for file, other, other_whole in zip(files, files[::-1], wholes[::-1], strict=True):
        for title in file.all(Role.TITLE):
            file.take_out(title, "A title tells no more than sex.")
        _use_initials(file, other)
        _join_pieces(file, other, other_whole)
    if any(wholes) and all(any(sketch.role in NAMES for sketch in file.sketches) for file in files):
        _split_wholes(files, wholes)
    return files


def _own_whole_name(file: NameColumns) -> Sketch | None:
    """The person's own, and not their mother's or their household head's."""
    parts = [part for role in (Role.GIVEN, Role.FAMILY) if (part := file.first(role))]
    for whole in file.all(Role.FULL_NAME):
        rows = (row for part in parts for row in zip(part.cells, whole.cells, strict=True) if all(row))
        holds_parts = not parts or share(rows, lambda row: row[0] in row[1]) > 0.75
        if holds_parts and not whole.list_separator and not _SOMEONE_ELSE(" ".join(whole.heading.words)):
            return whole
    return None


def _find_unnamed_parts(file: NameColumns, other: NameColumns, whole: Sketch) -> None:
    """Under any heading, a column of words that stand at one end of the other file's whole names is such a part."""
    lacking = [role for role in (Role.GIVEN, Role.FAMILY) if not file.first(role)]
    if not lacking or file.first(Role.FULL_NAME):
        return
    ends = {name.lower() for names, _ in read_names(whole.typed) for name in (*names[:1], *names[-1:])}
    found = [
        sketch
        for sketch in file.sketches
        if sketch.role in (Role.TEXT, Role.CODE) and sketch.heading.role is None
        if share(sketch.glance, lambda cell: len(cell) > 1 and cell.lower() in ends) > 0.4
        if all(overlap(sketch, theirs) < 0.3 for theirs in other.sketches)
    ]
    sexes = file.all(Role.SEX)
    found.sort(key=lambda sketch: not any(determines(sketch, sex, purity=0.7) for sex in sexes))
    for sketch, role in zip(found, lacking, strict=False):
        file.put([sketch.with_role(role)], sketch)


def _telling(file: NameColumns, whole: Sketch | None, how: Derivation, least: float) -> Sketch | None:
    """The column whose titles tell sex, or whose names have suffixes, in at least this share of rows."""
    for source in filter(None, (file.first(Role.TITLE), whole, file.first(Role.GIVEN), file.first(Role.FAMILY))):
        told = beside_name(Column.of(source.typed), how).cells() != ""
        if told.sum() >= max(3, least * len(told)):
            return source
    return None


def _use_initials(file: NameColumns, other: NameColumns) -> None:
    """A column of initials beside given names is of use only if the other file has nothing but initials."""
    given, theirs = file.first(Role.GIVEN), other.first(Role.GIVEN)
    for initials in file.all(Role.INITIALS):
        if given and theirs and share(theirs.glance, lambda cell: is_initials(cell[:2].rstrip())) > 0.8:
            file.take_out(given, "The other file has only initials.")
            file.put([initials.with_role(Role.GIVEN)], initials)
            given = None
        else:
            file.take_out(initials, "It is part of the given names.")


def _join_pieces(file: NameColumns, other: NameColumns, other_whole: Sketch | None) -> None:
    """Particles join their family name. So do two middle or family names that the other file holds in one cell."""
    particle, family = file.first(Role.PARTICLE), file.first(Role.FAMILY)
    if particle and family:
        file.put([joined([particle, family], Role.FAMILY)], family, particle)
    for role in (Role.MIDDLE, Role.FAMILY):
        pieces, theirs = [sketch for sketch in file.all(role) if sketch.filled > 0.6], other.all(role)
        if (
            len(pieces) > 1
            and share(zip(pieces[0].cells, pieces[1].cells, strict=True), lambda row: row[0] == row[1]) < 0.3
        ):
            in_one = (
                _with_names(theirs[0], 2)
                if len(theirs) == 1
                else not theirs and other_whole and _with_names(other_whole, 3)
            )
            if (in_one or 0) > 0.4:
                file.put([joined(pieces, role)], *pieces)
    given, middle, theirs_given = file.first(Role.GIVEN), file.first(Role.MIDDLE), other.first(Role.GIVEN)
    if given and middle and theirs_given and not other.first(Role.MIDDLE) and not other_whole:
        theirs_with_middles = _with_names(theirs_given, 2) - _with_names(given, 2)
        if theirs_with_middles > 0.4 * middle.filled:
            file.put([joined([given, middle], Role.GIVEN)], given, middle)


def _with_names(sketch: Sketch, least: int) -> float:
    """The share of cells that hold at least so many names."""
    return share(read_names(sketch.glance), lambda written: len(written.names) >= least)


def _split_wholes(files: list[NameColumns], wholes: list[Sketch | None]) -> None:
    layouts = suggest_layouts(wholes, [file.sketches for file in files])
    splitter = NameSplitter(
        [
            (whole.table, _derived("given_name", whole, layout))
            for whole, layout in zip(wholes, layouts, strict=True)
            if whole
        ],
        *(
            [s.table[name] for file in files for s in file.all(role) for name in s.columns]
            for role in (Role.GIVEN, Role.FAMILY)
        ),
    )
    wanted = _parts_wanted(files, wholes)
    for file, whole, layout in zip(files, wholes, layouts, strict=True):
        if whole is None:
            continue
        own = [file.first(_PARTS[how][1]) for how in wanted]
        gaps = zip(whole.cells, *(part.cells for part in own if part and part.role != Role.MIDDLE), strict=True)
        fills_gaps = share(gaps, lambda row: row[0] and row[1:] and not any(row[1:])) > 0.005
        new = []
        for how, part in zip(wanted, own, strict=True):
            if fills_gaps or not part:
                derived = whole.derive(_derived(how, whole, layout), _PARTS[how][1], splitter)
                new += [] if part else [derived]
                file.fills |= {part: derived} if part else {}
        file.put(new, whole)
        file.unused[whole] = f"It is made from {', '.join(part.name for part in own if part)}."


def _parts_wanted(files: list[NameColumns], wholes: list[Sketch | None]) -> list[Derivation]:
    """Those that both files can give. Middle names stay with the given name if one file keeps them there."""
    sides = list(zip(files, wholes, strict=True))
    middles = [1.0 if file.first(Role.MIDDLE) else _with_names(whole, 3) if whole else 0.0 for file, whole in sides]
    wanted: list[Derivation] = ["given_name", "middle_names", "family_name"]
    if min(middles) < 0.03:
        given = [_with_names(own, 2) for file, whole in sides if not whole and (own := file.first(Role.GIVEN))]
        # The syllables of a Chinese or Korean given name are written apart or together, and are no middle name.
        names = (whole or file.first(Role.GIVEN) for file, whole in sides)
        in_syllables = any(own and share(own.glance, is_east_asian) > 0.5 for own in names)
        wanted[:2] = ["given_names" if in_syllables or (given and given[0] > 0.4 * max(middles)) else "given_name"]
    return [how for how in wanted if all(whole or file.first(_PARTS[how][1]) for file, whole in sides)]


def _derived(how: Derivation, whole: Sketch, layout: Layout) -> Derived:
    why = f"{_ORDER_WORDS[layout.order]}, unless a comma or capitals mark the family name."
    return Derived(_PARTS[how][0], how, whole.columns, order=layout.order, family_names=layout.family_names, why=why)
