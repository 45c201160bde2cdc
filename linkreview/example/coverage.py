"""Who is counted in each file."""

from dataclasses import dataclass, field

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.engine.records.table import Column
from linkreview.example.population import Population
from linkreview.example.recipe import AreaSample, Recipe

_DWELLINGS_PER_AREA = 15


@dataclass(frozen=True, eq=False)
class Coverage:
    """One entry a person. `extra_a` and `extra_b` are the columns that an area sample adds to each file."""

    in_a: Flags
    in_b: Flags
    extra_a: dict[str, Column] = field(default_factory=dict)
    extra_b: dict[str, Column] = field(default_factory=dict)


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


def area_sample(
    people: Population, moved_to: Ints, minority: Flags, areas: AreaSample, rng: np.random.Generator
) -> Coverage:
    """A simple random sample of areas in each stratum. The survey finds each household in the dwelling it `moved_to`.

    The two files miss people independently of each other, within the `minority` households and within the rest.
    """
    then, now = people.dwelling // _DWELLINGS_PER_AREA, moved_to // _DWELLINGS_PER_AREA
    stratum = np.arange(then.max() + 1) % len(areas.fractions)
    weight = np.zeros(len(stratum))
    for number, fraction in enumerate(areas.fractions):
        members = np.flatnonzero(stratum == number)
        chosen = rng.permutation(members)[: max(2, round(fraction * len(members)))]
        weight[chosen] = len(members) / max(1, len(chosen))

    def found(households_missed: Floats | float) -> Flags:
        harder = np.where(minority, areas.minority_missed, 1)
        at_home = (rng.random(len(then)) >= households_missed * harder)[people.household]
        return at_home & (rng.random(len(at_home)) >= areas.people_missed * harder[people.household])

    def column(of_household: Ints, texts: list[str]) -> Column:
        return Column(of_household[people.household], np.array(texts, dtype=object)).mapped(texts)

    # Some areas are harder to count than others of their stratum, which is what makes clustering matter.
    missed = np.array(areas.households_missed)[stratum] * rng.gamma(2, 0.5, len(stratum))
    names = [f"Area {value + 1}" for value in range(len(stratum))]
    ethnicity = {"ethnicity": column(minority.astype(int), ["Majority", "Minority"])} if minority.any() else {}
    design = {
        "weight": column(now, [f"{value:.6g}" for value in weight]),
        "stratum": column(now, [f"S{value + 1}" for value in stratum]),
        "cluster": column(now, names),
        "residence": column((moved_to != people.dwelling).astype(int), ["Non-mover", "In-mover"]),
    }
    in_census, in_survey = found(missed[then]), found(1 - areas.response) & (weight[now] > 0)[people.household]
    return Coverage(in_census, in_survey, ethnicity | {"cluster": column(then, names)}, ethnicity | design)


def second_returns(people: Population, counted: Flags, share: float, rng: np.random.Generator) -> tuple[Flags, Ints]:
    """Who is counted twice, and whose dwelling each person would then be found in, as a row of the population.

    Half are whole households that answer again from home. Half are people who are also counted at a second address.
    """
    count = len(counted)
    again = (rng.random(len(people.dwelling)) < share / 2)[people.household]
    elsewhere = ~again & (rng.random(count) < share / 2)
    host = np.where(elsewhere, rng.integers(count, size=count), np.arange(count))
    return counted & (again | elsewhere), host.astype(np.int32)
