"""Opening the project that a command names, along with the files that it will write."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linkreview.results.run_results import Results
from linkreview.results.writers.outputs import Outputs, Paths
from linkreview.saved_project import open_linkage


@contextmanager
def opened(
    args: argparse.Namespace, *others: Path | None, tables: Paths = (), inputs: Paths = (), writes: bool = False
) -> Iterator[tuple[Results, Outputs]]:
    """The project's results, once the outputs are known to be safe to write. `inputs` are the command's own."""
    with open_linkage(args.project, read_only=not writes) as linkage:
        if writes:
            linkage.check_writable()
        linkage.scheduler = vars(args).get("scheduler")
        with Outputs([*linkage.protected, *inputs], tables, others) as outputs:
            yield Results(linkage), outputs
