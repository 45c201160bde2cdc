"""Duplicates within a file: how many are found, how many wrongly, and how fast."""

import time
from itertools import combinations

import numpy as np

from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.duplicates.clusters import cluster
from linkreview.duplicates.detection import find_duplicates
from linkreview.engine.records.readers import read_table
from linkreview.engine.records.table import Table
from linkreview.example import Recipe, generate
from tests.public_sets import SHARED


def stacked(a, b, truth, share=1.0, seed=1):
    """File A with a share of its true partners from B added, and the pairs of rows that are one person."""
    added = truth[np.random.default_rng(seed).permutation(len(truth))[: round(share * len(truth))]]
    cells = {name: [*a[name].cells(), *b[name].cells(added[:, 1])] for name in a.columns}
    cells["id"] = [f"r{row}" for row in range(len(a) + len(added))]
    return Table.of("stacked.csv", cells), {(row, len(a) + n) for n, row in enumerate(added[:, 0].tolist())}


def public_stack(folder, share, seed=1):
    a, b, truth = (read_table(folder / f"{name}.csv").table for name in ("a", "b", "truth"))
    rows = [{text: row for row, text in enumerate(table["id"].cells())} for table in (a, b)]
    pairs = zip(truth["id_a"].cells(), truth["id_b"].cells(), strict=True)
    return stacked(a, b, np.array([(rows[0][x], rows[1][y]) for x, y in pairs]), share, seed)


def clustered_pairs(clusters):
    groups = {}
    for row, group in enumerate(clusters.tolist()):
        groups.setdefault(group, []).append(row)
    return {pair for rows in groups.values() for pair in combinations(rows, 2)}


def measure(name, table, truth):
    start = time.perf_counter()
    found = find_duplicates(table, Settings(), "a", Progress())
    pairs = clustered_pairs(cluster(found, 0.5))
    right = len(pairs & truth)
    print(
        f"{name}: {len(table):,} records, {len(truth):,} duplicates; recall {right / max(len(truth), 1):.4f}, "
        f"precision {right / max(len(pairs), 1):.4f} ({len(pairs) - right} wrong); "
        f"{found.needs_review.sum():,} pairs held for review; {time.perf_counter() - start:.1f} s"
    )


def main(argv: list[str]) -> None:
    """Arguments: sizes of generated censuses to add."""
    for name, share in (("ons_census_cis", 0.05), ("febrl4", 1.0), ("pseudopeople_census_2020_2030", 0.05)):
        if (folder := SHARED / "data" / name).is_dir():
            measure(f"{name} A + {share:.0%} of its partners", *public_stack(folder, share))
    for size in map(int, argv or ["20000"]):
        example = generate(Recipe(size_a=size, size_b=size // 20, overlap=1.0))
        measure("generated census", *stacked(example.a, example.b, example.truth))
