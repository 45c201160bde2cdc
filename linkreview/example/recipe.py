"""What kind of example to generate."""

from dataclasses import dataclass
from typing import Literal

from linkreview.core.errors import InputError
from linkreview.core.settings.design import Design

_SHARES = (
    "overlap",
    "movers",
    "split_households",
    "leavers",
    "successors",
    "proxies",
    "minority",
    "blanks",
    "duplicates",
)


@dataclass(frozen=True)
class AreaSample:
    """A stratified sample of small areas, taken to measure a census that misses people and whole households.

    `fractions` (of areas sampled) and `households_missed` (by the census) have one value for each stratum.
    `response` is the share of the sampled areas' households that the survey counts.
    `people_missed` are missed by each file from households that it counts.
    `minority_missed` is how many times as often each file misses the minority.
    Sampling every area gives two full, independent lists.
    """

    fractions: tuple[float, ...] = (0.1, 0.2, 0.4)
    households_missed: tuple[float, ...] = (0.03, 0.06, 0.12)
    people_missed: float = 0.02
    response: float = 0.9
    minority_missed: float = 2.5


@dataclass(frozen=True)
class Recipe:
    """With `areas`, `size_a` is the whole population, and `size_b`, `overlap` and `split_households` are not used.

    `overlap`: the share of the smaller file that is also in the other.
    `noise`: scales every error rate; at 0 the files hold clean copies.
    `movers`: the share of households that live elsewhere by the time of the survey.
    `split_households`: the share of unlinked records that live with people of the other file.
    `leavers`: the share of people in company who have left their household, for a new one or to join another.
    `successors`: the share of the survey's new households that live in a home which a census household has left.
    `proxies`: the share of the survey's households for which a neighbour answers.
    `minority`: the share of households that have one of a few names, each spelt in several ways.
    `blanks`: the share of all cells that are left blank, on top of the usual slips.
    `duplicates`: the share of the census's people whom it counts twice, on top of `size_a`.
    `home_details`: adds a district and a tenure, which a move changes too.
    `initials_only`: gives initials and a year of birth in place of names and a date.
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
    leavers: float = 0.0
    successors: float = 0.0
    proxies: float = 0.0
    minority: float = 0.0
    blanks: float = 0.0
    duplicates: float = 0.0
    home_details: bool = False
    initials_only: bool = False

    def __post_init__(self) -> None:
        if min(self.size_a, self.size_b) < 1 or self.noise < 0:
            raise InputError("An example needs at least one record in each file, and noise of 0 or more.")
        for name in _SHARES:
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"An example's {name} is a share, from 0 to 1.")


# A town of 12,000 people, its census, and a coverage survey of about a quarter of its areas.
DEMO = Recipe(
    size_a=12_000,
    areas=AreaSample((0.15, 0.25, 0.4)),
    noise=1.8,
    movers=0.08,
    leavers=0.02,
    proxies=0.03,
    minority=0.15,
    duplicates=0.01,
)
DEMO_DESIGN = Design(
    "survey",
    "b",
    "weight",
    "stratum",
    "cluster",
    group_by=("ethnicity",),
    residence="residence",
    in_movers=("In-mover",),
)
