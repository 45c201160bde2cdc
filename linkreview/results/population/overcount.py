"""How much of a person each record stands for, once duplicates and other erroneous enumerations are allowed for."""

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, sums_by
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.duplicates.probable_pairs import ProbableDuplicates, probable_duplicates
from linkreview.project.journal.decisions import WITHIN
from linkreview.results.run_results import Results


def duplicate_pairs(
    results: Results, side: Side, correct: Flags, rows: Ints | None, progress: Progress
) -> ProbableDuplicates:
    """The pairs of `correct` records that may be one person, by a reviewer's word or else by the model.

    Duplicates are sought for these `rows`, or for all.
    """
    found = probable_duplicates(results.linkage, side, rows, progress)
    chances = dict(zip(map(tuple, found.pairs.tolist()), found.probability.tolist(), strict=True))
    for pair, status in results.journal.said[WITHIN[side == "b"]].items():
        if status.state in ("accept", "reject"):
            chances[pair] = float(status.state == "accept")
    pairs, probability = np.array(list(chances), np.intp).reshape(-1, 2), np.array(list(chances.values()))
    # Once one of two returns has been set aside, the other stands for the whole person.
    both = correct[pairs].all(axis=1)
    return ProbableDuplicates(pairs[both], probability[both])


def shares_among_duplicates(records: int, pairs: Ints, probability: Floats) -> tuple[Floats, Floats]:
    """Each record's expected share of a person, and the variance that it adds to a total.

    Each of a person's k returns is 1/k of a person, wherever the others are. With K other returns, the expectation of
    1/(1 + K) is the integral from 0 to 1 of K's generating function.
    """
    rows, place = np.unique(pairs, return_inverse=True)
    place, chance = place.ravel(), probability.repeat(2)
    nodes, weights = np.polynomial.legendre.leggauss(24)
    share = np.ones(records)
    share[rows] = sum(
        weight / 2 * np.exp(sums_by(place, np.log1p(chance * (node - 1) / 2)))
        for node, weight in zip(nodes, weights, strict=True)
    )
    return share, sums_by(pairs.ravel(), chance * (1 - chance) / 2, records)
