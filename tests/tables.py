"""Writing one table, for tests that need a file."""

from linkreview.results.writers.outputs import Outputs


def write_table(path, columns, progress=None):
    with Outputs() as outputs:
        outputs.table(path, columns, progress)
