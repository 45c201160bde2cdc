"""Writing one table. To write several files that belong together, use `Outputs`."""

from pathlib import Path

from linkreview.core.progress import Progress
from linkreview.export.outputs import Outputs, check_output
from linkreview.export.table_formats import Cells, Columns, writer_for

__all__ = ["Cells", "Columns", "check_table_path", "write_table"]


def write_table(path: Path, columns: Columns, progress: Progress | None = None) -> None:
    """The format follows the extension."""
    with Outputs() as outputs:
        outputs.table(path, columns, progress)


def check_table_path(path: Path) -> None:
    writer_for(path)
    check_output(path)
