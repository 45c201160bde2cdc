"""Putting an example's two files and its truth together."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linkreview.core.arrays import Flags, Ints, unique_inverse
from linkreview.engine.records.strings import STEP, Strings
from linkreview.engine.records.table import Column, Table
from linkreview.example import hardships
from linkreview.example.coverage import area_sample, link_count, second_returns, two_lists
from linkreview.example.forms import fill_in
from linkreview.example.hardships import Homes
from linkreview.example.population import populate
from linkreview.example.recipe import Recipe
from linkreview.example.slips import Scribe
from linkreview.example.words import language


@dataclass(frozen=True, eq=False)
class Example:
    """`truth` is (links, 2): a row of `a` and a row of `b`. `population` counts the people who really exist.

    `groups` marks the rows of `b` that are "movers", "proxy answers" or of the "minority".
    Of a person whom `a` holds twice, `truth` has the first return, and `duplicates` the rows of both.
    """

    a: Table
    b: Table
    truth: Ints
    population: int
    groups: dict[str, Flags]
    minority_population: int
    duplicates: Ints

    def write(self, folder: Path, names: tuple[str, str] = ("a.csv", "b.csv")) -> tuple[Path, Path, Path]:
        """Save both files and truth.csv, and return their paths."""
        import pyarrow as pa
        from pyarrow import csv

        folder.mkdir(parents=True, exist_ok=True)
        truth = {"id_a": self.a["id"].take(self.truth[:, 0]), "id_b": self.b["id"].take(self.truth[:, 1])}
        paths = folder / names[0], folder / names[1], folder / "truth.csv"
        for path, columns in zip(paths, (self.a.columns, self.b.columns, truth), strict=True):
            schema = pa.schema(dict.fromkeys(columns, pa.large_string()))
            with csv.CSVWriter(path, schema, write_options=csv.WriteOptions(quoting_style="none")) as writer:
                for start in range(0, len(next(iter(columns.values()))), STEP):
                    cells = [each.values.take(each.codes[start : start + STEP]).arrow() for each in columns.values()]
                    writer.write(pa.RecordBatch.from_arrays(cells, schema=schema))
        return paths


def generate(recipe: Recipe) -> Example:
    """The same recipe always gives the same example."""
    rng = np.random.default_rng(recipe.seed)
    count = recipe.size_a if recipe.areas else recipe.size_a + recipe.size_b - link_count(recipe)
    people = populate(count, language(recipe.language), rng)
    coverage = two_lists(recipe, rng) if not recipe.areas else None

    households = len(people.dwelling)
    later = np.where(rng.random(households) < recipe.movers, rng.integers(households, size=households), people.dwelling)
    # The hardships have a generator of their own, so that adding one leaves the same people in the same files.
    chance = np.random.default_rng([recipe.seed, 1])
    minority_homes = hardships.minority_households(people, recipe.minority, chance)
    if recipe.areas:
        coverage = area_sample(people, later, minority_homes, recipe.areas, rng)
    assert coverage
    minority = minority_homes[people.household]
    then = Homes(people.household, people.dwelling[people.household])
    now = hardships.later_homes(people, later, coverage, recipe, chance)
    by_proxy = (chance.random(2 * households) < recipe.proxies)[now.household]

    def enumeration(who: Ints, homes: Homes, prefix: str, proxy: Flags) -> tuple[Ints, dict[str, Column]]:
        """The order in which these returns are filed, and the columns. `homes` has one entry a return.

        Households stay together, but no order or id says who is who.
        """
        visit: Ints = np.append(rng.permutation(households), households + np.arange(households))
        visit = np.asarray(visit[homes.household], np.int32)
        order = np.argsort(visit + rng.random(len(who))).astype(np.int32)
        who, dwelling = who[order], homes.dwelling[order]
        household = unique_inverse(visit[order], 2 * households)[1]
        forms = fill_in(people, who, dwelling, language(recipe.language), Scribe(household, recipe.noise, rng))
        forms = hardships.with_minority_names(forms, people, who, minority[who], chance)
        forms = hardships.answered_by_proxy(forms, proxy[who], chance)
        forms |= hardships.home_details(dwelling) if recipe.home_details else {}
        forms = hardships.initials_only(forms) if recipe.initials_only else forms
        forms = hardships.with_blanks(forms, recipe.blanks, chance) if recipe.blanks else forms
        return order, {
            "id": _numbered(prefix, np.arange(len(who))),
            "household": _numbered(f"{prefix}H", household),
            **{name: _without_unused_values(column) for name, column in forms.items()},
        }

    twice, host = second_returns(people, coverage.in_a, recipe.duplicates, np.random.default_rng([recipe.seed, 2]))
    once, again, who_b = (np.flatnonzero(each).astype(np.int32) for each in (coverage.in_a, twice, coverage.in_b))
    who_a, found_with = np.append(once, again), np.append(once, host[again])
    # A second return from home is a household of its own, and a person at a second address joins the one there.
    filed_under = np.append(then.household[once], then.household[host[again]] + households * (host[again] == again))
    order_a, columns_a = enumeration(
        who_a, Homes(filed_under.astype(np.int32), then.dwelling[found_with]), "C", np.zeros(count, bool)
    )
    order_b, columns_b = enumeration(who_b, Homes(now.household[who_b], now.dwelling[who_b]), "S", by_proxy)
    who_a, who_b = who_a[order_a], who_b[order_b]
    for name, column in coverage.extra_a.items():
        columns_a[name] = column.take(found_with[order_a] if name == "cluster" else who_a)
    columns_b |= {name: column.take(who_b) for name, column in coverage.extra_b.items()}

    row_in_b = np.full(count, -1)
    row_in_b[who_b] = np.arange(len(who_b))
    linked = np.flatnonzero((row_in_b[who_a] >= 0) & (order_a < len(once)))
    truth = np.column_stack([linked, row_in_b[who_a[linked]]]).astype(np.int32)
    row_in_a = np.argsort(order_a)
    returns = np.column_stack([row_in_a[np.searchsorted(once, again)], row_in_a[len(once) :]])
    groups = {"movers": then.dwelling != now.dwelling, "proxy answers": by_proxy, "minority": minority}
    in_b = {name: members[who_b] for name, members in groups.items()}
    return Example(
        Table("census.csv", columns_a), Table("survey.csv", columns_b), truth, count, in_b, int(minority.sum()), returns
    )


def _numbered(prefix: str, codes: Ints) -> Column:
    """From 1, with leading zeros."""
    count = int(codes.max(initial=-1)) + 1
    width = len(str(count))
    texts, numbers = np.empty((count, len(prefix) + width), np.uint8), np.arange(1, count + 1, dtype=np.int32)
    texts[:, : len(prefix)] = list(prefix.encode())
    for place in range(width):
        texts[:, -1 - place] = numbers // 10**place % 10 + ord("0")
    return Column(codes.astype(np.int32), Strings(texts.ravel(), np.arange(count + 1) * texts.shape[1]))


def _without_unused_values(column: Column) -> Column:
    used = column.counts() > 0
    return Column((np.cumsum(used, dtype=np.int32) - 1)[column.codes], column.values.take(np.flatnonzero(used)))
