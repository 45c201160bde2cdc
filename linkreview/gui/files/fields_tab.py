"""Which columns pair up, how they are compared and why, and which are left out."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from linkreview.core.settings.design import SIDES
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.comparators import KIND_NAMES
from linkreview.engine.records.column_profiles import Profile
from linkreview.engine.records.prepare import Records
from linkreview.gui.files import edits, setting_labels
from linkreview.gui.files.field_dialog import FieldDialog
from linkreview.gui.page import Page
from linkreview.gui.theme import colours
from linkreview.gui.widgets.controls import button, column, row
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import ElidedLabel, shortened

_HEADERS = ("Field", "Column in A", "Column in B", "Compared as", "Filled A", "Filled B", "Commonest values", "Why")
_FILLED = (4, 5)
_WHY = 7
_MOSTLY_BLANK = 0.5
_USES = {"block": "Blocking only", "off": "Left out"}

Profiles = dict[tuple[str, str], Profile]


@dataclass(frozen=True)
class _Row:
    """A field, or a column that none uses."""

    a: tuple[str, ...]
    b: tuple[str, ...]
    why: str
    field: Field | None = None
    warning: str = ""


class FieldsTab(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page, self._linkage = page, page.linkage
        self._rows: list[_Row] = []
        self._profiles: Profiles = {}
        self._profiled: list[Records] = []
        self.table = LazyTable("Fields and the columns that are left out")
        self.table.setSelectionMode(LazyTable.SelectionMode.SingleSelection)
        self.table.row_chosen.connect(self._show_choice)
        self.table.row_opened.connect(self._edit)
        self.detail = ElidedLabel(role="muted")
        self.edit = button("Edit…", self._edit, tip="Columns, kind, levels, missing codes and priors")
        self.toggle = button("Leave out", self._toggle)
        self.add = button("Add a field…", lambda: FieldDialog(page, None).open())
        self.setLayout(column((self.table, 1), row(self.edit, self.toggle, self.add, (self.detail, 1))))

    def refresh(self) -> None:
        settings, warnings = self._linkage.settings, self._linkage.warnings
        self._rows = [
            _Row(field.a, field.b, field.why, field, " ".join(text for text in warnings if f"'{field.name}'" in text))
            for field in settings.fields or ()
        ]
        used = {(side, name) for field in settings.fields or () for side in SIDES for name in field.columns(side)}
        # Columns of one name that are left out of both files share a row.
        left_out: dict[tuple[str, str], set[str]] = {}
        for entry in settings.left_out:
            if (entry.file, entry.column) not in used:
                left_out.setdefault((entry.column, entry.why), set()).add(entry.file)
        self._rows += [
            _Row((name,) * ("a" in sides), (name,) * ("b" in sides), why) for (name, why), sides in left_out.items()
        ]
        both = [records for side in SIDES if (records := self._linkage.records(side))]
        if both and both != self._profiled:
            self._profiled = both
            self._page.run("Counting values", lambda _: _profiles(both), self._take, quiet=True, key="files/values")
        self._draw()

    def _take(self, profiles: Profiles) -> None:
        self._profiles = profiles
        self._draw()

    def _draw(self) -> None:
        chosen, scrolled = self.table.current_row, self.table.verticalScrollBar().value()
        cells = [self._cells(one) for one in self._rows]
        self.table.show_list(_HEADERS, cells, colour=self._colour, tip=lambda r, c: self._tip(r, c) or cells[r][c])
        if 0 <= chosen < len(cells):
            self.table.selectRow(chosen)
        self.table.verticalScrollBar().setValue(scrolled)
        self._show_choice()

    def _least_filled(self, one: _Row, side: str) -> Profile | None:
        found = [self._profiles[side, name] for name in getattr(one, side) if (side, name) in self._profiles]
        return min(found, key=lambda profile: profile.filled, default=None)

    def _cells(self, one: _Row) -> list[str]:
        profiles = [self._least_filled(one, side) for side in SIDES]
        field = one.field
        return [
            field.name if field else "",
            *(" or ".join(map(" + ".join, field.groups(side) if field else [getattr(one, side)])) for side in SIDES),
            _USES.get(field.use) or KIND_NAMES[field.kind or "text"] if field else _USES["off"],
            *(setting_labels.filled(profile) if profile else "" for profile in profiles),
            shortened(next((setting_labels.commonest(profile) for profile in profiles if profile), ""), 34),
            one.warning or one.why,
        ]

    def _colour(self, number: int, place: int) -> str | None:
        one = self._rows[number]
        if not one.field or one.field.use == "off":
            return colours().muted
        profile = self._least_filled(one, SIDES[_FILLED.index(place)]) if place in _FILLED else None
        worrying = (profile and profile.completeness < _MOSTLY_BLANK) or (place == _WHY and one.warning)
        return colours().warning if worrying else None

    def _tip(self, number: int, place: int) -> str:
        one = self._rows[number]
        if place == _WHY:
            return f"{one.warning}\n{one.why}".strip()
        return "\n".join(
            f"{side.upper()}, {name}: {found.distinct:,} different values; "
            f"{setting_labels.commonest_with_counts(found)}"
            for side in SIDES
            for name in getattr(one, side)
            if place >= _FILLED[0] and (found := self._profiles.get((side, name)))
        )

    def _chosen(self) -> _Row | None:
        return self._rows[self.table.current_row] if 0 <= self.table.current_row < len(self._rows) else None

    def _show_choice(self) -> None:
        one, writable = self._chosen(), not self._linkage.read_only
        # A field added before the suggestions have come would be the only one.
        self.add.setEnabled(writable and bool(self._rows or not self._page.workspace.jobs.busy))
        self.edit.setEnabled(writable and bool(one and one.field))
        self.toggle.setEnabled(writable and bool(one))
        self.toggle.setText("Leave out" if not one or (one.field and one.field.use != "off") else "Use it")
        self.detail.setText(f"{one.warning} {one.why}".strip() if one else "Choose a row to change it.")

    def _edit(self) -> None:
        if (one := self._chosen()) and not self._linkage.read_only:
            FieldDialog(self._page, one.field.name if one.field else None, one.a, one.b).open()

    def _toggle(self) -> None:
        one = self._chosen()
        if not one or not one.field:
            self._edit()
            return
        fields = [
            field.replace(use="compare" if field.use == "off" else "off") if field.name == one.field.name else field
            for field in edits.editable_fields(self._linkage)
        ]
        with self._page.notice.catching():
            self._linkage.choose(edits.with_fields(edits.with_derived_kept(self._linkage), fields))


def _profiles(both: Sequence[Records]) -> Profiles:
    return {(side, name): one for side, own in zip(SIDES, both, strict=True) for name, one in own.profiles.items()}
