"""Everything that can be suggested from the columns alone: ids, households, fields, recodes and derived columns."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.design import Side
from linkreview.core.settings.fields_and_passes import Field, LeftOut
from linkreview.core.settings.files import FileSettings, Recode
from linkreview.engine.records.prepare import prepare
from linkreview.engine.records.table import Table
from linkreview.engine.suggest.anchors import Anchors, find_anchors
from linkreview.engine.suggest.column_pairs import Pairing
from linkreview.engine.suggest.fields import OVER_THE_LIMIT, OWN_NUMBERING, Choice, choose_fields, why_unusable
from linkreview.engine.suggest.headings import BIRTH, PERSONAL, TIMES, Role
from linkreview.engine.suggest.key_columns import names_a_record, suggest_household, suggest_id
from linkreview.engine.suggest.placeholders import with_placeholders, with_written_blanks
from linkreview.engine.suggest.recodes import suggest_recodes
from linkreview.engine.suggest.roles import KIND_OF_ROLE, ROLE_OF_KIND, with_roles
from linkreview.engine.suggest.row_sample import sample_rows
from linkreview.engine.suggest.sketch import Sketch

_DOING = "Looking at the columns"
_NO_PARTNER = "The other file has nothing to compare it with."


@dataclass(frozen=True)
class _File:
    """`settings` has its id and household filled in. `unusable` gives reasons by column."""

    side: Side
    settings: FileSettings
    sketches: list[Sketch]
    unusable: dict[str, str]

    @property
    def usable(self) -> list[Sketch]:
        return [sketch for sketch in self.sketches if sketch.name not in self.unusable]


def suggest_columns(a: Table, b: Table, settings: Settings, progress: Progress) -> tuple[Settings, tuple[str, ...]]:
    """The settings with what they leave open filled in, and warnings. The tables are as read, not yet prepared."""
    progress.report(_DOING, 0.0)
    file_a = _look_at("a", settings, _sketches(a, settings.a))
    progress.report(_DOING, 0.3)
    one_file = a is b and settings.a == settings.b
    file_b = _look_at("b", settings, file_a.sketches if one_file else _sketches(b, settings.b))
    progress.report(_DOING, 0.6)
    if settings.fields is None:
        choice = choose_fields(file_a.usable, file_b.usable)
        if not choice.kept:
            raise _nothing_to_compare(a, b)
        fields = _new_fields(choice.kept)
        # Nobody expects the numbers of the households or the records to be compared.
        own = (*(file_a.settings.id or ()), *(file_a.settings.household or ()))
        warned = [(name, why) for name, why in choice.warned if not (name in own and why == OWN_NUMBERING)]
        warnings = [f"Column '{name}' is left out. {why}" for name, why in warned]
        warnings += _left_out_warnings(file_a, choice) + _left_out_warnings(file_b, choice)
    else:
        given = [_pairing_of(field, file_a, file_b) for field in settings.fields]
        wants_recodes = settings.a.recodes is None or settings.b.recodes is None
        choice = Choice(given, find_anchors(given if wants_recodes and not one_file else []), {"a": {}, "b": {}}, [])
        fields = tuple(map(_completed, settings.fields, given))
        warnings = []
    for old, new, pairing in zip(settings.fields or [None] * len(fields), fields, choice.kept, strict=True):
        if new.missing and (old is None or old.missing is None):
            warnings += _placeholder_warning(new, pairing)
    keys = {key.partition(":")[0] for blocking in settings.passes or () for key in blocking.keys}
    for field in block_only_fields(a.columns, b.columns, settings.replace(a=file_a.settings, fields=fields)):
        if field.name in keys:
            choice.kept.append(_pairing_of(field, file_a, file_b))
            fields += (_completed(field, choice.kept[-1]),)
    warnings += _file_warnings(file_a, settings) + _file_warnings(file_b, settings)
    recodes_a, recodes_b = _recodes(choice.kept, choice.anchors, settings)
    completed = settings.replace(
        a=_completed_file(file_a.settings, recodes_a, _used(choice, "a")),
        b=_completed_file(file_b.settings, recodes_b, _used(choice, "b")),
        fields=fields,
        left_out=(*_left_out(file_a, choice, settings), *_left_out(file_b, choice, settings)),
    )
    return completed, tuple(dict.fromkeys(warnings))


def block_only_fields(columns_a: Iterable[str], columns_b: Container[str], settings: Settings) -> list[Field]:
    """A field for each column that both files have and no field is named for, by which a pass can name it."""
    taken = {*(field.name for field in settings.fields or ()), *(settings.a.id or ())}
    shared = (name for name in columns_a if name in columns_b and name not in taken and ":" not in name)
    return [Field(name, (name,), (name,), use="block", why="A blocking pass names it.") for name in shared]


def _nothing_to_compare(a: Table, b: Table) -> InputError:
    if a is b:
        return InputError(f"{a.name} has no column that tells its records apart. Check that it is the right file.")
    single = "".join(
        f"{table.name} was read as one column: check its separator. " for table in (a, b) if len(table.columns) == 1
    )
    return InputError(
        f"{a.name} and {b.name} seem to have no columns that can be compared. {single}"
        "Pair their columns on the Files page, or as fields in a settings file."
    )


def _sketches(table: Table, given: FileSettings) -> list[Sketch]:
    if given.filter or given.recodes or given.derived:
        table = prepare(table, given.replace(id=(), household=())).compared
    rows = sample_rows(table)
    sketches = [replace(Sketch.of(table, rows, name), date_order=given.date_orders.get(name)) for name in table.columns]
    return with_placeholders(with_roles([with_written_blanks(sketch) for sketch in sketches]))


def _look_at(side: Side, settings: Settings, sketches: list[Sketch]) -> _File:
    given: FileSettings = getattr(settings, side)
    table = sketches[0].table
    ids = suggest_id(sketches) if given.id is None else tuple(_as_headed(name, table) for name in given.id)
    for name in given.household or ():
        table[name]  # refuses a column that the file lacks
    household = suggest_household(sketches) if given.household is None else given.household
    unusable = {s.name: why for s in sketches if (why := why_unusable(s, s.name in ids, given.id is not None))}
    unusable |= {entry.column: entry.why for entry in settings.left_out if entry.file == side}
    return _File(side, given.replace(id=ids, household=household), sketches, unusable)


def _as_headed(name: str, table: Table) -> str:
    """One `--id` serves two files, though one program writes its headings in capitals and another does not."""
    alike = [column for column in table.columns if column.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else name


def _file_warnings(file: _File, settings: Settings) -> list[str]:
    table, given = file.sketches[0].table, getattr(settings, file.side)
    left_out = [entry.column for entry in settings.left_out if entry.file == file.side and settings.fields is None]
    warnings = [
        f"The settings name a column '{name}' that {table.name} does not have, so that setting does nothing."
        for name in (*given.date_orders, *left_out)
        if name not in table.columns
    ]
    if given.id is None and not file.settings.id:
        warnings += [
            f"Column '{sketch.name}' of {table.name} has empty or repeated values, so the ids are the row numbers."
            for sketch in file.sketches
            if names_a_record(sketch)
        ]
    return warnings


def _new_fields(pairings: list[Pairing]) -> tuple[Field, ...]:
    names: dict[Pairing, str] = {}
    for pairing in pairings:
        name = _field_name(pairing)
        while name in names.values():
            name += " (again)"
        names[pairing] = name
    given, family = (next((p for p in pairings if p.role == role), None) for role in (Role.GIVEN, Role.FAMILY))
    swaps = {given: names[family], family: names[given]} if given and family else {}
    return tuple(
        _completed(
            Field(
                name,
                pairing.a.columns,
                pairing.b.columns,
                list_separator=pairing.a.list_separator or pairing.b.list_separator,
                swaps_with=swaps.get(pairing),
                or_a=tuple(sketch.columns for sketch in pairing.or_a) or None,
                or_b=tuple(sketch.columns for sketch in pairing.or_b) or None,
                why=pairing.why + _alternatives_note(pairing),
            ),
            pairing,
        )
        for pairing, name in names.items()
    )


def _alternatives_note(pairing: Pairing) -> str:
    names = " or ".join(dict.fromkeys(sketch.name for sketch in (*pairing.or_a, *pairing.or_b)))
    if not names:
        return ""
    return (
        f" Where it is blank, {names} stands in." if pairing.role in TIMES else f" {names} counts if it agrees better."
    )


def _field_name(pairing: Pairing) -> str:
    plain = [sketch for sketch in (pairing.a, pairing.b) if len(sketch.columns) == 1]
    if plain:
        # A colon would read as "field:part" in a blocking key.
        return min(plain, key=lambda sketch: (sketch.heading.meaningless, bool(sketch.derived))).name.replace(":", " ")
    if pairing.role != Role.DATE:
        return {Role.ADDRESS: "address", Role.FAMILY: "family name"}.get(pairing.role, pairing.role)
    event = pairing.a.heading.event
    return "date of birth" if event == BIRTH else f"{event} date".strip()


def _pairing_of(field: Field, a: _File, b: _File) -> Pairing:
    (main_a, *or_a), (main_b, *or_b) = (
        [_sketch_of(field, own, file) for own in field.groups(file.side)] for file in (a, b)
    )
    return Pairing(main_a, main_b, field.why, tuple(or_a), tuple(or_b))


def _sketch_of(field: Field, columns: tuple[str, ...], file: _File) -> Sketch:
    table, rows = file.sketches[0].table, file.sketches[0].rows
    for name in columns:
        table[name]  # refuses a column that the file lacks
    parts = [sketch for name in columns for sketch in file.sketches if sketch.name == name]
    roles = [part.role for part in parts]
    role = roles[0]
    if len(parts) > 1:
        role = Role.ADDRESS if Role.ADDRESS in roles else Role.FULL_NAME if Role.FAMILY in roles else Role.TEXT
        role = Role.DATE if roles == [Role.YEAR, Role.MONTH, Role.DAY] else role
    if (
        field.kind in ROLE_OF_KIND
        and field.kind != KIND_OF_ROLE.get(role, "code")
        and (field.kind, role) != ("code", Role.SEX)
    ):
        role = ROLE_OF_KIND[field.kind]
    if len(parts) == 1 and role == parts[0].role:
        return parts[0]
    role = Role.TEXT if role == Role.DATE and len(parts) not in (1, 3) else role
    sketch = replace(Sketch.of(table, rows, *columns), role=role, date_order=parts[0].date_order)
    return with_placeholders([with_written_blanks(sketch)])[0]


def _completed(field: Field, pairing: Pairing) -> Field:
    missing = tuple(
        sorted({value for sketch in (*pairing.sketches("a"), *pairing.sketches("b")) for value in sketch.missing})
    )
    return field.replace(
        kind=field.kind or KIND_OF_ROLE.get(pairing.role, "code"),
        missing=missing if field.missing is None else field.missing,
    )


def _recodes(pairings: list[Pairing], anchors: Anchors, settings: Settings) -> tuple[list[Recode], list[Recode]]:
    """Half a translation would do harm, so a field gets none if it needs a table in a file whose tables are given."""
    found = [suggest_recodes(pairing, anchors) for pairing in pairings]
    allowed = [
        (x, y) for x, y in found if (not x or settings.a.recodes is None) and (not y or settings.b.recodes is None)
    ]
    return [x for x, _ in allowed if x], [y for _, y in allowed if y]


def _completed_file(given: FileSettings, recodes: list[Recode], used: list[Sketch]) -> FileSettings:
    once_each = tuple({recode.column: recode for recode in recodes}.values())
    return given.replace(
        recodes=once_each if given.recodes is None else given.recodes,
        derived=(
            *(given.derived or ()),
            *{sketch.derived.name: sketch.derived for sketch in used if sketch.derived}.values(),
        ),
    )


def _used(choice: Choice, side: Side) -> list[Sketch]:
    return [sketch for pairing in choice.kept for sketch in pairing.sketches(side)]


def _unused(file: _File, choice: Choice) -> list[Sketch]:
    used = _used(choice, file.side)
    names = {name for sketch in used for name in (sketch.derived.columns if sketch.derived else sketch.columns)}
    for derived in reversed(file.settings.derived or ()):
        names.update(derived.columns if derived.name in names else ())
    return [sketch for sketch in file.sketches if sketch.name not in names]


def _left_out(file: _File, choice: Choice, settings: Settings) -> list[LeftOut]:
    reasons = choice.reasons[file.side] | file.unusable
    otherwise = _NO_PARTNER if settings.fields is None else "No field uses it."
    return [LeftOut(file.side, sketch.name, reasons.get(sketch.name, otherwise)) for sketch in _unused(file, choice)]


def _left_out_warnings(file: _File, choice: Choice) -> list[str]:
    """Nothing personal is dropped in silence. A column that only repeats another loses nothing."""
    warnings, reasons = [], choice.reasons[file.side] | file.unusable
    for sketch in _unused(file, choice):
        role = next((role for role in (sketch.role, sketch.heading.role) if role in PERSONAL), None)
        if not sketch.counts:
            warnings.append(f"Column '{sketch.name}' is left out. {reasons[sketch.name]}")
        elif role and sketch.name not in reasons:
            column = sketch.table[sketch.name]
            filled = column.counts()[column.values != ""].sum()
            why = _NO_PARTNER if role == sketch.role else f"They could not be read as {role}."
            warnings.append(
                f"Column '{sketch.name}' of {sketch.table.name}, with {filled:,} {role}, is left out. {why}"
            )
    if over := sum(why == OVER_THE_LIMIT for why in choice.reasons["a"].values()):
        warnings.append(f"{OVER_THE_LIMIT} The other shared columns, {over} in all, are left out.")
    return warnings


def _placeholder_warning(field: Field, pairing: Pairing) -> list[str]:
    """Only placeholders that fill a noticeable share of a column are worth a warning; the settings list them all."""
    blanked = max((s.cells.count("") - s.typed.count("")) / max(len(s.rows), 1) for s in (pairing.a, pairing.b))
    listed = ", ".join(f"'{value}'" for value in (field.missing or ())[:6])
    return [f"In '{field.name}', these placeholders count as missing: {listed}."] if blanked >= 0.001 else []
