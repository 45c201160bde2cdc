"""Errors and calibration with no settings: the public sets, the same at low overlap, and generated files."""

from linkreview.example import Recipe, generate
from tests.engine.model.outcomes import TEN_YEARS_APART, linked, read_set, with_overlap
from tests.engine.model.test_public_sets import TARGETS
from tests.public_sets import public_set

GENERATED = {
    "German names, 20,000 x 20,000": Recipe(20_000, 20_000, language="german", seed=11),
    "survey of 2,000, census of 200,000": Recipe(200_000, 2000, seed=12),
    "twice as messy, 20,000 x 20,000": Recipe(20_000, 20_000, noise=2, seed=13),
    "ten years apart, initials only": Recipe(20_000, 20_000, seed=15, **TEN_YEARS_APART),
    "same homes, other people": Recipe(20_000, 20_000, overlap=0, successors=1, seed=16),
    "same households, no overlap": Recipe(20_000, 20_000, overlap=0, split_households=1, seed=14),
}


def show(name, a, b, truth):
    outcome = linked(a, b, truth)
    (false, promised), (low, high) = outcome.false_auto, outcome.count.interval
    print(
        f"| {name} | {min(len(a), len(b)):,} | {len(truth):,} | {outcome.count.expected:,.0f} ({low:,} to {high:,}) "
        f"| {outcome.false:,} | {outcome.missed:,} | {outcome.calibration:.2f} | {false} ({promised:.1f}) |",
        flush=True,
    )


def main(argv: list[str]) -> None:
    print("| Set | Smaller file | True links | Expected | False | Missed | Calibration gap | False auto (promised) |")
    for name, recipe in GENERATED.items():
        made = generate(recipe)
        show(name, made.a, made.b, made.truth)
    for name in (*TARGETS, "shiw_households"):
        show(name, *read_set(public_set(name)))
    for name in ("ons_census_cis", "pseudopeople_census_2020_2030"):
        for share in (0, 0.01, 0.05, 0.2):
            show(f"{name}, {share:.0%} overlap", *with_overlap(*read_set(public_set(name)), share))
