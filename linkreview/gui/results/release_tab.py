"""Signing off, and the releases that have been signed."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from linkreview.core.estimate import Estimate
from linkreview.gui.page import Page
from linkreview.gui.results.tab import Tab, save_table, stacked
from linkreview.gui.review.desk_preferences import reviewer_name
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.controls import Choice, button, column, named, row
from linkreview.gui.widgets.forms import form
from linkreview.gui.widgets.text import Label, count, set_role
from linkreview.project.journal.reviewers import LONGEST_NAME, checked_name
from linkreview.project.state import Stage
from linkreview.results.releases import sign_off
from linkreview.results.releases.draft import differences
from linkreview.results.releases.release import Release, released_links, releases
from linkreview.results.releases.sign_off import Proposal
from linkreview.results.sheets import count_cells

_MEANING = "Signing off freezes the accepted links, and any population estimate, as a numbered release."


class ReleaseTab(Tab):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.standing, self.unfinished = Label(wrap=True), Label(wrap=True)
        self.signer = named(QLineEdit(maxLength=LONGEST_NAME), "Signed by")
        self.note = named(QLineEdit(placeholderText="What this release is for", maxLength=300), "Note")
        self.sign = button("Sign off…", self._prepare, "primary")
        self.which = Choice("Release", {})
        self.export = button("Export its links…", self._export)
        self.differences = button("Export what has changed since…", self._export_differences)
        left = column(
            Label(_MEANING, "muted", wrap=True),
            self.standing,
            self.unfinished,
            form(("Signed by", self.signer), ("Note", self.note)),
            None,
        )
        self.arrange(
            left, row(self.sign, None), stacked(self.view, row(self.which, self.export, self.differences, None))
        )

    def outdate(self) -> None:
        super().outdate()
        self.sign.setEnabled(False)
        self.standing.clear()
        self.unfinished.clear()

    def wake(self) -> None:
        if not self.signer.isModified():
            self.signer.setText(reviewer_name())
        signed, current = releases(self.linkage), self.linkage.is_current(Stage.SAMPLE)
        self.view.show_sheets([sign_off.releases_sheet(self.linkage)])
        self.which.set_options({each.number: f"Release {each.number}" for each in reversed(signed)})
        self.which.set_value(len(signed))
        for control in (self.which, self.export, self.differences):
            control.setVisible(bool(signed))
        self.differences.setEnabled(current)
        if current:
            self._check(self._show)

    def _check(self, then: Callable[[Proposal], None]) -> None:
        self.work("Checking the draft", sign_off.proposal, then, quiet=True)

    def _show(self, proposed: Proposal) -> None:
        self.standing.setText(f"{proposed.since or 'This is a draft.'} {_estimate(proposed)}".strip())
        self.unfinished.setText(_listed(proposed.unfinished))
        set_role(self.unfinished, "warning" if proposed.unfinished else "good")
        self.sign.setEnabled(not proposed.is_signed)

    def _prepare(self) -> None:
        """What is outstanding is found again, so that the question is about the very links that will be signed."""
        with self.page.notice.catching():
            self.linkage.check_writable()
            checked_name(self.signer.text())
            self._check(self._confirm)

    def _confirm(self, proposed: Proposal) -> None:
        results, unfinished = proposed.results, proposed.unfinished
        links, number = count(len(results.accepted), "link"), len(releases(self.linkage)) + 1
        asked = f"Freeze {links} as release {number}? A release cannot be changed or withdrawn."
        question = "\n\n".join(filter(None, (asked, _estimate(proposed), _listed(unfinished))))
        if dialogs.ask(self, "Sign off", question, "Sign off anyway" if unfinished else "Sign off"):
            signer, note = self.signer.text(), self.note.text()
            self.page.run(
                "Signing off", lambda _: sign_off.sign(self.linkage, proposed, signer, note), self._signed, urgent=True
            )

    def _signed(self, release: Release) -> None:
        self.note.clear()
        self.page.notice.succeed(f"Release {release.number} is signed, with {count(release.links, 'link')}.")
        self.outdate()
        self.wake()

    def _export(self) -> None:
        number = self.which.value
        title, name = f"Export release {number}", f"release-{number}"
        save_table(self.page, title, name, lambda results, _: released_links(results.linkage, number).columns)

    def _export_differences(self) -> None:
        number = self.which.value
        title, name = "Export the differences", f"since-release-{number}"
        save_table(self.page, title, name, lambda results, _: differences(results, number).changes)


def _estimate(proposed: Proposal) -> str:
    if not proposed.population:
        return ""
    return "The population is estimated at {}, with a 95% interval of {}.".format(
        *count_cells(Estimate(*proposed.population))
    )


def _listed(unfinished: list[str]) -> str:
    return "\n• ".join(["Outstanding:", *unfinished]) if unfinished else "Nothing is outstanding."
