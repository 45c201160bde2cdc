"""Small worlds in which each method's assumptions hold, shared by the tests and the benchmark."""

import numpy as np

from linkreview.core.progress import Progress
from linkreview.results.bounds.close_pairs import find_close_pairs
from linkreview.results.bounds.confidence_set import confidence_set, membership
from linkreview.results.population.estimates import Listing
from linkreview.results.population.survey import Sample, survey_estimate
from linkreview.results.population.two_lists import two_lists
from linkreview.results.regression import regress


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


def uncertain_links(rng, true_links, unlinked_a, unlinked_b, draws, doubtful=0.2):
    """Draws from a calibrated posterior: some true links and as many false pairs, each at probability one half."""
    count = min(len(unlinked_a), len(unlinked_b))
    doubted = rng.random(len(true_links)) < doubtful
    lookalikes = min(count, rng.poisson(doubtful * len(true_links)))
    false_pairs = np.column_stack([rng.permutation(unlinked_a)[:lookalikes], rng.permutation(unlinked_b)[:lookalikes]])
    unsure = np.concatenate([true_links[doubted], false_pairs])
    return [np.concatenate([true_links[~doubted], unsure[rng.random(len(unsure)) < 0.5]]) for _ in range(draws)]


def _listed(rng, in_a, in_b, draws, doubtful):
    row_a, row_b = np.cumsum(in_a) - 1, np.cumsum(in_b) - 1
    links = np.column_stack([row_a[in_a & in_b], row_b[in_a & in_b]])
    return uncertain_links(rng, links, row_a[in_a & ~in_b], row_b[in_b & ~in_a], draws, doubtful)


def _everyone(present, group):
    return Listing(np.ones(present.sum(), bool), None if group is None else group[present])


def _holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def two_list_coverage(runs, both_know_groups, people=3000, draws=40):
    """How often the intervals hold: the population, one group's size, and the coverage of A."""
    rng, held = np.random.default_rng(2), []
    for _ in range(runs):
        group = rng.integers(1, 4, people)
        in_a, in_b = rng.random(people) < 0.7, rng.random(people) < 0.6
        a, b = _everyone(in_a, group), _everyone(in_b, group if both_know_groups else None)
        result = two_lists(a, b, _listed(rng, in_a, in_b, draws, 0.1), 4)
        total, first = result.total, result.groups[1]
        truths = (total.size, people), (first.size, (group == 1).sum()), (total.coverage["a"], in_a.mean())
        held.append([_holds(*each) for each in truths])
    return np.mean(held, axis=0)


def survey_coverage(runs, both_know_groups, areas=3000, draws=20):
    """The same for an area sample of unequal probabilities, where the census misses whole households."""
    rng, held = np.random.default_rng(3), []
    stratum, sampled = np.arange(areas) % 3, np.array([20, 30, 50])
    household_area = np.repeat(np.arange(areas), 8)
    household = np.repeat(np.arange(len(household_area)), 1 + rng.poisson(1.4, len(household_area)))
    area = household_area[household]
    group = rng.integers(1, 4, len(area))
    missed = (np.array([0.05, 0.1, 0.2])[stratum] * rng.uniform(0.5, 1.5, areas))[household_area]
    in_census = (rng.random(len(missed)) > missed)[household] & (rng.random(len(area)) > 0.03)
    census = _everyone(in_census, group if both_know_groups else None)
    for _ in range(runs):
        chosen = np.concatenate([3 * rng.choice(areas // 3, n, replace=False) + h for h, n in enumerate(sampled)])
        in_survey = np.isin(area, chosen) & (rng.random(len(area)) < 0.9)
        strata = stratum[area[in_survey]]
        sample = Sample.of((areas / 3 / sampled)[strata], strata, area[in_survey])
        links = _listed(rng, in_census, in_survey, draws, 0.02)
        result = survey_estimate(census, _everyone(in_survey, group), sample, links, 4)
        total, first = result.total, result.groups[1]
        truths = (total.size, len(area)), (first.size, (group == 1).sum()), (total.coverage["a"], in_census.mean())
        held.append([_holds(*each) for each in truths])
    return np.mean(held, axis=0)


def regression_coverage(runs, people=400, draws=20):
    """How often the pooled interval holds the slope, where it is uncertain which pairs are links at all."""
    rng, held, pairs = np.random.default_rng(4), [], np.column_stack([np.arange(people)] * 2)
    for _ in range(runs):
        x = rng.normal(size=(people, 1))
        y = 1 + 2 * x[:, 0] + rng.normal(size=people)
        fit = regress(x, y, (pairs[rng.random(people) < 0.97] for _ in range(draws)))
        held.append(fit.low[1] <= 2 <= fit.high[1])
    return np.mean(held)


def section_six():
    """Keys with the counts of the paper's experiment: X = 8,798, s = 65 + 137, c = 9,273, and its file sizes."""
    shared = [(1, 1)] * 8798 + [(2, 1)] * 475 + [(2, 0)] * 65 + [(0, 2)] * 137
    in_a, in_b = np.sum(shared, axis=0)
    counts = np.array(shared + [(1, 0)] * (17_483 - in_a) + [(0, 1)] * (19_171 - in_b))
    return tuple(np.repeat(np.arange(len(counts)), count)[:, None] for count in counts.T)
