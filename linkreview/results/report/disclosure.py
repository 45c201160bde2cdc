"""Primary and secondary cell suppression: no group under the limit can be read off or found by subtraction."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.results.tallies import cross_table

SMALLEST_GROUP = 10


def withheld_groups(groupings: Sequence[Ints], sizes: Sequence[Ints]) -> list[Flags]:
    """For each grouping of the same records, the groups to be shown only as one combined group.

    `sizes` has, for each grouping, (counts, groups): every count of a group that the report gives or implies.
    """
    withheld = [np.asarray(_small(size).any(axis=0)) for size in sizes]
    while True:
        for flags, size in zip(withheld, sizes, strict=True):
            _complete(flags, size)
        exposing = (
            (inner, group)
            for inner, outer in permutations(range(len(groupings)), 2)
            if (group := _exposing(groupings[inner], withheld[inner], groupings[outer], withheld[outer])) is not None
        )
        if (found := next(exposing, None)) is None:
            return withheld
        withheld[found[0]][found[1]] = True


def _small(size: Ints) -> Flags:
    return (size > 0) & (size < SMALLEST_GROUP)


def _complete(withheld: Flags, size: Ints) -> None:
    """What is withheld is the total less what is shown, so it must reach the limit too."""
    while _small(size[:, withheld].sum(axis=1)).any():
        shown = np.flatnonzero(~withheld & size.any(axis=0))
        if not len(shown):
            return
        withheld[shown[size[0, shown].argmin()]] = True


def _exposing(inner: Ints, inner_withheld: Flags, outer: Ints, outer_withheld: Flags) -> int | None:
    """A shown group that, with others inside one group of another column, leaves only a few of that group over.

    Districts within a region are the usual case.
    """
    table = cross_table([inner, outer], [len(inner_withheld), len(outer_withheld)])
    table = np.column_stack([table[:, ~outer_withheld], table[:, outer_withheld].sum(axis=1)])
    inside = table * (~inner_withheld & (np.count_nonzero(table, axis=1) == 1))[:, None]
    exposed = np.flatnonzero(_small(table.sum(axis=0) - inside.sum(axis=0)) & inside.any(axis=0))
    if not len(exposed):
        return None
    members = np.flatnonzero(inside[:, exposed[0]])
    return int(members[inside[members, exposed[0]].argmin()])
