"""What the features benchmark reads: FOLDER A [B] makes the files, and then FOLDER alone adds work to their project."""

import json
import sys
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from linkreview.engine.records.table import Column, Table
from linkreview.example import AreaSample, Recipe, generate
from linkreview.project.journal.decisions import Decision
from linkreview.saved_project import open_linkage
from tests.duplicates.synthetic_pairs import synthetic_pairs
from tests.project.made import write_decisions, write_pairs
from tests.tables import write_table

DECISIONS, FOLLOW_UPS, MOST_GIVEN_PAIRS = 1000, 200, 1_000_000


def write_files(folder, size_a, size_b=None):
    fractions = tuple(min(size_b / size_a * times, 1) for times in (0.6, 1.2, 1.8)) if size_b else (1, 1, 1)
    made = generate(Recipe(size_a, areas=AreaSample(fractions), minority=0.1, duplicates=0.01, leavers=0.01))
    rng = np.random.default_rng(1)

    def with_numbers(table, name, most):
        numbers = Column.of(map(str, range(most))).take(rng.integers(most, size=len(table)))
        return Table(table.name, {**table.columns, name: numbers})

    made = replace(made, a=with_numbers(made.a, "rooms", 8), b=with_numbers(made.b, "income", 5000))
    made.write(folder)
    # The later delivery lacks one record in a hundred, and another one in a hundred has a neighbour's first name.
    rows = np.flatnonzero(rng.random(len(made.b)) > 0.01)
    renamed = made.b["first_name"].take(rows - (rng.random(len(rows)) < 0.01))
    write_table(folder / "later.csv", {**made.b.take(rows).columns, "first_name": renamed})
    lines = [json.dumps(pair) + "\n" for pair in synthetic_pairs(min(size_a, 50_000))]
    with (folder / "pairs.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(islice(cycle(lines), min(size_a, MOST_GIVEN_PAIRS)))


def add_work(folder):
    """Some links are sent for follow-up. Their answers, and decisions on other links, are left in files."""
    with open_linkage(folder / "job.linkreview") as linkage:
        links = linkage.links()
        chosen = np.argsort(links.probability)[: FOLLOW_UPS + DECISIONS]
        a, b = links.a[chosen], links.b[chosen]
        ids = list(zip(linkage.records("a").keys(a), linkage.records("b").keys(b), strict=True))
        sent = [Decision(*pair, "follow_up") for pair in np.column_stack([a, b])[:FOLLOW_UPS].tolist()]
        linkage.record([linkage.journal.draft(sent, "Benchmark")])
    write_pairs(
        folder / "answers.csv", [(*pair, "same person") for pair in ids[:FOLLOW_UPS]], ("id_a", "id_b", "answer")
    )
    write_decisions(folder / "decisions.csv", [(*pair, "accept") for pair in ids[FOLLOW_UPS:]])


if __name__ == "__main__":
    (write_files if sys.argv[2:] else add_work)(Path(sys.argv[1]), *map(int, sys.argv[2:]))
