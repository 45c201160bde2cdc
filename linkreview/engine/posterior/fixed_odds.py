"""The probabilities of a few pairs whose odds are held fixed. The same pairs always give the same result."""

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.engine.posterior.pair_graph import LinkState, lay_out

# A region too large to sum is sampled: (pairs times sweeps, fewest sweeps, most sweeps).
_EFFORT = (150_000, 100, 1500)


def solve_region(u: Ints, v: Ints, odds: Floats, linked: Flags, exactly: bool) -> tuple[Floats, Floats]:
    """Probabilities and their errors: summed if every block fits a cell, or else sampled from the links given."""
    graph = lay_out(u, v, np.arange(len(u)), np.log(odds), np.full(len(u), exactly))
    links, rng, sweeps = LinkState(graph, linked[graph.pairs], len(u)), np.random.default_rng(0), 1
    if not exactly:
        effort, fewest, most = _EFFORT
        sweeps = min(max(effort // len(u), fewest), most)
        links.sweep(graph.everything, odds, rng, sweeps // 10)
        links.take_probability()
    links.sweep(graph.everything, odds, rng, sweeps)
    probability = np.empty(len(u))
    probability[graph.pairs] = np.minimum(links.take_probability(), 1.0)
    return probability, np.zeros(len(u)) if exactly else np.sqrt(probability * (1 - probability) / sweeps)
