"""Link two tables with no settings, and score the result against the truth."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.constraints import pair_keys
from linkreview.core.settings import Settings
from linkreview.core.settings.estimation import ModelSettings
from linkreview.core.settings.files import FileSettings
from linkreview.engine.records.id_pairs import read_pairs
from linkreview.engine.records.prepare import prepare
from linkreview.engine.records.readers import read_table
from linkreview.engine.records.table import Column, Table
from linkreview.example import Recipe, generate
from linkreview.project.linkage import Linkage
from linkreview.project.links import STATUSES

# Recipes: every hardship at once, and two censuses ten years apart that have only initials and years of birth.
MESSY = {"noise": 2.5, "movers": 0.2, "leavers": 0.05, "successors": 0.5, "proxies": 0.1, "minority": 0.1}
MESSY |= {"blanks": 0.1, "home_details": True, "overlap": 0.8}
TEN_YEARS_APART = {"movers": 0.4, "leavers": 0.08, "initials_only": True, "overlap": 0.75, "successors": 0.7}


@dataclass
class Outcome:
    linkage: Linkage
    truth: np.ndarray

    def is_true(self, a, b):
        return np.isin(pair_keys(a, b), pair_keys(*self.truth.T))

    @property
    def links(self):
        return self.linkage.links()

    @property
    def pairs(self):
        return set(zip(self.links.a.tolist(), self.links.b.tolist(), strict=True))

    @property
    def false(self):
        return int((~self.is_true(self.links.a, self.links.b)).sum())

    @property
    def missed(self):
        return len(self.truth) - len(self.links.a) + self.false

    @property
    def errors(self):
        return self.false + self.missed

    @property
    def is_auto(self):
        return self.links.status == STATUSES.index("auto")

    @property
    def false_auto(self):
        """How many `auto` links are false, and how many their probabilities promise."""
        links, auto = self.links, self.is_auto
        return int((~self.is_true(links.a[auto], links.b[auto])).sum()), float((1 - links.probability[auto]).sum())

    @property
    def auto_pairs(self):
        return set(zip(self.links.a[self.is_auto].tolist(), self.links.b[self.is_auto].tolist(), strict=True))

    @property
    def count(self):
        return self.linkage.link_count()

    @property
    def candidates(self):
        """Their rows in A and in B, their probabilities, and whether each is true."""
        probability, fit = self.linkage.probability, self.linkage.fit
        a, b = fit.a[: len(probability)], fit.b[: len(probability)]
        return a, b, probability, self.is_true(a, b)

    @property
    def calibration(self):
        return calibration_gap(*self.candidates[2:])


def calibration_gap(probability, is_true):
    """The widest gap between mean probability and share true, in a tenth of the scale that holds 200 pairs."""
    gaps, tenth = probability - is_true, np.minimum(probability * 10, 9).astype(int)
    return max((abs(gaps[tenth == own].mean()) for own in range(10) if (tenth == own).sum() >= 200), default=0.0)


def linked(a, b, truth=(), settings=None):
    linkage = Linkage()
    linkage.set_table("a", a)
    linkage.set_table("b", b)
    if settings:
        linkage.choose(settings)
    linkage.run()
    return Outcome(linkage, np.array(truth, int).reshape(-1, 2))


def read_set(folder):
    a, b = (read_table(folder / f"{side}.csv").table for side in "ab")
    return a, b, read_pairs(folder / "truth.csv", *(prepare(own, FileSettings(id=("id",))) for own in (a, b))).rows


def with_overlap(a, b, truth, share):
    """Remove one partner of random true pairs, from A and B in turn, until this share of the smaller file is linked."""
    truth = truth[np.random.default_rng(0).permutation(len(truth))]
    kept = int(share * (min(len(a), len(b)) - len(truth) / 2) / (1 - share / 2))
    rows_a = np.setdiff1d(np.arange(len(a)), truth[kept::2, 0])
    rows_b = np.setdiff1d(np.arange(len(b)), truth[kept + 1 :: 2, 1])
    left = np.column_stack([np.searchsorted(rows_a, truth[:kept, 0]), np.searchsorted(rows_b, truth[:kept, 1])])
    return a.take(rows_a), b.take(rows_b), left


def changed(table, **columns):
    """The table with these columns' cells put in, or with a column left out where it is None."""
    merged = {**table.columns, **{name: cells is not None and Column.of(cells) for name, cells in columns.items()}}
    return Table(table.name, {name: column for name, column in merged.items() if column is not False})


def appended(table, *rows):
    cells = {name: [*column.cells(), *(row.get(name, "") for row in rows)] for name, column in table.columns.items()}
    return Table.of(table.name, cells)


def generated(size, seed=1, settings=None, **hardships):
    made = generate(Recipe(size, size, seed=seed, **hardships))
    return linked(made.a, made.b, made.truth, settings)


def switched_off(*switches):
    return Settings(model=ModelSettings(**dict.fromkeys(switches, False)))
