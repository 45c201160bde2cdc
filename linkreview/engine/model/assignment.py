"""The one-to-one links with the greatest total gain, among sparse pairs."""

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.kernels import kernel
from linkreview.engine.compare.hashes import compact
from linkreview.engine.model.belief_propagation import have_rivals


def best_assignment(a: Ints, b: Ints, gains: Floats) -> Ints:
    """Indexes of the chosen pairs, rising. No pair with a gain of 0 or less is chosen."""
    useful = np.flatnonzero(gains > 0)
    is_contested = have_rivals(a[useful], b[useful])
    lone, useful = useful[~is_contested], useful[is_contested]
    if not len(useful):
        return lone
    a, b = compact(a), compact(b)
    useful = np.sort(a[useful].astype(np.int64) << 32 | useful) & 0xFFFFFFFF
    starts = np.append(0, np.cumsum(np.bincount(a[useful])))
    rows, columns = len(starts) - 1, int(b[useful].max()) + 1
    chosen = np.full(rows, -1, np.int64)
    _assign(
        starts, b[useful].astype(np.int64), gains[useful].astype(np.float64), chosen, np.zeros(columns),
        np.full(columns, np.inf), np.full((5, columns), -1, np.int64),
    )  # fmt: skip
    return np.sort(np.append(lone, useful[chosen[chosen >= 0]]))


@kernel
def _assign(
    starts: Ints, columns: Ints, gains: Floats, chosen: Ints, prices: Floats, losses: Floats, work: Ints
) -> None:
    """Shortest augmenting paths, in which any row may also go without a link. A search touches only the columns that
    could still beat the best way out, so the cost follows the contested pairs, not the size of the files."""
    owner, came_by, came_from, reached, settled_for = work[0], work[1], work[2], work[3], work[4]
    for first in range(len(chosen)):
        row, loss, count, settled = first, 0.0, 0, 0
        best, free_column, leaver = 0.0, -1, first
        while True:
            for pair in range(starts[row], starts[row + 1]):
                column = columns[pair]
                through = loss - gains[pair] + prices[column]
                if through < best and through < losses[column] and settled_for[column] != first:
                    if losses[column] == np.inf:
                        reached[count] = column
                        count += 1
                    losses[column], came_by[column], came_from[column] = through, pair, row
                    if owner[column] < 0:
                        best, free_column = through, column
            nearest = settled
            for place in range(settled, count):
                if losses[reached[place]] < losses[reached[nearest]]:
                    nearest = place
            if settled == count or losses[reached[nearest]] >= best:
                break
            column = reached[nearest]
            reached[nearest], reached[settled] = reached[settled], column
            settled += 1
            settled_for[column], row = first, owner[column]
            loss = losses[column] + gains[chosen[row]] - prices[column]
            if loss < best:
                best, free_column, leaver = loss, -1, row
        for place in range(count):
            column = reached[place]
            if place < settled:
                prices[column] += best - losses[column]
            losses[column] = np.inf
        column = free_column
        if column < 0 and leaver != first:
            column, chosen[leaver] = columns[chosen[leaver]], -1
        while column >= 0:
            row = came_from[column]
            released = columns[chosen[row]] if row != first else -1
            owner[column], chosen[row] = row, came_by[column]
            column = released
