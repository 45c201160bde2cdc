"""Crossing columns into post-strata, and collapsing those that are too thin to estimate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.results.tallies import combinations, narrowed
from linkreview.results.variables import Grouping

# The jackknife leaves out one cluster, and needs matches in two more to see any variance.
FEWEST_CLUSTERS = 3
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class PostStrata:
    """Each record's post-stratum, which indexes `labels`. `crossed` is how many there were before collapsing."""

    columns: tuple[str, ...]
    labels: tuple[str, ...]
    in_census: Ints
    in_survey: Ints
    crossed: int


def post_stratify(columns: Sequence[Grouping], records: int, counts: Flags, linked_in: Ints, least: int) -> PostStrata:
    """Split by each column in turn, and join the cells that are too thin, so that the first columns are kept best.

    A cell needs `least` records of the survey, and links in FEWEST_CLUSTERS clusters. The `columns` are groupings of
    the census, which has this many `records`. For each record of the survey, `counts` says whether it counts, and
    `linked_in` gives its cluster if it is linked, or else -1.
    """
    everybody = np.broadcast_to(np.uint8(0), records)
    kind, rows = combinations([everybody, *(x.named for x in columns)], [1, *(len(x.labels) for x in columns)])
    # One census record stands for all those of its kind.
    census, survey, labels = np.zeros(len(rows), np.intp), np.zeros(len(counts), np.intp), [""]
    clusters = min(FEWEST_CLUSTERS, int(linked_in.max(initial=0)) + 1)
    for column in columns:
        assert column.others is not None
        size = len(column.labels)
        census, survey = census * size + column.named[rows], survey * size + column.others
        in_survey = np.bincount(survey[counts], minlength=len(labels) * size).reshape(-1, size)
        present = in_survey + np.bincount(census, minlength=in_survey.size).reshape(-1, size) > 0
        matched_in = _clusters_of(survey, linked_in)
        cell_of, names = np.zeros(in_survey.shape, np.intp), list[str]()
        for parent, label in enumerate(labels):
            groups = np.flatnonzero(present[parent])
            if not column.is_ordered:
                groups = groups[np.argsort(in_survey[parent, groups], kind="stable")]
            units = [matched_in.get(parent * size + group, set()) for group in groups.tolist()]
            runs = _runs(in_survey[parent, groups].tolist(), units, least, clusters)
            for run in runs:
                cell_of[parent, groups[run]] = len(names)
                own = _named(column, np.sort(groups[run])) if len(runs) > 1 else ""
                names.append(", ".join(filter(None, (label, own))))
        census, survey, labels = cell_of.ravel()[census], cell_of.ravel()[survey], names
    headings = tuple(column.column for column in columns)
    named = tuple(label or "Everybody" for label in labels)
    return PostStrata(headings, named, narrowed(census)[kind], survey, len(rows))


def _clusters_of(cell: Ints, cluster: Ints) -> dict[int, set[int]]:
    """Some of the clusters that each cell has matches in: all of them, or enough."""
    span = int(cluster.max(initial=0)) + 1
    cells, clusters = np.divmod(np.unique((cell * span + cluster)[cluster >= 0]), span)
    first = np.arange(len(cells)) - np.searchsorted(cells, cells) < FEWEST_CLUSTERS
    found: dict[int, set[int]] = {}
    for own, unit in zip(cells[first].tolist(), clusters[first].tolist(), strict=True):
        found.setdefault(own, set()).add(unit)
    return found


def _runs(sizes: list[int], units: list[set[int]], least: int, clusters: int) -> list[slice]:
    """Neighbours are joined until they are thick enough, and what is left at the end joins the last run."""
    ends, size, held = [], 0, set[int]()
    for place, (own, its_units) in enumerate(zip(sizes, units, strict=True), 1):
        size, held = size + own, held | its_units
        if size >= least and len(held) >= clusters:
            ends.append(place)
            size, held = 0, set()
    ends[-1:] = [len(sizes)]
    return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]


def _named(column: Grouping, groups: Ints) -> str:
    labels = [column.labels[group] for group in groups]
    if len(labels) <= _MOST_NAMED:
        return f"{column.column} {' or '.join(labels)}"
    if column.is_ordered:
        return f"{column.column} from {labels[0]} to {labels[-1]}"
    return f"{column.column} {labels[0]} or {len(labels) - 1:,} others"
