"""Populations with a known size, counted twice, as the arrays that the dual-system estimate takes."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from linkreview.results.matches import Matches
from linkreview.results.population.domains import Domains, estimate_domains, everybody
from linkreview.results.population.dual_system import DualSystem, System, estimate_cells
from linkreview.results.population.jackknife import Jackknife


def system(size, unit=None, weight=None, person=None):
    ones = np.ones(size)
    return System(
        ones > 0,
        np.arange(size),
        ones if person is None else person,
        0 * ones,
        ones if weight is None else weight,
        np.full(size, -1) if unit is None else unit,
    )


def first(links):
    """The first rows of the two files are the same people."""
    return Matches.certain("b", np.column_stack([np.arange(links)] * 2))


def two_lists(size_a, size_b, links, cells=None, homes=None):
    """`links` is (n, 2). `cells` and `homes` have an array for each list, and the homes are numbered alike."""
    if homes is None:
        homes = np.arange(size_a), size_a + np.arange(size_b)
        homes[1][links[:, 1]] = links[:, 0]
    cells = cells or (np.zeros(size_a, int), np.zeros(size_b, int))
    jackknife = Jackknife.of(np.zeros(size_a + size_b, int), np.concatenate(homes))
    a, b = system(size_a, jackknife.unit[:size_a]), system(size_b, jackknife.unit[size_a:])
    return DualSystem(a, b, homes[1], np.zeros(size_b, int), *cells, max(map(max, cells)) + 1, jackknife, False)


def survey(census_size, weight, stratum, cluster, cells=None, mover=None, home=None):
    jackknife, size = Jackknife.of(stratum, cluster), len(weight)
    cells = cells or (np.zeros(census_size, int), np.zeros(size, int))
    sample, mover = system(size, jackknife.unit, weight), np.zeros(size, int) if mover is None else mover
    home = np.arange(size) if home is None else home
    return DualSystem(system(census_size), sample, home, mover, *cells, max(map(max, cells)) + 1, jackknife, True)


def total(world, matches, procedure="B"):
    return everybody(world, estimate_cells(world, matches, procedure))


def intervals_held(runs, sampled, areas=400, post_stratified=True, homes_per_area=12):
    """How often each kind of interval holds the truth, the estimates' mean errors, and the last run's areas.

    Both files miss whole households, and the minority more often. 2% of the census's households answer twice.
    `sampled` is the number of areas drawn from each of two strata, or None for two full lists.
    """
    rng, held, errors = np.random.default_rng(3), defaultdict(list), []
    for _ in range(runs):
        home_area = np.repeat(np.arange(areas), homes_per_area)
        home = np.repeat(np.arange(len(home_area)), 1 + rng.poisson(1.4, len(home_area)))
        area, minority = home_area[home], (rng.random(len(home_area)) < 0.2)[home] * 1

        def counted(missed, home=home, minority=minority):
            harder = 1 + 1.5 * minority
            return (rng.random(home[-1] + 1)[home] > missed * harder) & (rng.random(len(home)) > 0.02 * harder)

        in_census, in_survey = counted(0.06 * rng.uniform(0.3, 1.7, areas)[area]), counted(0.1)
        twice = in_census & (rng.random(len(home_area)) < 0.02)[home]
        a = np.append(np.flatnonzero(in_census), np.flatnonzero(twice))
        if sampled:
            chosen = np.concatenate([2 * rng.choice(areas // 2, n, replace=False) + h for h, n in enumerate(sampled)])
            in_survey &= np.isin(area, chosen)
        b = np.flatnonzero(in_survey)
        both = in_census & in_survey
        links = np.column_stack([(np.cumsum(each) - 1)[both] for each in (in_census, in_survey)])
        cells = (minority[a], minority[b]) if post_stratified else None
        if sampled:
            weight = (areas / 2 / np.array(sampled))[np.arange(areas) % 2]
            world = survey(len(a), weight[area[b]], area[b] % 2, area[b], cells, home=home[b])
            unit = np.full(areas, -1)
            unit[area[b]] = world.survey.unit
            census = replace(world.census, weight=(weight * (unit >= 0))[area[a]], unit=unit[area[a]])
        else:
            world = two_lists(len(a), len(b), links, cells, (home[a], home[b]))
            census = world.census
        world = replace(world, census=replace(census, person=1 - twice[a] / 2))
        found = estimate_cells(world, Matches.certain("b", links))
        everyone = everybody(world, found)
        few = estimate_domains(world, found, Domains(minority[a], minority[b], 2))[1].population
        by_area = estimate_domains(world, found, Domains(area[a], area[b], areas))
        for name, estimates, truths in (
            ("population", [everyone.population], [len(home)]),
            ("omissions", [everyone.omissions], [(~in_census).sum()]),
            ("minority", [few], [minority.sum()]),
            ("areas' populations", [own.population for own in by_area], np.bincount(area)),
            ("areas' omissions", [own.omissions for own in by_area], np.bincount(area, ~in_census)),
            ("areas' erroneous enumerations", [own.erroneous for own in by_area], np.bincount(area, twice)),
        ):
            held[name] += [own.low <= truth <= own.high for own, truth in zip(estimates, truths, strict=True)]
        errors.append([everyone.population.value / len(home) - 1, few.value / minority.sum() - 1])
    return {name: np.mean(each) for name, each in held.items()}, np.mean(errors, axis=0), by_area
