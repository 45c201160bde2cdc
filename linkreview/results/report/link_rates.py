"""Link rates by group, which show who is being missed."""

from collections.abc import Sequence

import numpy as np

from linkreview.core.settings.design import Side
from linkreview.results.report.publishable import check_publishable, publishable
from linkreview.results.run_results import Results
from linkreview.results.scope import who_counts
from linkreview.results.sheets import Sheet, percent
from linkreview.results.variables import UNCLASSIFIED, Grouping, grouping


def link_rate_sheets(results: Results, side: Side, names: Sequence[str]) -> list[Sheet]:
    check_publishable(results, side, names)
    groupings = publishable(results, [grouping(results, side, name) for name in dict.fromkeys(names)])
    return [_link_rates(results, groups) for groups in groupings]


def _link_rates(results: Results, groups: Grouping) -> Sheet:
    side = groups.side
    counts, linked = who_counts(results, side), results.holding(side, results.accepted_pairs)
    awaiting = results.holding(side, results.accepted.awaiting) & ~linked
    flags = counts, counts & linked, counts & awaiting
    table = np.array([groups.sizes(side, each) for each in flags]).T
    order = [*range(UNCLASSIFIED + 1, len(table)), UNCLASSIFIED]
    lines = [(groups.labels[group], table[group]) for group in order if table[group, 0]]
    rows = tuple(
        (label, f"{records:,}", f"{links:,}", f"{waiting:,}", percent(links / max(records, 1)))
        for label, (records, links, waiting) in [*lines, ("Total", table.sum(axis=0))]
    )
    headers = (groups.column, "Records", "Linked", "Awaiting review", "Link rate")
    return Sheet(f"Link rate by {groups.column} of {results.name(side)}", headers, rows)
