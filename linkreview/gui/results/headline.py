"""The figures at the top of the Results page."""

from typing import NamedTuple

from PySide6.QtWidgets import QPushButton

from linkreview.engine.posterior import LinkCount
from linkreview.gui.widgets.cards import Card, Figure
from linkreview.gui.widgets.controls import column, row
from linkreview.gui.widgets.link_count_figures import LinkCountFigures, wrap_long_note
from linkreview.gui.widgets.text import Label
from linkreview.results.link_figures import LinkFigures, link_figures
from linkreview.results.run_results import Results
from linkreview.results.sheets import percent, rate_cells, whole


class Counts(NamedTuple):
    """`checks` is what the truth file and the audit say of the accepted links."""

    accepted: int
    awaiting: int
    counted: LinkCount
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
    accepted = results.accepted
    return Counts(len(accepted), len(accepted.awaiting), results.link_count, link_figures(results), " ".join(checks))


class Headline(Card):
    def __init__(self, export: QPushButton, review: QPushButton) -> None:
        super().__init__()
        self.accepted, self.awaiting = Figure("Accepted links"), Figure("Pairs awaiting review")
        self.figures = LinkCountFigures()
        self.cautions, self.checks = Label(role="warning", wrap=True), Label(role="muted", wrap=True)
        figures = self.accepted, self.awaiting, None, self.figures
        self.body.addWidget(self.cautions)
        self.body.addLayout(row(column(None, export, review, None, spacing=2), *figures, spacing=22))
        self.body.addWidget(self.checks)

    def show_counts(self, counts: Counts | None, stale: str = "") -> None:
        cautions, checks = ("\n".join(counts.links.cautions), counts.checks) if counts else (stale, "")
        for label, text in (self.cautions, cautions), (self.checks, checks):
            label.setText(text)
            label.setVisible(bool(text))
        if counts is None:
            for figure in self.accepted, self.awaiting:
                figure.set("–", " ")
            self.figures.clear()
            return
        links = counts.links
        self.accepted.set(whole(counts.accepted), f"about {whole(links.false)} false, {whole(links.missed)} missed")
        self.awaiting.set(whole(counts.awaiting), "left out of the export" if counts.awaiting else "all done")
        wrap_long_note(self.accepted)
        self.figures.show_count(counts.counted, links.audited)
