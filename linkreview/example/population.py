"""The true people and where they live, before anybody writes them down."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.example.words import Language

CENSUS_DAY = np.datetime64("2021-03-21")
DWELLINGS_PER_STREET = 30
_HOUSEHOLD_SIZES = (0.30, 0.34, 0.15, 0.13, 0.05, 0.03)


@dataclass(frozen=True, eq=False)
class Population:
    """One entry a person, with households together; names and occupations are ranks in their vocabularies.

    `dwelling` has one entry a household. Dwellings are numbered along the streets, and `street` has one entry a street.
    """

    household: Ints
    female: Flags
    age: Floats
    given: Ints
    family: Ints
    occupation: Ints
    dwelling: Ints
    street: Ints


def populate(count: int, words: Language, rng: np.random.Generator) -> Population:
    """Singles, couples, families and flat-shares, with twins and sons named after their fathers."""

    def chance(share: float) -> Flags:
        return rng.random(count) < share

    sizes = rng.choice(len(_HOUSEHOLD_SIZES), count, p=_HOUSEHOLD_SIZES) + 1
    household = np.repeat(np.arange(count, dtype=np.int32), sizes)[:count]
    households = int(household[-1]) + 1
    head = (np.cumsum(sizes) - sizes)[household]
    place = np.arange(count) - head
    related = ~chance(0.08)[head]
    partner, child = related & (place == 1), related & (place >= 2)

    age = np.where(sizes[household] > 2, rng.uniform(27, 58, count), rng.triangular(18, 58, 98, count))[head]
    age = np.where(place == 0, age, np.maximum(age + rng.normal(0, 3.5, count), 18 + rng.random(count)))
    age = np.where(child, (age[head] - 19) * rng.beta(1.6, 2.2, count), age)
    twins = np.flatnonzero(child & (place >= 3) & chance(0.06))
    age[twins] = age[twins - 1]

    female = chance(0.5)
    female = np.where(partner & chance(0.96), ~female[head], female)
    given = np.where(female, words.female.draw(count, rng), words.male.draw(count, rng))
    given = np.where(child & ~female & ~female[head] & chance(0.1), given[head], given)
    family = words.family.draw(count, rng)
    family = np.where((partner & chance(0.72)) | (child & chance(0.93)), family[head], family)

    return Population(
        household=household,
        female=female,
        age=age,
        given=given,
        family=family,
        occupation=words.occupations.draw(count, rng),
        dwelling=rng.permutation(households).astype(np.int32),
        street=words.street.draw(households // DWELLINGS_PER_STREET + 1, rng),
    )
