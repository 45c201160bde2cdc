"""One field: its columns, its kind, its levels, its missing codes and its priors."""

from collections.abc import Sequence

from linkreview.core.errors import InputError
from linkreview.core.settings.design import SIDES, Side
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.comparators import KIND_NAMES, level_names, with_complete_priors
from linkreview.engine.records.numbers import as_text
from linkreview.gui.files import edits
from linkreview.gui.files.typed_values import listed, numbers_in, unlisted
from linkreview.gui.page import Page
from linkreview.gui.widgets.controls import Choice, button, column, row
from linkreview.gui.widgets.editor import Editor
from linkreview.gui.widgets.forms import Picker, form, line
from linkreview.gui.widgets.grid import Grid
from linkreview.gui.widgets.text import Label
from linkreview.project.state import of_side

_USES = {"compare": "As evidence", "block": "For blocking only", "off": "Not at all"}
_SHIFTED = ("number", "date")
_CUTS_HINTS = {
    "number": "Differences, such as 1; 2; 5",
    **dict.fromkeys(("identifier", "postcode"), "Characters changed, such as 1; 2"),
    **dict.fromkeys(
        ("given_name", "middle_name", "family_name", "full_name", "text", "edit_distance"),
        "Shares of letters changed, such as 0.25; 0.5",
    ),
}


