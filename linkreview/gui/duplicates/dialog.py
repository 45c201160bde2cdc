"""The Duplicates dialog: what was found in one file, and the way to confirm and to merge it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDialog, QWidget

from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.duplicates.detection import Found
from linkreview.duplicates.merge import MergeRules, way_back
from linkreview.duplicates.resolution import Duplicates, Proposal, merged_count, search, source_ids
from linkreview.gui.duplicates.clusters import ClusterTable
from linkreview.gui.duplicates.rules import RulesCard
from linkreview.gui.job_runner import Job
from linkreview.gui.review.checker import PairCheck
from linkreview.gui.widgets import dialogs
from linkreview.gui.widgets.cards import Figure
from linkreview.gui.widgets.controls import button, column, row
from linkreview.gui.widgets.notice import Notice
from linkreview.gui.widgets.text import Label, count
from linkreview.gui.workspace import Workspace
from linkreview.results.writers.outputs import Outputs
from linkreview.review.duplicate_check import DuplicateCheck

_INTRO = (
    "Review the doubtful pairs, look over the clusters, then merge. "
    "The file itself is never changed, and the merge can be undone."
)


class DuplicatesDialog(QDialog):
    def __init__(self, workspace: Workspace, side: Side, parent: QWidget) -> None:
        super().__init__(parent)
        self.workspace, self.linkage, self.side = workspace, workspace.linkage, side
        self.duplicates: Duplicates | None = None
        self.proposal: Proposal | None = None
        self.rules: RulesCard | None = None
        self._job: Job | None = None
        self.notice, self.table, self.status = Notice(), ClusterTable(), Label(role="muted")
        self.figures = {name: Figure(name) for name in ("Records", "Duplicates to merge", "Doubtful pairs")}
        self.review_button = button("Review doubtful pairs", partial(self._review, sure=False))
        self.check_button = button("Check sure pairs", partial(self._review, sure=True), tip="The least sure first")
        self.keep_button = button("Keep this record", self._keep, tip="Let the selected record stand for its cluster")
        self.save_button = button("Save clusters…", self._save, tip="Every id, beside the id that stands for it")
        self.undo_button = button("Undo the merge", self._undo)
        self.merge_button = button("Merge", self._merge, "primary")
        self.table.row_chosen.connect(self._draw_buttons)
        self._rules_place = column()
        figures = row(*((figure, 1) for figure in self.figures.values()), self.review_button, self.check_button)
        actions = (self.undo_button, self.merge_button, button("Close", self.reject))
        self.setLayout(
            column(
                Label(_INTRO, "muted", wrap=True),
                self.notice,
                figures,
                self._rules_place,
                (self.table, 1),
                row(self.keep_button, self.save_button, self.status, None, *actions),
                margins=(12, 12, 12, 12),
            )
        )
        self.resize(1080, 620)
        source = self.linkage.source(side)
        self.setWindowTitle(f"Duplicates in {source.table.name}" if source else "Duplicates")
        self.finished.connect(self._closed)
        self._draw_buttons()
        self.table.if_empty = "Comparing the file with itself…"
        with self.notice.catching():
            self._run("Looking for duplicates", search(self.linkage, side), self._found)

    def _run(self, title: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        self.status.setText(f"{title}…")
        self._job = self.workspace.jobs.run(
            title, work, done, notice=self.notice, ended=self._ended, key=f"duplicates {title}"
        )
        self._job.progressed.connect(self._progressed)

    def _progressed(self, what: str, fraction: float | None) -> None:
        self.status.setText(f"{what}: {fraction:.0%}" if fraction else f"{what}…")

    def _ended(self) -> None:
        if self._job and not self._job.running:
            self.status.setText("")
            self.table.if_empty = "There is nothing to merge." if self.proposal else ""
            self.table.viewport().update()

    def _closed(self) -> None:
        if self._job:
            self._job.cancel()
        # The dialog lives as long as its page, and what it found is as large as the file.
        self.duplicates = self.proposal = None
        self.table.show_list([], [])

    def _found(self, found: Found) -> None:
        self.duplicates = Duplicates(self.linkage, self.side, found)
        columns = [name for name in found.records.source.columns if name not in found.records.id_columns]
        self.rules = RulesCard(columns, self.duplicates.choices.rules)
        self.rules.changed.connect(self._rules_changed)
        self._rules_place.addWidget(self.rules)
        self.figures["Records"].set(f"{len(found.records):,}", "in the file, before any merge")
        self._propose()

    def _rules_changed(self, rules: MergeRules) -> None:
        with self.notice.catching():
            if self.duplicates:
                self.duplicates.set_rules(rules)
                self._propose()

    def _propose(self) -> None:
        if self.duplicates:
            self.proposal = None
            self.notice.clear()
            self._draw_buttons()
            self._run("Grouping the duplicates", self.duplicates.propose(), partial(self._proposed, self.duplicates))

    def _proposed(self, duplicates: Duplicates, proposal: Proposal) -> None:
        self.proposal, rules, records = proposal, duplicates.choices.rules, duplicates.found.records
        self.table.show_clusters(records, proposal, golden={rules.rule, *rules.by_column.values()} != {"kept"})
        share = f"{proposal.removed / len(records):.2%} of the records: the overcount"
        self.figures["Duplicates to merge"].set(f"{proposal.removed:,}", share)
        self.figures["Doubtful pairs"].set(f"{duplicates.unanswered():,}", "left apart unless you accept them")
        if merged := merged_count(self.linkage, self.side):
            self.notice.inform(f"Merged so far: {count(merged, 'duplicate')}. Merge again to take in any changes.")
        elif not len(duplicates.found.pairs):
            self.notice.succeed("No duplicates were found.")
        self._draw_buttons()

    def _draw_buttons(self) -> None:
        duplicates, removed = self.duplicates, self.proposal.removed if self.proposal else 0
        for review, sure in ((self.review_button, False), (self.check_button, True)):
            review.setEnabled(duplicates is not None and len(duplicates.places(sure)) > 0)
        self.keep_button.setEnabled(removed > 0 and self.table.chosen_record is not None)
        self.save_button.setEnabled(self.proposal is not None)
        self.undo_button.setVisible(self.linkage.is_merged(self.side))
        self.merge_button.setEnabled(removed > 0)
        self.merge_button.setText(f"Merge {count(removed, 'duplicate')}" if removed else "Merge")

    def _review(self, sure: bool) -> None:
        if self.duplicates:
            title = (
                "Sure duplicates, the least sure first"
                if sure
                else "Doubtful duplicates: beware of twins and namesakes"
            )
            self.hide()
            self.workspace.go_to("review", PairCheck(title, DuplicateCheck.of(self.duplicates, sure), self._reviewed))

    def _reviewed(self) -> None:
        self.workspace.go_to("files")
        self.open()
        self._propose()

    def _keep(self) -> None:
        with self.notice.catching():
            if self.duplicates and self.proposal and (record := self.table.chosen_record) is not None:
                self.duplicates.keep(record, self.proposal)
                self._propose()

    def _merge(self) -> None:
        if (duplicates := self.duplicates) and (proposal := self.proposal):

            def merged(_: None) -> None:
                self.workspace.say(f"Merged {count(proposal.removed, 'duplicate')}.")
                self.accept()

            self.workspace.jobs.run(
                "Merging the duplicates", lambda _: duplicates.adopt(proposal), merged, notice=self.notice, alone=True
            )

    def _undo(self) -> None:
        with self.notice.catching():
            self.linkage.set_merged(self.side, None)
            self.notice.succeed("The merge is undone, and the whole file is linked again.")
            self._draw_buttons()

    def _save(self) -> None:
        """Once there is a merge, the clusters that count are those of the merge."""
        path = dialogs.ask_save(self, "Save the clusters", "clusters.csv", dialogs.TABLE_KINDS)
        if not (path and self.duplicates and self.proposal):
            return
        records, kept = self.duplicates.found.records, self.proposal.kept
        linkage = self.linkage.snapshot()

        def write(progress: Progress) -> None:
            table = source_ids(linkage, self.side) if linkage.is_merged(self.side) else way_back(records.ids, kept)
            with Outputs(linkage.protected) as outputs:
                outputs.table(path, table, progress)

        self._run("Saving the clusters", write, lambda _: self.notice.succeed(f"Saved {path.name}."))
