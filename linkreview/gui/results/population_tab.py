"""Declaring the design, and the coverage and population that follow from it."""

from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design, Scope, Side
from linkreview.gui.page import Page
from linkreview.gui.results.tab import ExportButton, Tab
from linkreview.gui.widgets.cards import Figure
from linkreview.gui.widgets.controls import Choice, button, column, holding, row
from linkreview.gui.widgets.forms import ColumnPicker, form
from linkreview.gui.widgets.text import Label
from linkreview.results.population.coverage import Coverage, check_design, estimate_coverage
from linkreview.results.run_results import Results

_MOST_VALUES = 300
_BLANK = "(blank)"
_DESIGNS = {
    None: "Not declared",
    "two_lists": "Two full lists",
    "b": "A is a census, B a sample survey",
    "a": "B is a census, A a sample survey",
}
_UNDECLARED = (
    "No figure is given until you declare how the files were collected, because the estimate depends on it.\n\n"
    "Two full lists: both files tried to list the whole of one population, independently.\n\n"
    "A census and a sample survey: the survey covers some areas or households, and has columns for its weights, strata "
    "and clusters."
)


class PopulationTab(Tab):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._rules: dict[tuple[Side, str], tuple[str, ...]] = {}
        self.kind = Choice("Design", _DESIGNS, lambda _: self._show_kind())
        self.survey_columns = {name: Choice(f"Survey {name}", {}) for name in ("weight", "stratum", "cluster")}
        self.scope = Choice("Column that says who counts", {}, lambda _: self._show_scope())
        self.values = ColumnPicker("Values that count")
        self.values.setMaximumHeight(110)
        self.values.itemChanged.connect(self._take_values)
        self._rules_text = Label(role="muted", wrap=True)
        self.group = Choice("Column to break down by", {})
        self._form = form(
            ("Design", self.kind),
            *((name.capitalize(), choice) for name, choice in self.survey_columns.items()),
            ("Break down by", self.group),
            ("Who counts", self.scope),
            ("", self.values),
            ("", self._rules_text),
        )
        self.declare = button("Declare and estimate", self._declare, "primary")
        self.export = ExportButton(page, "Export the estimates", "population")
        self.figures = [Figure("") for _ in range(3)]
        self._headline = holding(row(*self.figures, margins=(0, 0, 0, 8)))
        self.arrange(column(self._form, row(self.declare, self.export, None), None), self._headline, self.view)

    def offer(self) -> None:
        design = self.linkage.settings.design
        self.kind.set_value(design and (design.survey if design.kind == "survey" else design.kind))
        self.group.set_options({None: "Nothing"} | self.every_column())
        self.scope.set_options({None: "Limit by a column…"} | self.every_column())
        self._rules = {(rule.file, rule.column): rule.values for rule in design.who_counts} if design else {}
        self._show_kind()
        self.group.set_value((design.group_file, design.group_by[0]) if design and design.group_by else None)
        for name, choice in self.survey_columns.items():
            choice.set_value(design and getattr(design, name))

    def outdate(self) -> None:
        super().outdate()
        self._headline.hide()
        self.export.offer(None)

    def wake(self) -> None:
        self.offer()
        if self.linkage.settings.design is None:
            self.view.say(_UNDECLARED)
        else:
            self._estimate()

    def _estimate(self) -> None:
        self.view.say("Estimating…")
        self.work("Estimating the population", estimate_coverage, self._show_coverage)

    def _show_coverage(self, coverage: Coverage) -> None:
        sheets = coverage.sheets()
        self.view.show_sheets(sheets)
        # The estimate's own row holds each figure and then its interval.
        captions, cells = sheets[0].headers[1::2], sheets[0].rows[0][1:]
        for place, figure in enumerate(self.figures):
            figure.setVisible(place < len(captions))
            if place < len(captions):
                figure.caption.setText(captions[place])
                figure.set(cells[2 * place], f"95%: {cells[2 * place + 1]}")
        self._headline.show()
        self.export.offer(coverage.table())

    def _show_kind(self) -> None:
        kind = self.kind.value
        is_survey = kind in ("a", "b")
        for choice in self.survey_columns.values():
            choice.set_options({None: "None"} | {name: name for name in (self.columns(kind) if is_survey else ())})
            self._form.setRowVisible(choice, is_survey)
        for field in (self.group, self.scope, self._rules_text):
            self._form.setRowVisible(field, kind is not None)
        self._show_scope()

    def _show_scope(self) -> None:
        chosen = self.scope.value if self.kind.value else None
        values = self.records(chosen[0]).table[chosen[1]].values.tolist() if chosen else []
        if len(values) > _MOST_VALUES:
            self.page.notice.warn(
                f"That column has over {_MOST_VALUES} values. Use a filter on the Files page instead."
            )
            values = []
        ticked = {value.casefold() for value in self._rules.get(chosen, values)} if chosen else set()
        shown = sorted(value or _BLANK for value in values)
        self.values.offer(shown, [value or _BLANK for value in values if value.casefold() in ticked])
        self._form.setRowVisible(self.values, bool(values))
        self._show_rules()

    def _take_values(self) -> None:
        ticked = self.values.ticked
        self._rules.pop(self.scope.value, None)
        if len(ticked) < self.values.count():
            self._rules[self.scope.value] = tuple("" if value == _BLANK else value for value in ticked)
        self._show_rules()

    def _show_rules(self) -> None:
        limited = ", ".join(f"{name} of {side.upper()}" for side, name in self._rules)
        self._rules_text.setText(f"Limited by {limited}." if limited else "Everybody counts.")

    def _drafted(self) -> Design | None:
        kind, earlier = self.kind.value, self.linkage.settings.design
        if kind is None:
            return None
        rules = tuple(Scope(side, name, values) for (side, name), values in self._rules.items())
        design = Design("two_lists", who_counts=rules)
        if self.group.value:
            side, name = self.group.value
            # Settings can name more columns than this form shows.
            kept = earlier.group_by if earlier and (earlier.group_file, *earlier.group_by[:1]) == (side, name) else None
            design = design.replace(group_file=side, group_by=kept or (name,))
        named = {name: choice.value for name, choice in self.survey_columns.items()}
        return design if kind == "two_lists" else design.replace(kind="survey", survey=kind, **named)

    def _declare(self) -> None:
        design, linkage = self._drafted(), self.linkage
        if design == linkage.settings.design:
            self.wake()
            return

        def check(results: Results, progress: Progress) -> None:
            if design:
                check_design(design, results.records("a"), results.records("b"))

        self.work("Checking the design", check, lambda _: linkage.choose(linkage.chosen.replace(design=design)))
