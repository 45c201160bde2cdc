"""A Comparison -> a Fit."""

from dataclasses import replace

import numpy as np

from linkreview.core.constraints import Constraints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.engine.compare.blocking import Plan, key_source, plan
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.memos import with_memos
from linkreview.engine.model.expectation import fit_by_expectation
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.model.kept_pairs import finished_fit
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.pattern_counts import gather
from linkreview.engine.model.penalized import fit_penalized
from linkreview.engine.model.problem import Problem


def fit(comparison: Comparison, settings: Settings, constraints: Constraints, progress: Progress) -> Fit:
    passes, switches = settings.passes or (), settings.model
    planned = plan(comparison, passes, progress)
    if not sum(planned.pairs_by_pass):
        raise InputError("No pair of records agrees on the keys of any blocking pass. Add a pass with fewer keys.")
    if not progress.cluster:
        planned = replace(planned, comparison=with_memos(comparison, sum(planned.pairs_by_pass), progress))
    layout = LevelIndex.of([field.scale for field in comparison.fields])
    # A key that is no evidence cannot raise a pair's weight, so sharing a block has to raise its prior instead.
    sources = (key_source(comparison, key)[0] for blocking in passes for key in blocking.keys)
    within_blocks = any(source in comparison.blocking_fields for source in sources)
    sample_size = 0 if within_blocks else int(np.clip(5 * (comparison.n_a + comparison.n_b), 500_000, 10_000_000))
    evidence = gather(planned, sample_size, settings.seed, progress, _announcement(planned))
    offset = float(np.log(planned.all_pairs / evidence.counts.sum())) if within_blocks else 0.0
    problem = Problem(planned, passes, layout, evidence, constraints, switches, offset, progress)
    estimate = fit_penalized(problem) if switches.is_plain else fit_by_expectation(problem)
    return finished_fit(problem, estimate, settings.blocks.w0)


def _announcement(planned: Plan) -> str:
    seconds = planned.expected_seconds
    if seconds < 10:
        time = "a few seconds"
    elif seconds < 120:
        time = f"{seconds:.0f} seconds"
    else:
        time = f"{seconds / 60:.0f} minutes"
    count = f"{planned.pairs:,}" if len(planned.pairs_by_pass) == 1 else f"up to {sum(planned.pairs_by_pass):,}"
    return f"Comparing {count} pairs, which should take {time}"
