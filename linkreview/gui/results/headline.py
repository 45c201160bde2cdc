"""The figures at the top of the Results page."""

from typing import NamedTuple

from PySide6.QtWidgets import QPushButton

from linkreview.gui.widgets.cards import Card, Figure
from linkreview.gui.widgets.controls import column, row
from linkreview.gui.widgets.text import Label
from linkreview.results.link_figures import LinkFigures, link_figures
from linkreview.results.run_results import Results
from linkreview.results.sheets import count_cells, percent, rate_cells, whole

_LONGEST_NOTE = 25


class Counts(NamedTuple):
    """`checks` is what the truth file and the audit say of the accepted links."""

    accepted: int
    awaiting: int
    links: LinkFigures
    checks: str


def counts(results: Results) -> Counts:
    checks = []
    if score := results.score:
        checks.append(
            f"By the truth file: precision {percent(score.precision, 2)} ({score.false_links:,} false), "
            f"recall {percent(score.recall, 2)} ({score.missed_links:,} missed)."
        )
    if audit := results.audit:
        rates = {"precision": audit.precision, "recall": audit.recall}
        if known := [f"{name} {{}} ({{}})".format(*rate_cells(rate)) for name, rate in rates.items() if rate]:
            caveat = f" ({results.audit_caveat})" * bool(results.audit_caveat)
            checks.append(f"By the audit{caveat}: {', '.join(known)}.")
    return Counts(len(results.accepted), len(results.accepted.awaiting), link_figures(results), " ".join(checks))


class Headline(Card):
    def __init__(self, export: QPushButton, review: QPushButton) -> None:
        super().__init__()
        self.accepted, self.awaiting = Figure("Accepted links"), Figure("Pairs awaiting review")
        self.found, self.hidden = Figure("Links found"), Figure("Probably still hidden")
        self.total = Figure("Links in all")
        self.cautions, self.checks = Label(role="warning", wrap=True), Label(role="muted", wrap=True)
        figures = self.accepted, self.awaiting, None, self.found, self.hidden, self.total
        self.body.addWidget(self.cautions)
        self.body.addLayout(row(column(None, export, review, None, spacing=2), *figures, spacing=22))
        self.body.addWidget(self.checks)

    def show_counts(self, counts: Counts | None, stale: str = "") -> None:
        cautions, checks = ("\n".join(counts.links.cautions), counts.checks) if counts else (stale, "")
        for label, text in (self.cautions, cautions), (self.checks, checks):
            label.setText(text)
            label.setVisible(bool(text))
        if counts is None:
            for figure in self.accepted, self.awaiting, self.found, self.hidden, self.total:
                figure.set("–", " ")
            return
        links = counts.links
        self.accepted.set(whole(counts.accepted), f"about {whole(links.false)} false, {whole(links.missed)} missed")
        self.awaiting.set(whole(counts.awaiting), "left out of the export" if counts.awaiting else "all done")
        self.found.set(whole(links.found), "accepted or not")
        self.hidden.set(whole(links.hidden), "too faint to list")
        self.total.caption.setText("Links in all, by the audit" if links.audited else "Links in all")
        value, ends = count_cells(links.audited or links.total)
        self.total.set(value, f"95%: {ends}")
        # With millions of links the notes would push the page wider than a small screen.
        for figure in self.accepted, self.total:
            figure.note.setWordWrap(len(figure.note.text()) > _LONGEST_NOTE)
