"""The log: who decided what, when, and at what probability."""

from datetime import datetime
from functools import lru_cache

from linkreview.gui.page import Page
from linkreview.gui.review.panel import Panel
from linkreview.gui.widgets.controls import column
from linkreview.gui.widgets.table import LazyTable
from linkreview.project.journal.log_table import LOG_COLUMNS, log_lines, log_rows

_SHOWN = [name for name in LOG_COLUMNS if name != "batch"]


class LogPanel(Panel):
    intro = "Every decision, newest first. Undo adds to the log and erases nothing. The Results page exports it."

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.table = LazyTable("The log of decisions", "Nothing has been decided yet.")
        self.setLayout(column(self.table))

    def refresh(self) -> None:
        lines = log_lines(self.desk.journal)[::-1]

        @lru_cache(256)
        def cells(place: int) -> list[str]:
            line = {name: cell for name, (cell,) in log_rows(self.desk.journal, [lines[place]]).items()}
            line["time"] = f"{datetime.fromisoformat(line['time']).astimezone():%Y-%m-%d %H:%M:%S}"
            return [line[name] for name in _SHOWN]

        headers = [name.replace("_", " ").capitalize().replace(" a", " A").replace(" b", " B") for name in _SHOWN]
        self.table.show_rows(headers, len(lines), lambda place, column: cells(place)[column])
