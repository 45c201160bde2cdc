"""What was understood about a file, with an override for each part."""

from functools import partial

from PySide6.QtWidgets import QWidget

from linkreview.core.settings.files import DateOrder, FileSettings
from linkreview.engine.records.dates import ORDER_NAMES
from linkreview.engine.records.delimited import SEPARATORS
from linkreview.engine.records.readers import FORMAT_NAMES
from linkreview.gui.files.draft import Change, Inspection, Preview
from linkreview.gui.files.setting_labels import ENCODINGS, encoding_name, separator_name
from linkreview.gui.widgets.controls import Choice, clear, column, holding, row, scrolling
from linkreview.gui.widgets.forms import Picker, form, line, spin
from linkreview.gui.widgets.text import Label

_AUTOMATIC = "Automatic"


def _automatic(found: str | None) -> str:
    return f"{_AUTOMATIC}: {found}" if found else _AUTOMATIC


class ReadingTab(QWidget):
    def __init__(self, change: Change, draft: FileSettings, from_file: bool) -> None:
        super().__init__()
        self._change, self._orders = change, dict(draft.date_orders)
        self._inspection: Inspection | None = None
        reading = draft.reading
        encodings = ENCODINGS | ({reading.encoding: encoding_name(reading.encoding)} if reading.encoding else {})
        self.format = Choice("Format", {None: _AUTOMATIC, **FORMAT_NAMES}, self._set_format)
        self.sheet = Choice("Sheet", {None: _AUTOMATIC}, lambda value: change(sheet=value))
        self.encoding = Choice("Encoding", {None: _AUTOMATIC, **encodings}, lambda value: change(encoding=value))
        separators: dict[str | None, str] = {None: _AUTOMATIC}
        separators.update((SEPARATORS | {" ": "Space", "": "Other"}).items())
        self.separator = Choice("Separator", separators, self._set_separator)
        other = reading.separator not in separators
        self.other = line("Other separator", (reading.separator or "") * other, on_edit=self._set_separator)
        self.other.setMaxLength(1)
        self.other.setMaximumWidth(50)
        self.header = spin("Header line", -1, 10_000, _shown(reading.header_row), self._set_rows, _AUTOMATIC)
        self.footer = spin("Rows to skip at the end", -1, 100, _shown(reading.footer_rows), self._set_rows, _AUTOMATIC)
        self.labelled = Picker("Read as labels", lambda: change(labelled=self.labelled.value), most=50)
        self.labelled.show_value((), reading.labelled)
        if reading.sheet:
            self.sheet.set_options({None: _AUTOMATIC, reading.sheet: reading.sheet})
        self.format.set_value(reading.format)
        self.sheet.set_value(reading.sheet)
        self.encoding.set_value(reading.encoding)
        self.separator.set_value("" if other else reading.separator)
        self._separators = holding(row((self.separator, 1), self.other))
        self._form = form(
            ("Format", self.format),
            ("Sheet", self.sheet),
            ("Encoding", self.encoding),
            ("Separator", self._separators),
            ("Header line (0 if none)", self.header),
            ("Rows to skip at the end", self.footer),
            ("Read as labels", self.labelled),
        )
        self.other.setVisible(other)
        overrides = holding(column(self._form, None))
        self._form.setRowVisible(self.labelled, bool(reading.labelled))
        overrides.setEnabled(from_file)

        self.notes, self.accents = Label(wrap=True), Label(wrap=True)
        self.orders: dict[str, Choice] = {}
        self._dates = column()
        self.dates = holding(column(Label("Order of day and month", "muted"), self._dates))
        findings = column(
            column(Label("Skipped rows and other notes", "muted"), self.notes),
            column(Label("Accented values: if they look wrong, change the encoding", "muted"), self.accents),
            self.dates,
            None,
            spacing=18,
        )
        self.setLayout(row((scrolling(overrides), 1), (scrolling(findings), 1), spacing=24))

    def show_preview(self, preview: Preview, inspection: Inspection) -> None:
        if inspection is self._inspection:
            return
        self._inspection = inspection
        found, reading = inspection.source.understood, inspection.reading
        sheets = {name: name for name in found.sheets}
        self.sheet.set_options({None: _AUTOMATIC, **sheets})
        for box, override, text in (
            (self.format, reading.format, found.format and FORMAT_NAMES[found.format]),
            (self.sheet, reading.sheet, found.sheet),
            (self.encoding, reading.encoding, found.encoding and encoding_name(found.encoding)),
            (self.separator, reading.separator, found.separator and separator_name(found.separator)),
        ):
            box.setItemText(0, _automatic(None if override else text))
        header = str(found.header_row or "none") if reading.header_row is None else None
        self.header.setSpecialValueText(_automatic(header))
        self.labelled.show_value(list(found.value_labels), reading.labelled)
        for widget, applies in (
            (self.sheet, found.sheet),
            (self.encoding, found.encoding),
            (self._separators, found.separator),
            (self.header, found.header_row is not None),
            (self.footer, found.header_row is not None),
            (self.labelled, found.value_labels),
        ):
            self._form.setRowVisible(widget, bool(applies))
        notes = [note.partition(": ")[2] for note in found.notes()]
        self.notes.setText("\n".join(note[:1].upper() + note[1:] for note in notes) or "Nothing was skipped.")
        self.accents.setText(",  ".join(value[:40] for value in inspection.accented) or "There are none.")
        self._show_dates(inspection, preview.settings.date_orders)

    def _show_dates(self, inspection: Inspection, suggested: dict[str, DateOrder]) -> None:
        clear(self._dates)
        self.orders = {}
        for name, dates in inspection.dates.items():
            order = dates.order or (None if name in self._orders else suggested.get(name))
            unset = _automatic(ORDER_NAMES[order]) if order else f"Choose one: {dates.ambiguous} could be either"
            box = Choice(f"Date order of {name}", {None: unset, **ORDER_NAMES}, partial(self._set_order, name))
            box.set_value(self._orders.get(name))
            self.orders[name] = box
        self._dates.addLayout(
            form(*self.orders.items()) if self.orders else row(Label("No column leaves room for doubt."))
        )

    def _set_format(self, kind: str | None) -> None:
        self._change(format=kind, layout=None)

    def _set_separator(self, _: object = None) -> None:
        other = self.separator.value == ""
        self.other.setVisible(other)
        self._change(separator=(self.other.text().strip('"') or None) if other else self.separator.value)

    def _set_rows(self) -> None:
        header, footer = (None if box.value() < 0 else box.value() for box in (self.header, self.footer))
        self._change(header_row=header, footer_rows=footer)

    def _set_order(self, name: str, order: DateOrder | None) -> None:
        self._orders.pop(name, None)
        self._orders |= {name: order} if order else {}
        self._change(date_orders=dict(self._orders))


def _shown(number: int | None) -> int:
    return -1 if number is None else number
