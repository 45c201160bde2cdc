"""The sampler: effective draws a second, the error of its probabilities, and the time to follow a decision."""

import argparse
import time
from pathlib import Path

import numpy as np

from linkreview.core.constraints import Constraints
from linkreview.core.progress import Progress
from linkreview.core.settings import read_settings
from linkreview.core.settings.estimation import SamplerSettings
from linkreview.engine.posterior import Reviser, SampledPairs, sample
from linkreview.example import Recipe, generate
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from tests.public_sets import public_set

TIMED_DECISIONS = 200


def add_inputs(parser):
    parser.add_argument("set", nargs="?", default="sadinle_50k", help="a public set, a project, or a size to generate")
    parser.add_argument("--settings", type=Path)


def blocked_linkage(arguments):
    if arguments.set.endswith(".linkreview"):
        return Linkage.open(Path(arguments.set), read_only=True)
    linkage = Linkage()
    if arguments.set.isdigit():
        example = generate(Recipe(size_a=int(arguments.set), size_b=int(arguments.set)))
        linkage.set_table("a", example.a)
        linkage.set_table("b", example.b)
    else:
        for side in "ab":
            linkage.set_file(side, public_set(arguments.set) / f"{side}.csv")
    if arguments.settings:
        linkage.choose(read_settings(arguments.settings))
    linkage.run(Stage.BLOCKS)
    return linkage


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def differences(probability, reference):
    error = np.abs(probability - reference)
    in_band = (reference > 0.05) & (reference < 0.95)
    return (
        f"error {np.sqrt((error[in_band] ** 2).sum() / max(in_band.sum(), 1)):.4f} rms over {in_band.sum():,} pairs "
        f"in the review band, {error.max():.3f} at worst, over 0.05 for {(error > 0.05).sum():,}; "
        f"{((probability > 0.5) != (reference > 0.5)).sum():,} links differ"
    )


def reviewer(fit, probability, count):
    """The constraints after each decision of someone who takes the most doubtful pairs and agrees with the odds."""
    rng = np.random.default_rng(0)
    pairs = rng.permutation(np.argsort(-probability * (1 - probability))[:count])
    rows = np.column_stack([fit.a[pairs], fit.b[pairs]])
    accepts = rng.random(len(pairs)) < probability[pairs]
    for side in rows.T:
        accepts[np.delete(np.flatnonzero(accepts), np.unique(side[accepts], return_index=True)[1])] = False
    return lambda made: Constraints(rows[:made][accepts[:made]], rows[:made][~accepts[:made]])


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_inputs(parser)
    parser.add_argument("--reference", type=int, default=4000, help="sweeps of the run that errors are measured from")
    arguments = parser.parse_args(argv)
    with blocked_linkage(arguments) as linkage:
        fit, blocks, settings = linkage.fit, linkage.blocks, linkage.settings

    def run(constraints, seed, sampler=settings.sampler):
        return sample(fit, blocks, constraints, settings.replace(seed=seed, sampler=sampler), Progress())

    print(f"{blocks.candidates:,} candidates in {blocks.count:,} blocks, the largest {blocks.largest}")
    long = SamplerSettings(sweeps=arguments.reference)
    reference = run(Constraints(), 100, long)
    ess_a_sweep = reference.diagnostics.min_ess / reference.traces.sweeps
    print(f"Reference: {reference.expected_links:,.1f} links, {reference.link_interval}")
    for seed in (1, 2, 3):
        posterior, seconds = timed(lambda seed=seed: run(Constraints(), seed))
        sweeps, diagnostics = posterior.traces.sweeps, posterior.diagnostics
        print(
            f"Seed {seed}: {seconds:.2f} s, {sweeps:,} sweeps, R-hat {diagnostics.max_rhat:.3f}, "
            f"ESS {diagnostics.min_ess:.0f} ({ess_a_sweep * sweeps / seconds:.0f} a second by the reference), "
            f"{posterior.expected_links:,.1f} links {posterior.link_interval}\n"
            f"  {differences(posterior.probability, reference.probability)}"
        )

    sampled = SampledPairs.of(fit, blocks, posterior)
    after = reviewer(fit, posterior.probability, 10_000 + TIMED_DECISIONS)
    Reviser(sampled).update(after(1))
    for made in (0, 1000, 10_000):
        reviser, building = timed(lambda: Reviser(sampled))
        _, reopening = timed(lambda made=made, reviser=reviser: reviser.update(after(made)))
        steps = [after(made + more + 1) for more in range(TIMED_DECISIONS)]
        each = [1000 * timed(lambda step=step, reviser=reviser: reviser.update(step))[1] for step in steps]
        print(
            f"After {made:,} decisions: reopened in {building + reopening:.2f} s; "
            f"the next takes {np.median(each):.1f} ms at the median and {max(each):.1f} ms at worst"
        )
        if made == 1000:
            print(f"  against a new run: {differences(reviser.probability, run(steps[-1], 101, long).probability)}")
