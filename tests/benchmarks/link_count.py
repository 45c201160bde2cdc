"""How often the interval for the number of links holds the truth, calibration within groups, and stability."""

import argparse
from collections import defaultdict

import numpy as np

from linkreview.core.settings import Settings
from linkreview.example import Recipe, generate
from tests.engine.model.outcomes import MESSY, calibration_gap, linked


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--people", type=int, nargs="+", default=[4000, 40_000])
    options = parser.parse_args(argv)
    for people in options.people:
        for name, hardships in ("clean", {}), ("messy", MESSY):
            coverage(
                f"{people:,} {name}", [Recipe(people, people, seed=100 + n, **hardships) for n in range(options.runs)]
            )
    stability(Recipe(options.people[0], options.people[0], seed=100, **MESSY))


def coverage(name, recipes):
    held, widths, errors, by_group = [], [], [], defaultdict(list)
    for recipe in recipes:
        made = generate(recipe)
        outcome = linked(made.a, made.b, made.truth)
        low, high = outcome.count.interval
        held.append(np.sign(np.clip(len(made.truth), low, high) - len(made.truth)))
        widths.append(high - low)
        errors.append(outcome.errors)
        _, b, probability, is_true = outcome.candidates
        for group, members in made.groups.items():
            by_group[group].append(np.array([probability, is_true])[:, members[b]])
    gaps = ", ".join(f"{group} {calibration_gap(*np.hstack(own)):.2f}" for group, own in by_group.items())
    print(
        f"{name}: held in {held.count(0)} of {len(held)} ({held.count(-1)} too low); median width "
        f"{np.median(widths):,.0f}, errors {np.median(errors):,.0f}; calibration gaps: {gaps}",
        flush=True,
    )


def stability(recipe):
    made = generate(recipe)
    first = linked(made.a, made.b)
    for name, other, step in (
        ("Another seed", linked(made.a, made.b, settings=Settings(seed=2)), 1),
        ("A and B swapped", linked(made.b, made.a), -1),
    ):
        changed = first.auto_pairs ^ {pair[::step] for pair in other.auto_pairs}
        print(
            f"{name}: {len(changed) / len(first.auto_pairs):.2%} of auto links come or go; "
            f"intervals {first.count.interval} and {other.count.interval}"
        )
