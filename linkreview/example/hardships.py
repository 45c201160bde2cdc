"""What makes real files hard to link: a minority's names, life between the two files, proxy answers and blanks."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.engine.records.table import Column
from linkreview.example.coverage import Coverage
from linkreview.example.population import Population
from linkreview.example.recipe import Recipe
from linkreview.example.slips import overwritten

# Each name with the ways in which it is written in Latin letters.
_MINORITY_MEN = ("Mohammed Muhammad Mohamed Mohammad", "Ahmed Ahmad", "Yusuf Yousef Youssef", "Omar Umar", "Ali Aly")
_MINORITY_WOMEN = ("Fatima Fatema Fatma", "Aisha Ayesha Aysha", "Maryam Mariam", "Zainab Zeinab Zaynab", "Amina Ameena")
_MINORITY_FAMILIES = (
    *("Hussain Hussein Hossain", "Rahman Rehman", "Chowdhury Choudhury Chaudhry", "Khan Kahn", "Hassan Hasan"),
    *("Sheikh Shaikh", "Siddiqui Siddique", "Uddin Udin"),
)
_RESPELT = 0.3
_DWELLINGS_PER_DISTRICT = 150
_TENURES = np.array(["Owned", "Mortgaged", "Rented", "Social"], object)


@dataclass(frozen=True, eq=False)
class Homes:
    """One entry a person or a return: the household and the dwelling that a file finds them in."""

    household: Ints
    dwelling: Ints


def minority_households(people: Population, share: float, rng: np.random.Generator) -> Flags:
    """The minority lives side by side, and makes up half of its streets."""
    return (people.dwelling < 2 * share * len(people.dwelling)) & (rng.random(len(people.dwelling)) < 0.5)


def later_homes(
    people: Population, moved_to: Ints, coverage: Coverage, recipe: Recipe, rng: np.random.Generator
) -> Homes:
    """Where the second file finds everyone. `moved_to` is the dwelling of each household as a whole."""
    count, household, moved_to = len(moved_to), people.household.copy(), moved_to.copy()
    in_a, in_b = (np.bincount(household, counted, count) > 0 for counted in (coverage.in_a, coverage.in_b))
    vacated = rng.permutation(people.dwelling[in_a & (~in_b | (moved_to != people.dwelling))])
    newcomers = np.flatnonzero(in_b & ~in_a & (rng.random(count) < recipe.successors))[: len(vacated)]
    moved_to[newcomers] = vacated[: len(newcomers)]

    # Those who leave one household leave together. Half of such parties set up a home, and half join another.
    has_company = np.bincount(household)[household] > 1
    leaves = has_company & (rng.random(len(household)) < recipe.leavers)
    goes_to = np.where(rng.random(count) < 0.5, count + np.arange(count), rng.integers(count, size=count))
    household[leaves] = goes_to[household[leaves]]
    return Homes(household, np.append(moved_to, rng.integers(count, size=count)).astype(np.int32)[household])


def with_minority_names(
    forms: dict[str, Column], people: Population, who: Ints, is_minority: Flags, rng: np.random.Generator
) -> dict[str, Column]:
    rows = np.flatnonzero(is_minority)

    def spelt(names: tuple[str, ...], rank: int) -> str:
        ways = names[rank % len(names)].split()
        return ways[rng.integers(len(ways)) if rng.random() < _RESPELT else 0]

    given = [spelt(_MINORITY_WOMEN if people.female[one] else _MINORITY_MEN, people.given[one]) for one in who[rows]]
    family = [spelt(_MINORITY_FAMILIES, people.family[one]) for one in who[rows]]
    names = {"first_name": given, "last_name": family}
    return forms | {name: overwritten(forms[name], rows, cells) for name, cells in names.items()}


def home_details(dwelling: Ints) -> dict[str, Column]:
    """Columns that go with the dwelling, so that a move changes them along with the address."""
    district = dwelling // _DWELLINGS_PER_DISTRICT
    names = np.array([f"D{number + 1:03}" for number in range(district.max(initial=0) + 1)], object)
    return {"district": Column(district, names), "tenure": Column(dwelling % 11 * 7919 % 11 // 3, _TENURES)}


def answered_by_proxy(forms: dict[str, Column], by_proxy: Flags, rng: np.random.Generator) -> dict[str, Column]:
    """A neighbour guesses the year of birth or leaves it out, and often knows neither first name nor occupation."""
    rows = np.flatnonzero(by_proxy)
    guesses = [
        f"{int(date[:4]) + rng.integers(-3, 4)}-01-01" if date else "" for date in forms["birth_date"].cells(rows)
    ]
    forms = forms | {"birth_date": overwritten(forms["birth_date"], rows, guesses)}
    unknown = {"birth_date": 0.6, "first_name": 0.25, "occupation": 0.6}
    return forms | {name: _blanked(forms[name], by_proxy * share, rng) for name, share in unknown.items()}


def with_blanks(forms: dict[str, Column], share: float, rng: np.random.Generator) -> dict[str, Column]:
    return {name: _blanked(column, share, rng) for name, column in forms.items()}


def initials_only(forms: dict[str, Column]) -> dict[str, Column]:
    """Initials in place of the names, and a year in place of the date of birth."""
    kept = {"first_name": ("first_initial", 1), "last_name": ("last_initial", 1), "birth_date": ("birth_year", 4)}
    short = {new: forms[old].mapped([text[:size] for text in forms[old].values]) for old, (new, size) in kept.items()}
    return short | {name: column for name, column in forms.items() if name not in kept}


def _blanked(column: Column, share: np.ndarray | float, rng: np.random.Generator) -> Column:
    rows = np.flatnonzero(rng.random(len(column.codes)) < share)
    return overwritten(column, rows, [""] * len(rows))
