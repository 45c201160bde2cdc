"""The form on which the design of a coverage estimate is declared."""

import re
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QListWidgetItem, QWidget

from linkreview.core.errors import InputError
from linkreview.core.settings.design import SIDES, Design, Scope, Side
from linkreview.engine.records.prepare import Records
from linkreview.engine.suggest.headings import Role, read_heading
from linkreview.gui.widgets.controls import Choice, named
from linkreview.gui.widgets.forms import ColumnPicker, form, line, spin
from linkreview.gui.widgets.text import Label
from linkreview.results.variables import MOST_GROUPS

_MOST_VALUES, _MOST_NAMED = 300, 4
_BLANK = "(blank)"
_DESIGNS = {
    None: "Not declared",
    "two_lists": "Two full lists",
    "b": "A is a census, B a survey",
    "a": "B is a census, A a survey",
}
_PROCEDURES = {"B": "B: by the in-movers", "A": "A: by the out-movers", "C": "C: by both"}
_AGES = (Role.AGE, Role.DATE)


class DesignForm(QWidget):
    """`changed` hears every change that the analyst makes. `suggested` gives the design of a survey in that file."""

    def __init__(
        self, records: Callable[[Side], Records], suggested: Callable[[Side], Design], changed: Callable[[], object]
    ) -> None:
        super().__init__()
        self._records, self._suggested, self._changed = records, suggested, changed
        self._declared = Design("two_lists")
        self._rules: dict[tuple[Side, str], tuple[str, ...]] = {}
        self._crossed: list[str] = []

        def choice(name: str, tip: str = "", options: dict | None = None) -> Choice:
            return named(Choice(name, options or {}, lambda _: self._follow()), name, tip)

        self.kind = Choice("Design", _DESIGNS, self._take_kind)
        self.survey_columns = {name: choice(name.capitalize()) for name in ("weight", "stratum", "cluster")}
        self.residence = self.survey_columns["residence"] = choice("Movers", "The survey's column of residence status")
        self.movers = {"in_movers": choice("In-movers"), "out_movers": choice("Out-movers")}
        self.procedure = choice("Procedure", "How movers are counted", _PROCEDURES)
        self.post_strata, self.values = ColumnPicker("Post-strata"), ColumnPicker("Values that count")
        for picker, take in (self.post_strata, self._take_post_stratum), (self.values, self._take_values):
            picker.setFixedHeight(4 * self.fontMetrics().height() + 24)
            picker.itemChanged.connect(take)
        self._crossed_text, self._rules_text = Label(role="muted", wrap=True), Label(role="muted", wrap=True)
        self.age_bands = line("Age bands", "", "0, 18, 65", changed, "The first age of each band")
        self.census_day = line("Census day", "", "YYYY-MM-DD", changed, "The day on which ages are worked out")
        self.smallest_cell = spin("Smallest cell", 1, 1_000_000, 50, changed)
        self.group = choice("Break down by")
        self.scope = Choice("Who counts", {}, lambda _: self._offer_values())
        self._form = form(
            *(self.kind, *self.survey_columns.values(), *self.movers.values(), self.procedure),
            *(self.scope, ("", self.values), ("", self._rules_text), self.group),
            *(self.post_strata, ("", self._crossed_text), self.age_bands, self.census_day, self.smallest_cell),
        )
        self.setLayout(self._form)

    def show_design(self, design: Design | None) -> None:
        self.kind.set_value(design and (design.survey if design.kind == "survey" else design.kind))
        design = self._declared = design or Design("two_lists")
        every = {
            (side, name): f"{side.upper()}: {name}" for side in SIDES for name in self._records(side).table.columns
        }
        self.group.set_options({None: "Nothing"} | every)
        self.group.set_value((design.group_file, design.group_by[0]) if design.group_by else None)
        self.scope.set_options({None: "Limit by a column…"} | every)
        self._rules = {(rule.file, rule.column): rule.values for rule in design.who_counts}
        self._crossed = list(design.post_strata)
        self.age_bands.setText(", ".join(map(str, design.age_bands)))
        self.census_day.setText(design.census_day or "")
        with QSignalBlocker(self.smallest_cell):
            self.smallest_cell.setValue(design.smallest_cell)
        self.procedure.set_value(design.procedure)
        self._show_survey(design)

    def _take_kind(self, kind: Side | str | None) -> None:
        """A survey starts from what its own columns suggest, unless it is the one that was declared."""
        for side in SIDES:
            if side == kind:
                declared = (self._declared.kind, self._declared.survey) == ("survey", side)
                design = self._declared if declared else self._suggested(side)
                self._rules |= {(rule.file, rule.column): rule.values for rule in design.who_counts}
                self._show_survey(design)
        self._follow()

    def _show_survey(self, design: Design) -> None:
        self._offer()
        for name, box in self.survey_columns.items():
            box.set_value(getattr(design, name))
        self._offer()
        for name, box in self.movers.items():
            box.set_value(next(iter(getattr(design, name)), None))
        self._offer_values()

    def design(self) -> Design | None:
        """As the form has it now. Where the settings name more columns or values than it shows, they are kept."""
        kind, earlier = self.kind.value, self._declared
        if kind is None:
            return None
        ages = re.split(r"[\s,;]+", self.age_bands.text().strip(" ,;"))
        if not all(age.isdecimal() and int(age) <= 130 for age in ages):
            raise InputError("Give the first age of each band, with commas between, such as 0, 18, 65.")
        design = Design(
            "two_lists",
            who_counts=tuple(Scope(side, name, values) for (side, name), values in self._rules.items()),
            post_strata=tuple(self._crossed),
            smallest_cell=self.smallest_cell.value(),
            age_bands=tuple(map(int, ages)),
            census_day=self.census_day.text().strip() or None,
        )
        if self.group.value:
            side, name = self.group.value
            design = design.replace(
                group_file=side, group_by=_kept(earlier.group_by * (side == earlier.group_file), name)
            )
        if kind == "two_lists":
            return design
        columns = {name: box.value for name, box in self.survey_columns.items()}
        values = {name: _kept(getattr(earlier, name), box.value) for name, box in self.movers.items()}
        return design.replace(kind="survey", survey=kind, procedure=self.procedure.value, **columns, **values)

    def _follow(self) -> None:
        self._offer()
        self._changed()

    def _offer(self) -> None:
        """Each list and row follows from the choices above it."""
        kind = self.kind.value
        survey = self._records(kind).table if kind in SIDES else None
        for box in self.survey_columns.values():
            box.set_options({None: "None"} | {name: name for name in (survey.columns if survey else ())})
        statuses = (
            survey[self.residence.value].values[:_MOST_VALUES].tolist() if survey and self.residence.value else []
        )
        for name, box in self.movers.items():
            declared = getattr(self._declared, name)[:1] * bool(statuses)
            box.set_options({None: "None"} | {value: value for value in sorted({*statuses, *declared}) if value})
        census = self._records("b" if kind == "a" else "a").compared.columns
        coarse = [
            name
            for name, cells in census.items()
            if len(cells.values) <= MOST_GROUPS or read_heading(name).role in _AGES
        ]
        self.post_strata.offer(dict.fromkeys([*coarse, *self._crossed]), self._crossed)
        self._show_rows()

    def _show_rows(self) -> None:
        declared, is_survey = self.kind.value is not None, self.kind.value in SIDES
        names = [*self._crossed, *(self.group.value or ())[1:]]
        roles = {read_heading(name).role for name in names}
        self._crossed_text.setText(" × ".join(self._crossed) or "Tick the most important first.")
        limits = (
            f"In {side.upper()}, only those whose {name} is {' or '.join(value or _BLANK for value in values)}."
            if 0 < len(values) <= _MOST_NAMED
            else f"In {side.upper()}, limited by {name}."
            for (side, name), values in self._rules.items()
        )
        self._rules_text.setText(" ".join(limits) or "Everybody counts.")
        shown: dict[QWidget, object] = {
            **dict.fromkeys((self.group, self.post_strata, self._crossed_text, self.scope, self._rules_text), True),
            **dict.fromkeys(self.survey_columns.values(), is_survey),
            **dict.fromkeys((*self.movers.values(), self.procedure), is_survey and self.residence.value),
            self.age_bands: roles.intersection(_AGES),
            self.census_day: Role.DATE in roles or self.census_day.text(),
            self.smallest_cell: names,
            self.values: self.values.count(),
        }
        for box, wanted in shown.items():
            self._form.setRowVisible(box, declared and bool(wanted))

    def _take_post_stratum(self, item: QListWidgetItem) -> None:
        """The order of ticking is the order of importance."""
        ticked = self.post_strata.ticked
        self._crossed = [name for name in dict.fromkeys([*self._crossed, item.text()]) if name in ticked]
        self._show_rows()
        self._changed()

    def _offer_values(self) -> None:
        chosen = self.scope.value
        values = self._records(chosen[0]).table[chosen[1]].values[: _MOST_VALUES + 1].tolist() if chosen else []
        too_many = len(values) > _MOST_VALUES
        ticked = {value.casefold() for value in self._rules.get(chosen, values)}
        shown = [] if too_many else sorted(value or _BLANK for value in values)
        self.values.offer(shown, [value or _BLANK for value in values if value.casefold() in ticked])
        self._show_rows()
        if too_many:
            self._rules_text.setText(f"That column has over {_MOST_VALUES} values. Use a filter on the Files page.")

    def _take_values(self) -> None:
        ticked = self.values.ticked
        self._rules.pop(self.scope.value, None)
        if len(ticked) < self.values.count():
            self._rules[self.scope.value] = tuple("" if value == _BLANK else value for value in ticked)
        self._show_rows()
        self._changed()


def _kept(earlier: tuple[str, ...], first: str | None) -> tuple[str, ...]:
    return () if first is None else earlier if earlier[:1] == (first,) else (first,)
