"""The model's switches, and where the comparing is done."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from linkreview.engine.records.numbers import as_text
from linkreview.gui.files.typed_values import numbers_in, unlisted
from linkreview.gui.page import Page
from linkreview.gui.widgets.cards import Card
from linkreview.gui.widgets.controls import column, named, row, scrolling
from linkreview.gui.widgets.forms import form, line, spin
from linkreview.gui.widgets.text import Label

_SWITCHES = {
    "frequency": ("Rare values count for more", "Agreeing on Smith says less than agreeing on a rare name."),
    "dependence": ("Fields can go together", "A first name gives away sex, so the two are not counted twice."),
    "messiness": ("Errors come together", "A record with one mistake often has more."),
    "relatives": ("Allow for relatives", "People who share a home and a surname are not taken for one person."),
    "context": (
        "Some records seldom have a partner",
        "A newborn or a newcomer is less likely to be in the other file.",
    ),
    "households": ("Housemates support each other", "People who are found together are likelier to be the same."),
}
_LARGEST_SEED = 2**31 - 1


class ModelTab(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page, self._linkage = page, page.linkage
        model = Card(
            "What the model allows for", "These suit most files. With all of them off, it is McVeigh & Murray's."
        )
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        grid.setHorizontalSpacing(12)
        self.switches: dict[str, QCheckBox] = {}
        for number, (name, (title, meaning)) in enumerate(_SWITCHES.items()):
            self.switches[name] = box = named(QCheckBox(title), title, meaning)
            box.clicked.connect(partial(self._switch, name))
            grid.addWidget(box, number, 0)
            grid.addWidget(Label(meaning, "muted", wrap=True), number, 1)
        model.body.addWidget(scrolling(column(grid, None)))

        self.theta = line("Cost of a link", hint="Learned from the data", tip="The higher it is, the fewer the links")
        self.theta.editingFinished.connect(self._set_theta)
        self.seed = spin("Random seed", 0, _LARGEST_SEED, 1, self._set_seed)
        self.scheduler = line("Dask scheduler", hint="None: use this computer")
        self.scheduler.editingFinished.connect(self._set_scheduler)
        running = Card("For experts")
        running.body.addLayout(
            form(("Cost of a link, θ", self.theta), ("Random seed", self.seed), ("Dask scheduler", self.scheduler))
        )
        hint = "A scheduler on another computer needs a tls:// address. The address is never saved."
        running.body.addWidget(Label(hint, "muted", wrap=True))
        running.body.addStretch(1)
        self.setLayout(row((model, 2), (running, 1)))

    def refresh(self) -> None:
        chosen = self._linkage.chosen
        for name, box in self.switches.items():
            box.setChecked(getattr(chosen.model, name))
        if not self.theta.isModified():
            self.theta.setText(as_text(chosen.model.theta))
        if not self.seed.hasFocus():
            with QSignalBlocker(self.seed):
                self.seed.setValue(min(chosen.seed, _LARGEST_SEED))
        self.setEnabled(not self._linkage.read_only)

    def _switch(self, name: str, _: bool = False) -> None:
        self._set_model(**{name: self.switches[name].isChecked()})

    def _set_theta(self) -> None:
        if self.theta.isModified():
            self.theta.setModified(False)
            with self._page.notice.catching():
                self._set_model(theta=next(iter(numbers_in(unlisted(self.theta.text()), "The cost of a link")), None))

    def _set_model(self, **changes: object) -> None:
        chosen = self._linkage.chosen
        with self._page.notice.catching():
            self._linkage.choose(chosen.replace(model=chosen.model.replace(**changes)))

    def _set_seed(self) -> None:
        with self._page.notice.catching():
            self._linkage.choose(self._linkage.chosen.replace(seed=self.seed.value()))

    def _set_scheduler(self) -> None:
        self._linkage.scheduler = self.scheduler.text().strip() or None
