"""The number of links, as the Probabilities and Results pages both give it."""

from PySide6.QtWidgets import QWidget

from linkreview.core.estimate import Estimate
from linkreview.engine.posterior import LinkCount
from linkreview.gui.widgets.cards import Figure
from linkreview.gui.widgets.controls import row
from linkreview.results.sheets import count_cells

_LONGEST_NOTE = 25


def found_and_hidden(counted: LinkCount) -> tuple[int, int]:
    """Rounded so that they add up to the total that the report gives."""
    return round(counted.found), round(counted.expected) - round(counted.found)


def wrap_long_note(figure: Figure) -> None:
    """With millions of links the notes would push the page wider than a small screen."""
    figure.note.setWordWrap(len(figure.note.text()) > _LONGEST_NOTE)


class LinkCountFigures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.found, self.hidden, self.total = map(Figure, ("Links found", "Probably still hidden", "Links in all"))
        self.setLayout(row(self.found, self.hidden, self.total, spacing=22))

    def clear(self) -> None:
        for figure in (self.found, self.hidden, self.total):
            figure.set("–", " ")

    def show_count(self, counted: LinkCount, audited: Estimate | None = None) -> None:
        """The total by a finished audit takes the place of the model's."""
        found, hidden = found_and_hidden(counted)
        self.found.set(f"{found:,}", "accepted or not")
        self.hidden.set(*(("?", "cannot be told") if counted.caveat else (f"{hidden:,}", "too faint to list")))
        self.total.caption.setText("Links in all, by the audit" if audited else "Links in all")
        total, ends = count_cells(audited or Estimate(counted.expected, *counted.interval))
        self.total.set(*((ends, "95% range") if counted.caveat and not audited else (total, f"95%: {ends}")))
        wrap_long_note(self.total)
