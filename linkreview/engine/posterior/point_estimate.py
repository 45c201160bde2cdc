"""From probabilities to one set of links."""

import numpy as np

from linkreview.core.arrays import Floats, Ints, raise_to

_ROUNDING = 1e-9


def bayes_estimate(probability: Floats) -> Ints:
    """The candidates to link. They are one-to-one, because every probability has been through `make_coherent`."""
    return np.flatnonzero(probability > 0.5)


def make_coherent(u: Ints, v: Ints, probability: Floats, error: Floats, room: Floats) -> Floats:
    """Take out what only sampling error put in.

    No record's pairs sum to more than its `room`, and a pair that leads its rival by less than their errors is held
    at 0.5, so that it goes to review and chance never picks between equals.
    """
    total = np.bincount(u, probability, len(room)) + np.bincount(v, probability, len(room))
    scale = np.divide(room, total, out=np.ones(len(room)), where=total > room)
    probability = probability * np.minimum(scale[u], scale[v])
    leads = probability > 0.5 + _ROUNDING
    reach = np.where(leads, 0.0, probability + 2 * error)
    rival = np.zeros(len(room))
    for ends in (u, v):
        raise_to(rival, ends, reach)
    best_rival = np.maximum(rival[u], rival[v])
    # An error as wide as the lead itself says that the run was short, not that the pair has an equal.
    tied = (probability - 2 * error <= best_rival) & (best_rival > 0.25)
    return np.where(leads & ~tied, probability, np.minimum(probability, 0.5))
