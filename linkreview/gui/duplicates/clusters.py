"""The clusters as a table: each one's records, then the record that they would become."""

import numpy as np

from linkreview.duplicates.resolution import Proposal
from linkreview.engine.records.prepare import Records
from linkreview.gui.theme import colours
from linkreview.gui.widgets.table import LazyTable

_GOLDEN = -1


class ClusterTable(LazyTable):
    def __init__(self) -> None:
        super().__init__("Clusters of duplicates")
        self._rows = np.empty(0, np.int64)

    @property
    def chosen_record(self) -> int | None:
        row = int(self._rows[self.current_row]) if self.current_row >= 0 else _GOLDEN
        return None if row == _GOLDEN else row

    def show_clusters(self, records: Records, proposal: Proposal, golden: bool) -> None:
        """With `golden`, each cluster ends with the record built from its members."""
        kept, names, merged = proposal.kept, list(records.source.columns), proposal.table
        members = np.flatnonzero(np.bincount(kept)[kept] > 1)
        heads, firsts, cluster = np.unique(kept[members], return_index=True, return_inverse=True)
        # Clusters go by their first row, so that they stay in place when another record is kept.
        number = np.argsort(np.argsort(firsts))
        extra = np.arange(len(heads) * golden)
        cluster = np.concatenate([cluster, extra])
        order = np.argsort(number[cluster], kind="stable")
        cluster, rows = cluster[order], np.concatenate([members, np.full(len(extra), _GOLDEN)])[order]
        assert merged.origin is not None
        in_merged = np.searchsorted(merged.origin, records.source.file_rows(records.source_rows[heads]))

        def outcome(line: int) -> str:
            if rows[line] == _GOLDEN:
                return "merged record"
            return "kept" if rows[line] == kept[rows[line]] else "duplicate"

        def cell(line: int, column: int) -> str:
            if column == 0:
                return f"{number[cluster[line]] + 1:,}" if line == 0 or cluster[line] != cluster[line - 1] else ""
            if column == 1:
                return outcome(line)
            if rows[line] == _GOLDEN:
                return merged[names[column - 2]][in_merged[cluster[line]]]
            return records.source[names[column - 2]][records.source_rows[rows[line]]]

        def colour(line: int, column: int) -> str | None:
            shades = {"duplicate": colours().muted, "merged record": colours().accent}
            return shades.get(outcome(line)) if column else None

        current, self._rows = self.current_row, rows
        self.show_rows(["Cluster", "Record", *names], len(rows), cell, colour=colour)
        if 0 <= current < len(rows):
            self.selectRow(current)
