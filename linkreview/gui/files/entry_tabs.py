"""The derived columns and the filter: lists with one line of controls for each entry."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from linkreview.core.settings.files import Condition, Derived
from linkreview.gui.files.draft import Change, Inspection, Preview
from linkreview.gui.files.typed_values import listed, unlisted
from linkreview.gui.widgets.controls import Action, Choice, button, column, holding, named, row, scrolling
from linkreview.gui.widgets.forms import Picker, line, spin
from linkreview.gui.widgets.text import Label

_DERIVATIONS = {
    "year": "the year of",
    "month": "the month of",
    "day": "the day of",
    "year_minus_age": "a year minus an age",
    "join": "these, joined",
    "split": "one part of",
    "given_name": "the given name in",
    "middle_names": "the middle names in",
    "given_names": "all given names in",
    "family_name": "the family name in",
    "suffix": "the Jr or Sr in",
    "sex": "the sex, by the title in",
}
_TESTS = {
    "is": "is one of",
    "is_not": "is none of",
    "at_least": "is at least",
    "at_most": "is at most",
    "filled": "is not blank",
    "blank": "is blank",
}


class DerivedLine(QWidget):
    def __init__(self, start: Derived | None, changed: Action) -> None:
        super().__init__()
        self._start = start = start or Derived("", "year", ())
        self._changed = changed
        self.name = line("Name of the new column", start.name, "Name", changed)
        self.name.setMaximumWidth(160)
        self.how = Choice("How it is made", _DERIVATIONS, self._edited)
        self.how.set_value(start.how)
        self.columns = Picker("Made from", self._edited, "Choose…", most=4)
        self.columns.show_value((), start.columns)
        self.year = spin("Year of the ages", 1000, 3000, start.year or 2021, changed)
        self.year.setPrefix("age in ")
        self.separator = line("Separator", start.separator.strip(), "space", changed, "What goes between the parts")
        self.separator.setMaximumWidth(64)
        self.part = named(spin("Part", -20, 20, start.part, changed), "Part", "1 is the first part, and -1 the last")
        self.part.setPrefix("part ")
        self.setLayout(row(self.name, Label("is"), self.how, (self.columns, 1), self.year, self.separator, self.part))
        self._show_what_applies()

    @property
    def value(self) -> Derived | None:
        how, columns = self.how.value, self.columns.value
        if not columns:
            return None
        separator = self._start.separator
        made = self._start.replace(
            name=self.name.text().strip() or f"{columns[0]}_{how}",
            how=how,
            columns=columns,
            year=self.year.value() if self._needs_year else None,
            separator=separator if self.separator.text() == separator.strip() else self.separator.text() or " ",
            part=self.part.value(),
        )
        return made if made == self._start else made.replace(why="")

    def offer(self, names: Sequence[str]) -> None:
        own = self.value.name if self.value else None
        self.columns.show_value([name for name in names if name != own], self.columns.value)

    @property
    def _needs_year(self) -> bool:
        return self.how.value == "year_minus_age" and len(self.columns.value) == 1

    def _edited(self, _: object = None) -> None:
        self._show_what_applies()
        self._changed()

    def _show_what_applies(self) -> None:
        self.year.setVisible(self._needs_year)
        self.separator.setVisible(self.how.value in ("join", "split"))
        self.part.setVisible(self.how.value == "split")


class ConditionLine(QWidget):
    def __init__(self, start: Condition | None, changed: Action) -> None:
        super().__init__()
        self._changed = changed
        self.column = Picker("Column to test", changed, "Choose…", most=1)
        self.column.show_value((), (start.column,) if start else ())
        self.test = Choice("Test", _TESTS, self._edited)
        self.test.set_value(start.test if start else "is")
        self.values = line("Values", listed(start.values if start else ()), on_edit=changed)
        self.setLayout(row(self.column, self.test, (self.values, 1)))
        self._show_what_applies()

    @property
    def value(self) -> Condition | None:
        needs_values = self.values.isEnabled()
        values = unlisted(self.values.text()) if needs_values else ()
        complete = self.column.value and (values or not needs_values)
        return Condition(self.column.value[0], self.test.value, values) if complete else None

    def offer(self, names: Sequence[str]) -> None:
        self.column.show_value(names, self.column.value)

    def _edited(self, _: object) -> None:
        self._show_what_applies()
        self._changed()

    def _show_what_applies(self) -> None:
        test = self.test.value
        self.values.setEnabled(test not in ("blank", "filled"))
        hints = {"is": "Values, with ; between them", "at": "A number, or a date such as 1955-04-03"}
        self.values.setPlaceholderText(hints.get(test[:2], ""))


class _EntriesTab(QWidget):
    """`setting` names the list in FileSettings. A line that is not yet complete counts for nothing."""

    def __init__(self, change: Change, setting: str, make_line: Any, hint: str, add: str) -> None:
        super().__init__()
        self._change, self._setting, self._make_line = change, setting, make_line
        self._names: list[str] | None = None
        self.lines: list[Any] = []
        self._list = column(None)
        self.add = button(add, lambda: self._add(None))
        self.setLayout(column(Label(hint, "muted", wrap=True), (scrolling(self._list), 1), row(self.add, None)))

    def show_preview(self, preview: Preview, inspection: Inspection) -> None:
        settings, first = preview.settings, self._names is None
        self._names = [
            *(settings.columns or inspection.source.table.columns),
            *(one.name for one in settings.derived or ()),
        ]
        for entry in (getattr(settings, self._setting) or ()) if first else ():
            self._add(entry)
        for one in self.lines:
            one.offer(self._names)

    def _add(self, entry: object) -> None:
        made = self._make_line(entry, self._edited)
        made.offer(self._names or ())

        def remove() -> None:
            self.lines.remove(made)
            holder.hide()
            holder.deleteLater()
            self._edited()

        holder = holding(row((made, 1), button("Remove", remove, "flat")))
        self._list.insertWidget(self._list.count() - 1, holder)
        self.lines.append(made)

    def _edited(self) -> None:
        self._change(**{self._setting: tuple(one.value for one in self.lines if one.value)})


class DerivedTab(_EntriesTab):
    def __init__(self, change: Change) -> None:
        hint = (
            "New columns that can be compared like any other. For a year minus an age, choose the date or year and "
            "then the age; or the age alone, and type the year."
        )
        super().__init__(change, "derived", DerivedLine, hint, "Add a column")


class FilterTab(_EntriesTab):
    def __init__(self, change: Change) -> None:
        hint = "Only the records that meet every condition are linked. With no condition, all are."
        super().__init__(change, "filter", ConditionLine, hint, "Add a condition")
