"""Who is counted in each file."""

from dataclasses import dataclass, field

import numpy as np

from linkreview.core.arrays import Flags
from linkreview.engine.records.table import Column
from linkreview.example.population import Population
from linkreview.example.recipe import AreaSample, Recipe

_DWELLINGS_PER_AREA = 15


@dataclass(frozen=True, eq=False)
class Coverage:
    """One entry a person. `design` holds the survey's extra columns."""

    in_a: Flags
    in_b: Flags
    design: dict[str, Column] = field(default_factory=dict)


def link_count(recipe: Recipe) -> int:
    return round(recipe.overlap * min(recipe.size_a, recipe.size_b))


def two_lists(recipe: Recipe, rng: np.random.Generator) -> Coverage:
    """Files of exact sizes. Most unlinked people come as whole households; the rest are mixed in with the linked."""
    both = link_count(recipe)
    only_a, only_b = recipe.size_a - both, recipe.size_b - both
    split = round(recipe.split_households * min(only_a, only_b))
    mixed = rng.permutation(np.repeat([3, 1, 2], [both, split, split]))
    files = np.concatenate([mixed, np.repeat([1, 2], [only_a - split, only_b - split])])
    return Coverage(files & 1 > 0, files & 2 > 0)


def area_sample(people: Population, areas: AreaSample, rng: np.random.Generator) -> Coverage:
    """A simple random sample of areas in each stratum. The two files miss people independently of each other."""
    area = people.dwelling // _DWELLINGS_PER_AREA
    stratum = np.arange(area.max() + 1) % len(areas.fractions)
    weight = np.zeros(len(stratum))
    for number, fraction in enumerate(areas.fractions):
        members = np.flatnonzero(stratum == number)
        chosen = rng.permutation(members)[: max(2, round(fraction * len(members)))]
        weight[chosen] = len(members) / max(1, len(chosen))

    # Some areas are harder to count than others of their stratum, which is what makes clustering matter.
    missed = np.array(areas.households_missed)[stratum] * rng.gamma(2, 0.5, len(stratum))
    counted = rng.random(len(area)) >= missed[area]
    surveyed = (weight[area] > 0) & (rng.random(len(area)) < areas.response)
    home = area[people.household]
    design = {
        "weight": [f"{value:.6g}" for value in weight],
        "stratum": [f"S{value + 1}" for value in stratum],
        "cluster": [f"Area {value + 1}" for value in range(len(stratum))],
    }
    return Coverage(
        counted[people.household] & (rng.random(len(home)) >= areas.people_missed),
        surveyed[people.household],
        {name: Column(home, np.array(texts, dtype=object)).mapped(texts) for name, texts in design.items()},
    )
