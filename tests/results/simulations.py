"""Small worlds in which the confidence set's assumptions hold, shared by the tests and the benchmark."""

import numpy as np

from linkreview.core.progress import Progress
from linkreview.results.bounds.close_pairs import find_close_pairs
from linkreview.results.bounds.confidence_set import confidence_set, membership


def noisy_files(rng, n_a, n_b, links, levels, error):
    """Two files of codes whose first `links` rows are the same people, with one error process."""
    people = rng.integers(0, levels, (n_a + n_b - links, len(levels)))

    def observed(codes):
        return np.where(rng.random(codes.shape) < error, rng.integers(0, levels, codes.shape), codes)

    return observed(people[:n_a]), observed(np.concatenate([people[:links], people[n_a:]]))


def confidence_set_coverage(runs, n_a, n_b, links, levels, epsilon, error=0.02):
    """How often the true links lie in the set, and their number in the interval, with ξ known exactly."""
    rng, rows, inside = np.random.default_rng(1), np.arange(links), []
    one, other = noisy_files(rng, 200_000, 200_000, 200_000, levels, error)
    error_rate = ((one != other).sum(axis=1) > epsilon).mean()
    for _ in range(runs):
        close = find_close_pairs(*noisy_files(rng, n_a, n_b, links, levels, error), epsilon, Progress())
        bounds = confidence_set(close, error_rate)
        low, high = bounds.links_interval
        inside.append((membership(close, bounds, rows, rows).inside, low <= links <= high))
    return np.mean(inside, axis=0)


def section_six():
    """Keys with the counts of the paper's experiment: X = 8,798, s = 65 + 137, c = 9,273, and its file sizes."""
    shared = [(1, 1)] * 8798 + [(2, 1)] * 475 + [(2, 0)] * 65 + [(0, 2)] * 137
    in_a, in_b = np.sum(shared, axis=0)
    counts = np.array(shared + [(1, 0)] * (17_483 - in_a) + [(0, 1)] * (19_171 - in_b))
    return tuple(np.repeat(np.arange(len(counts)), count)[:, None] for count in counts.T)
