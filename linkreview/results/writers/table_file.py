"""Writing one table. To write several files that belong together, use `Outputs`."""

from pathlib import Path

from linkreview.core.progress import Progress
from linkreview.results.writers.outputs import Outputs
from linkreview.results.writers.table_formats import Cells, Columns

__all__ = ["Cells", "Columns", "write_table"]


def write_table(path: Path, columns: Columns, progress: Progress | None = None) -> None:
    """The format follows the extension."""
    with Outputs() as outputs:
        outputs.table(path, columns, progress)
