"""Which records count: those in scope under the design, and not found erroneous by a reviewer."""

import numpy as np

from linkreview.core.arrays import Flags
from linkreview.core.errors import InputError
from linkreview.core.settings.design import SIDES, Design, Side
from linkreview.engine.records.prepare import Records
from linkreview.results.run_results import Results
from linkreview.results.variables import one_of
from linkreview.review.outcomes import record_outcomes


def in_scope(design: Design | None, side: Side, records: Records) -> Flags:
    flags = np.ones(len(records), bool)
    for rule in design.who_counts if design else ():
        if rule.file == side:
            flags &= one_of(records.table[rule.column], rule.values)
    if not flags.any():
        raise InputError(f"Nobody in {records.table.name} counts under the design. Check the values that count.")
    return flags


def found_erroneous(results: Results, side: Side) -> Flags:
    """The records that a reviewer found to be duplicates, out of scope, not resident or otherwise erroneous."""
    flags = results.coded(side, "out_of_scope", "duplicate", "erroneous")
    residence = record_outcomes(results.journal, SIDES.index(side)).residence
    flags[[row for row, status in residence.items() if status == "non_resident"]] = True
    return flags


def who_counts(results: Results, side: Side) -> Flags:
    """Those in scope under the design, unless a reviewer found them erroneous."""
    return in_scope(results.finished_run.settings.design, side, results.records(side)) & ~found_erroneous(results, side)
