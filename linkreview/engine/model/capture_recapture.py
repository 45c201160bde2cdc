"""How many links cannot be seen: capture-recapture between the links found and links simulated from the model.

Far below theta, non-links outnumber links by thousands to one, and the least misfit of u would pass for links. So only
a window is counted: the links that a pass met with a weight above its edge, and those that housemates vouch for.

Links are tabulated by how messy they are and by their weight. Rare names and full records keep even messy links in the
window, so a Poisson regression can learn how many real links a simulated one stands for at each degree of messiness.
Its effects are random walks, so beyond the window its posterior widens as far as the data leave them open.
"""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats, Ints, sums_by

_LOSS_STEP, _MOST_LOSS_STEPS = 2.0, 40
# m is learned from the links that were found, so its tail is too thin. From where under this share of the links is in
# the window, each step of loss is expected to hold at least this share of the links of the one before.
_WELL_SEEN, _SLOWEST_FALL = 0.5, 0.5
# The log of the real links over those expected is a random walk from one step of loss to the next. These are the
# spreads of the priors on its drift and on each step about that.
_DRIFT_SPREAD, _STEP_SPREAD = 0.1, 0.25
# The few links that are seen at a loss where under this share can be would each stand for too many.
_LEAST_SEEN = 0.05
_WEIGHT_STEP, _STEPS_BELOW, _STEPS_ABOVE = 2.0, 4, 8
_MISFITS = np.geomspace(0.02, 1.0, 12)


@dataclass(frozen=True, eq=False)
class Tabulated:
    """Links, real or simulated. `loss` is the weight that their errors cost, and `seen` how much is in the window."""

    loss: Floats
    weights: Floats
    seen: Floats


@dataclass(frozen=True, eq=False)
class Extrapolation:
    """`stands_for` is (1 + draws, cells): the real links for a unit of simulated share, as fitted and then as drawn."""

    cells: Ints
    stands_for: Floats

    def each(self, shares: Floats) -> Floats:
        """How many real links each of these shares of the simulated ones stands for, as fitted."""
        return shares * self.stands_for[0, self.cells]

    def totals(self, shares: Floats) -> Floats:
        """How many real links these shares of the simulated ones stand for: as fitted, and then in each draw."""
        return self.stands_for @ sums_by(self.cells, shares, self.stands_for.shape[1])


def extrapolate(
    real: Tabulated, simulated: Tabulated, shares: Floats, edge: float, draws: int, rng: np.random.Generator
) -> Extrapolation:
    """`shares` is the share of all links that each simulated one stands for."""
    rows, columns = (
        int(np.clip(simulated.loss.max() // _LOSS_STEP + 1, 2, _MOST_LOSS_STEPS)),
        _STEPS_BELOW + _STEPS_ABOVE,
    )

    def cells_of(links: Tabulated) -> Ints:
        column = np.clip((links.weights - edge) // _WEIGHT_STEP + _STEPS_BELOW, 0, columns - 1)
        return (np.clip(links.loss // _LOSS_STEP, 0, rows - 1) * columns + column).astype(np.int64)

    cells, size = cells_of(simulated), rows * columns
    row, column = np.divmod(np.arange(size), columns)
    of_row = _thickened(*(sums_by(cells // columns, own, rows) + 1e-300 for own in (shares, simulated.seen)))
    seen, exposure = sums_by(cells_of(real), real.seen, size), sums_by(cells, simulated.seen, size)
    noise = sums_by(cells, simulated.seen**2, size) / (exposure**2 + 1e-300)
    used = (exposure > 0) & (sums_by(row, exposure) > _LEAST_SEEN * sums_by(cells // columns, shares, rows))[row]
    exposure *= of_row[row]
    middle = np.clip(np.argmax(sums_by(column, seen)), _STEPS_BELOW, columns - 1)
    apart = (column[:, None] < np.arange(1, columns)) * 1.0 - (middle < np.arange(1, columns))
    design = np.column_stack([np.ones(size), row, row[:, None] >= np.arange(1, rows), apart])
    mean = np.zeros(design.shape[1])
    mean[0] = np.log((seen.sum() + 0.5) / (exposure.sum() + 1e-3))

    # Each cell, and each step down in weight, may be off by a factor whose spread is the least that fits the table.
    coefficients = mean.copy()
    for misfit in _MISFITS:
        spreads = np.concatenate([[3.0, _DRIFT_SPREAD], np.full(rows - 1, _STEP_SPREAD), np.full(columns - 1, misfit)])
        for _ in range(20):
            expected = exposure * np.exp(design @ coefficients)
            trust = used / (1 + expected * (noise + misfit**2))
            hessian = design.T * (trust * expected) @ design + np.diag(spreads**-2)
            step = np.linalg.solve(hessian, design.T @ (trust * (seen - expected)) - (coefficients - mean) / spreads**2)
            longest = np.abs(design @ step).max()
            coefficients += step / max(longest / 2, 1)
            if longest < 0.02:
                break
        counted = expected > 3
        if ((seen - expected) ** 2 * trust)[counted] @ (1 / expected[counted]) <= counted.sum():
            break
    shifts = np.linalg.solve(np.linalg.cholesky(hessian).T, rng.standard_normal((len(mean), draws))).T @ design.T
    shifts += misfit * rng.standard_normal(shifts.shape)
    return Extrapolation(
        cells,
        np.exp(design @ coefficients + np.vstack([np.zeros(size), shifts])) * of_row[row],
    )


def _thickened(shares: Floats, seen: Floats) -> Floats:
    """What to multiply each step of loss by, from its simulated share and the part of that which is in the window."""
    expected = shares.copy()
    for row in range(1, len(shares)):
        if seen[row] < _WELL_SEEN * shares[row]:
            expected[row] = max(shares[row], _SLOWEST_FALL * expected[row - 1])
    return np.where(shares > 1e-200, expected / shares, 0)
