"""The blocking passes, with the number of pairs that they compare."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from linkreview.core.errors import InputError
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import key_names
from linkreview.gui.files import edits
from linkreview.gui.files.key_labels import key_label, pass_label
from linkreview.gui.files.workload import Workload
from linkreview.gui.page import Page
from linkreview.gui.widgets.cards import Figure
from linkreview.gui.widgets.controls import button, column, row
from linkreview.gui.widgets.editor import Editor
from linkreview.gui.widgets.forms import Picker
from linkreview.gui.widgets.table import LazyTable
from linkreview.gui.widgets.text import Label, count

_MOST_COUNTED_UNSEEN = 500_000


class BlockingTab(QWidget):
    counted = Signal()

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page, self._linkage = page, page.linkage
        self.workload: Workload | None = None
        self._counted: object = None
        self.hint = Label(role="muted", wrap=True)
        self.table = LazyTable("Blocking passes")
        self.table.setSelectionMode(LazyTable.SelectionMode.SingleSelection)
        self.table.row_chosen.connect(self._enable)
        self.table.row_opened.connect(self._edit)
        self.add = button("Add a pass…", lambda: PassDialog(page, None).open())
        self.edit = button("Edit…", self._edit)
        self.remove = button("Remove", self._remove)
        self.every_pair = button("Compare every pair", lambda: self._choose(()))
        self.suggest = button("Suggest again", lambda: self._choose(None))
        self.pairs, self.time, self.never = map(Figure, ("Pairs compared", "Time to compare them", "Never compared"))
        buttons = row(self.add, self.edit, self.remove, None, self.every_pair, self.suggest)
        figures = column(self.pairs, self.time, self.never, None, spacing=14)
        self.setLayout(row((column(self.hint, (self.table, 1), buttons), 4), (figures, 1), spacing=20))

    @property
    def _passes(self) -> tuple[Pass, ...]:
        return self._linkage.settings.passes or ()

    def refresh(self) -> None:
        encoded, passes = self._linkage.encoded, self._linkage.settings.passes
        # Counting goes through every record of the larger file, which is worth it only while this tab is on show.
        is_small = encoded is None or encoded.stored.n_a + encoded.stored.n_b <= _MOST_COUNTED_UNSEEN
        wanted = self.isVisible() or (is_small and self._linkage.fit is None)
        if (encoded, passes) != self._counted or not (wanted or self.workload):
            self._counted, self.workload = (encoded, passes) if wanted else None, None
            self._page.workspace.jobs.cancel("files/pairs")
            if encoded and passes is not None and wanted:
                self._page.run(
                    "Counting pairs",
                    lambda progress: Workload.of(encoded.comparison, passes, progress),
                    self._take,
                    quiet=True,
                    key="files/pairs",
                )
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if self._page.workspace.jobs.find("files/pairs"):
            self.refresh()

    def _take(self, workload: Workload) -> None:
        if self._counted == (self._linkage.encoded, self._linkage.settings.passes):
            self.workload = workload
            self._draw()

    def _draw(self) -> None:
        work, passes, fields = self.workload, self._passes, self._linkage.settings.fields or ()
        self.hint.setText(
            "There is no blocking: every record of A is compared with every record of B, so no link can be lost here."
            if self._linkage.settings.passes == ()
            else "To save time, a pair is compared only if it agrees on all the keys of at least one pass."
        )
        rows = [
            (pass_label(one.keys, fields), f"{work.pairs_by_pass[number]:,}" if work else "…", one.why)
            for number, one in enumerate(passes)
        ]
        self.table.show_list(("Pairs that agree on", "Pairs", "Why"), rows)
        if work:
            fit = self._linkage.fit
            if fit and fit.pairs_compared < work.pairs / 2:
                self.pairs.set(f"{fit.pairs_compared:,}", f"of {work.pairs:,}, as plain links came first")
            else:
                self.pairs.set(f"{work.pairs:,}", f"of {work.all_pairs:,} possible")
            self.time.set(work.time.capitalize())
            if never := work.never or (fit and (len(fit.never_compared_a), len(fit.never_compared_b))):
                self.never.set(count(sum(never), "record"), f"{never[0]:,} in A, {never[1]:,} in B")
            else:
                self.never.set("…", "known once the weights are")
        else:
            for figure in (self.pairs, self.time, self.never):
                figure.set("…")
        self._enable()
        self.counted.emit()

    def _enable(self) -> None:
        ready = not self._linkage.read_only and bool(self._linkage.settings.fields)
        self.add.setEnabled(ready)
        self.edit.setEnabled(ready and self.table.current_row >= 0)
        self.remove.setEnabled(ready and self.table.current_row >= 0)
        self.every_pair.setEnabled(ready and self._linkage.settings.passes != ())
        self.suggest.setEnabled(ready and self._linkage.chosen.passes is not None)

    def _edit(self) -> None:
        if self.edit.isEnabled():
            PassDialog(self._page, self.table.current_row).open()

    def _remove(self) -> None:
        self._choose(tuple(one for number, one in enumerate(self._passes) if number != self.table.current_row))

    def _choose(self, passes: tuple[Pass, ...] | None) -> None:
        with self._page.notice.catching():
            self._linkage.choose(self._linkage.chosen.replace(passes=passes))


class PassDialog(Editor):
    """`number` is None for a new pass."""

    def __init__(self, page: Page, number: int | None) -> None:
        super().__init__(page, "Blocking pass")
        self._page, self._number = page, number
        settings = page.linkage.settings
        self._passes = list(settings.passes or ())
        fields = settings.fields or ()
        keys = {key: key_label(key, fields) for field in fields if field.use != "off" for key in key_names(field)}
        self._others = edits.blocking_fields_on_offer(page.linkage)
        self.keys = Picker("Key", self._count, none="Choose…", most=4)
        chosen = () if number is None else self._passes[number].keys
        self.keys.show_value(keys | {name: name for name in self._others}, chosen)
        self.result_label = Label(role="muted", wrap=True)
        self.body.addLayout(column(Label("Compare the pairs that agree on"), self.keys, self.result_label, None))
        self.resize(760, 190)
        self._count()

    def apply(self) -> None:
        if not self.keys.value:
            raise InputError("Choose at least one key.")
        made = Pass(self.keys.value, "Chosen by the analyst.")
        passes = [made if number == self._number else one for number, one in enumerate(self._passes)]
        linkage, settings = self._page.linkage, self._page.linkage.chosen
        if added := [self._others[key] for key in made.keys if key in self._others]:
            fields = {field.name: field for field in (*edits.editable_fields(linkage), *added)}
            settings = edits.with_fields(edits.with_derived_kept(linkage), list(fields.values()))
        linkage.choose(settings.replace(passes=(*passes, made) if self._number is None else tuple(passes)))

    def _count(self) -> None:
        encoded, keys = self._page.linkage.encoded, self.keys.value
        if uncompared := [key for key in keys if key in self._others]:
            self.result_label.setText(f"'{uncompared[0]}' will choose pairs, but be no evidence. OK counts the pairs.")
            return
        self.result_label.setText("Counting…" if keys and encoded else "A blank agrees with nothing.")

        def show(work: Workload) -> None:
            if keys == self.keys.value:
                left_out = work.never and f"{count(work.never[0], 'record')} of A and {work.never[1]:,} of B"
                self.result_label.setText(
                    f"{work}." + (f" On its own, this pass leaves out {left_out}." if left_out else "")
                )

        if keys and encoded:
            self._page.run(
                "Counting pairs",
                lambda progress: Workload.of(encoded.comparison, [Pass(keys)], progress),
                self.while_open(show),
                failed=self.while_open(self.notice.error),
                quiet=True,
                key="files/pass",
            )
