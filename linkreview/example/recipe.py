"""What kind of example to generate."""

from dataclasses import dataclass
from typing import Literal

from linkreview.core.errors import InputError


@dataclass(frozen=True)
class AreaSample:
    """A stratified sample of small areas, taken to measure a census that misses people and whole households.

    `fractions` (of areas sampled) and `households_missed` (by the census) have one value for each stratum.
    `response` is the share of the sampled areas' households that the survey counts.
    """

    fractions: tuple[float, ...] = (0.1, 0.2, 0.4)
    households_missed: tuple[float, ...] = (0.03, 0.06, 0.12)
    people_missed: float = 0.02
    response: float = 0.9


@dataclass(frozen=True)
class Recipe:
    """With `areas`, `size_a` is the whole population, and `size_b`, `overlap` and `split_households` are not used.

    `overlap`: the share of the smaller file that is also in the other.
    `noise`: scales every error rate; at 0 the files hold clean copies.
    `movers`: the share of households that live elsewhere by the time of the survey.
    `split_households`: the share of unlinked records that live with people of the other file.
    """

    size_a: int = 3000
    size_b: int = 1000
    overlap: float = 0.9
    seed: int = 1
    language: Literal["english", "german"] = "english"
    noise: float = 1.0
    movers: float = 0.05
    split_households: float = 0.3
    areas: AreaSample | None = None

    def __post_init__(self) -> None:
        if min(self.size_a, self.size_b) < 1 or self.noise < 0:
            raise InputError("An example needs at least one record in each file, and noise of 0 or more.")
        if not all(0 <= share <= 1 for share in (self.overlap, self.movers, self.split_households)):
            raise InputError("An example's overlap, movers and split_households are shares, from 0 to 1.")


DEMO = Recipe(size_a=4000, size_b=2500, overlap=0.85, noise=1.8, movers=0.12)
