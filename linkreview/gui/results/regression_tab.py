"""Regression across plausible sets of links."""

from linkreview.gui.page import Page
from linkreview.gui.results.tab import ExportButton, Tab
from linkreview.gui.widgets.controls import Choice, button, column, row
from linkreview.gui.widgets.forms import ColumnPicker, form
from linkreview.gui.widgets.text import Label
from linkreview.results.regression.columns import REGRESSION_ASSUMES, Regression, fit_regression
from linkreview.results.run_results import other

_INVITATION = "Explain a numeric column of one file by columns of the other, allowing for the doubt in the links."


class RegressionTab(Tab):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.response = Choice("Column to explain", {}, lambda _: self._offer_predictors())
        self.predictors = ColumnPicker("Predictors that are numbers")
        self.categories = ColumnPicker("Predictors that are categories")
        self.fit = button("Fit", self._fit, "primary")
        self.export = ExportButton(page, "Export the coefficients", "regression")
        pickers = row(column(Label("By numbers"), self.predictors), column(Label("By categories"), self.categories))
        buttons = row(self.fit, self.export, None)
        self.arrange(column(form(("Explain", self.response)), (pickers, 1)), buttons)

    def offer(self) -> None:
        self.response.set_options({None: "Choose a column…"} | self.every_column())
        self._offer_predictors()

    def outdate(self) -> None:
        super().outdate()
        self.export.offer(None)
        self.view.say(f"{_INVITATION}\n\n{REGRESSION_ASSUMES}")

    def _offer_predictors(self) -> None:
        response = self.response.value
        for picker in (self.predictors, self.categories):
            picker.offer(self.columns(other(response[0])) if response else (), picker.ticked)
        self.fit.setEnabled(response is not None)

    def _fit(self) -> None:
        side, name = self.response.value
        predictors, categories = self.predictors.ticked, self.categories.ticked
        self.outdate()
        self.work(
            "Fitting the regression",
            lambda results, _: fit_regression(results, side, name, predictors, categories),
            self._show,
        )

    def _show(self, regression: Regression) -> None:
        self.view.show_sheets([regression.sheet()])
        self.export.offer(regression.table())
