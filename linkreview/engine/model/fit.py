"""A Comparison -> a Fit."""

import numpy as np

from linkreview.core.constraints import Constraints
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.engine.compare.blocking import are_large, plan
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.model.expectation import fit_by_expectation
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.kept_pairs import finished_fit
from linkreview.engine.model.penalized import fit_penalized
from linkreview.engine.model.problem import Problem
from linkreview.engine.model.settled_links import first_round, fit_in_rounds


def fit(comparison: Comparison, settings: Settings, constraints: Constraints, progress: Progress) -> Fit:
    passes, switches = settings.passes or (), settings.model
    in_rounds = are_large(comparison) and not switches.is_plain
    homes = comparison.homes if switches.households else (np.arange(comparison.n_a), np.arange(comparison.n_b))
    if in_rounds:
        passes, planned = first_round(comparison, passes, progress)
    else:
        planned = plan(comparison, passes, progress)
    problem = Problem.scanned(planned, passes, constraints, switches, progress, Members.of(*homes))
    if in_rounds:
        problem, estimate = fit_in_rounds(problem)
    else:
        estimate = fit_penalized(problem) if switches.is_plain else fit_by_expectation(problem)
    return finished_fit(problem, estimate, settings.blocks.w0)