class FieldDialog(Editor):
    """`name` is None for a new field, which starts with the columns `a` and `b`."""

    def __init__(self, page: Page, name: str | None, a: Sequence[str] = (), b: Sequence[str] = ()) -> None:
        super().__init__(page, "Edit a field" if name else "Add a field")
        self._linkage = page.linkage
        self._fields = edits.editable_fields(page.linkage)
        self._old = next((field for field in self._fields if field.name == name), None)
        field = (
            with_complete_priors(self._old)
            if self._old
            else Field("", tuple(a), tuple(b), why="Chosen by the analyst.")
        )
        self._start = field
        learned = next((one.shift for one in page.linkage.settings.fields or () if one.name == name), None)

        self.name = line("Name", field.name, "That of its column")
        self.columns = {side: Picker(f"Column in file {side.upper()}", none="Choose…", most=4) for side in SIDES}
        for side, picker in self.columns.items():
            picker.show_value(self._column_names(side), getattr(field, side))
        self.others = {
            side: Picker(f"Alternative in file {side.upper()}", none="None", most=3, more="or…") for side in SIDES
        }
        for side, picker in self.others.items():
            picker.show_value([*self._column_names(side), *self._alternatives(side)], list(self._alternatives(side)))
        self.kind = Choice("Compared as", {None: "Suggest from the values", **KIND_NAMES}, self._show_levels)
        self.use = Choice("Used", _USES)
        partners = {other.name: other.name for other in self._fields if other is not self._old}
        self.swaps = Choice("Sometimes swapped with", {None: "No other field", **partners}, self._show_levels)
        for box, value in ((self.kind, field.kind), (self.use, field.use), (self.swaps, field.swaps_with)):
            box.set_value(value)
        self.missing = line("Missing codes", listed(field.missing or ()), "Such as UNKNOWN; 99; 1900-01-01")
        self.cuts = line("Level limits", listed(field.cuts or ()), on_edit=self._show_levels)
        self.separator = line("List separator", field.list_separator or "", "Only if a cell holds several values")
        self.shift = line(
            "Shift",
            as_text(field.shift),
            "Learned" if learned is None else f"Learned: {learned:g}",
            tip="Taken from file B's numbers before they are compared: 10 for ages ten years on",
        )
        self.model = line("Model folder", field.model or "", "The folder of the embedding model")
        self.levels = Grid("Levels and priors", ("Level", "Prior for m", "Prior for u"), editable=(1, 2))
        header = self.levels.horizontalHeader()
        for place in (1, 2):
            header.setSectionResizeMode(place, header.ResizeMode.ResizeToContents)

        self._form = form(
            ("Name", self.name),
            ("Column in A", self.columns["a"]),
            ("Or in A", self.others["a"]),
            ("Column in B", self.columns["b"]),
            ("Or in B", self.others["b"]),
            ("Compared as", self.kind),
            ("Used", self.use),
            ("Missing codes", self.missing),
            ("Level limits", self.cuts),
            ("Shift", self.shift),
            ("Model folder", self.model),
            ("List separator", self.separator),
            ("Swapped with", self.swaps),
        )
        columns_hint = "Several columns are joined; a date is year, month and day. Of alternatives, the best counts."
        priors_hint = (
            "A pair gets the first level that fits. Priors are optional: type a count for every level, as if "
            "that many links (m) or other pairs (u) had been seen there."
        )
        left = column(self._form, Label(columns_hint, "muted", wrap=True), None)
        right = column((self.levels, 1), Label(priors_hint, "muted", wrap=True))
        self.body.addLayout(row((left, 6), (right, 5), spacing=20))
        self.remove = button("Remove this field", self._remove)
        if self._old:
            self.footer.insertWidget(0, self.remove)
        self.resize(1060, 560)

    def open(self) -> None:
        super().open()
        self._show_levels()

    def apply(self) -> None:
        a, b = (self.columns[side].value for side in SIDES)
        if not a or not b:
            raise InputError("Choose a column in each file.")
        priors = []
        for place, letter in ((1, "m"), (2, "u")):
            texts = self.levels.texts(place)
            if any(texts) and not all(texts):
                raise InputError(f"Give a prior for {letter} at every level, or at none.")
            priors.append(numbers_in(texts[::-1], f"Prior for {letter}") if any(texts) else None)
        shift = numbers_in(unlisted(self.shift.text()), "Shift") if self.kind.value in _SHIFTED else ()
        missing = self._start.missing
        or_a, or_b = (
            tuple(self._alternatives(own).get(name, (name,)) for name in self.others[own].value) for own in SIDES
        )
        field = self._draft().replace(
            name=self.name.text().strip() or a[0].replace(":", " "),
            a=a,
            b=b,
            or_a=or_a or None,
            or_b=or_b or None,
            use=self.use.value,
            missing=missing if self.missing.text() == listed(missing or ()) else unlisted(self.missing.text()),
            list_separator=self.separator.text() or None,
            shift=shift[0] if shift else None,
            model=self.model.text().strip() or None,
            m_prior=priors[0],
            u_prior=priors[1],
        )
        if (a, b, field.kind) != (self._start.a, self._start.b, self._start.kind):
            field = field.replace(why="Chosen by the analyst.")
        if field != self._start or not self._old:
            fields = [field if other is self._old else other for other in self._fields]
            self._choose(fields if self._old else [*fields, field], {self._start.name: field.name})

    def _choose(self, fields: list[Field], renamed: dict[str, str]) -> None:
        self._linkage.choose(edits.with_fields(edits.with_derived_kept(self._linkage), fields, renamed))

    def _remove(self) -> None:
        with self.notice.catching():
            self._choose([field for field in self._fields if field is not self._old], {})
            self.accept()

    def _alternatives(self, side: Side) -> dict[str, tuple[str, ...]]:
        return {" + ".join(group): group for group in self._start.groups(side)[1:]}

    def _column_names(self, side: Side) -> list[str]:
        source = self._linkage.source(side)
        derived = of_side(self._linkage.settings, side).derived or ()
        return [*(source.table.columns if source else ()), *(one.name for one in derived)]

    def _draft(self) -> Field:
        """With all that its levels depend on."""
        cuts = numbers_in(unlisted(self.cuts.text()), "Level limits") if self.kind.value in _CUTS_HINTS else ()
        return self._start.replace(kind=self.kind.value, cuts=cuts or None, swaps_with=self.swaps.value)

    def _show_levels(self, _: object = None) -> None:
        kind = self.kind.value
        self.cuts.setPlaceholderText(_CUTS_HINTS.get(kind, ""))
        for widget, shown in (
            (self.cuts, kind in _CUTS_HINTS),
            (self.shift, kind in _SHIFTED),
            (self.model, kind == "embedding"),
        ):
            self._form.setRowVisible(widget, shown)
        with self.notice.catching():
            names = level_names(self._draft()) if kind else ()
            priors = [
                self.levels.texts(place) or [as_text(count) for count in reversed(stated or ())]
                for place, stated in ((1, self._start.m_prior), (2, self._start.u_prior))
            ]
            m, u = (prior if len(prior) == len(names) else [""] * len(names) for prior in priors)
            self.levels.show_rows(list(zip(names, m, u, strict=True)))
