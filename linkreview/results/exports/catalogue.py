"""The tables that need no options. One that is listed here is offered by `linkreview table` and by the window."""

from collections.abc import Callable
from typing import NamedTuple

from linkreview.project.journal.log_table import log_rows
from linkreview.results.exports.households import households_table
from linkreview.results.exports.links import awaiting_table
from linkreview.results.exports.outcomes import outcomes_table
from linkreview.results.run_results import Results
from linkreview.results.writers.cells import Columns


class Export(NamedTuple):
    title: str
    description: str
    make: Callable[[Results], Columns]


EXPORTS = {
    "households": Export(
        "Households", "The household links, with how many of their members are linked.", households_table
    ),
    "outcomes": Export("Outcomes", "One row for each record of both files, saying what became of it.", outcomes_table),
    "awaiting": Export("Awaiting review", "The pairs that nobody has settled yet, likeliest first.", awaiting_table),
    "decisions": Export(
        "Decision log", "Who decided what, when and why, with every undo.", lambda results: log_rows(results.journal)
    ),
}
