"""What weighs on a pair besides its pattern: its records' context, its codes' tables and its households."""

from dataclasses import dataclass, replace

import numpy as np

from linkreview.core.arrays import Floats
from linkreview.engine.model.context import LinkedRates, linked_rates
from linkreview.engine.model.households.homes import HomeFields
from linkreview.engine.model.households.housemates import Housemates
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.households.rates import HouseholdRates
from linkreview.engine.model.problem import Problem
from linkreview.engine.model.value_tables import ValueTable

# In place of a field, this marks the table of one household's size against the other's.
HOUSEHOLD_SIZE = -1


@dataclass(frozen=True, eq=False)
class HouseholdModel:
    members: Members
    fields: HomeFields
    housemates: Housemates
    rates: HouseholdRates


@dataclass(frozen=True, eq=False)
class PairTerms:
    """`context_a` and `context_b` are what each record adds. They come from the files' `rates`, if there are any."""

    context_a: Floats
    context_b: Floats
    tables: tuple[ValueTable, ...] = ()
    households: HouseholdModel | None = None
    rates: tuple[LinkedRates, ...] = ()

    @classmethod
    def none(cls, n_a: int, n_b: int) -> "PairTerms":
        return cls(np.zeros(n_a, np.float32), np.zeros(n_b, np.float32))

    def with_context(self, problem: Problem, linked: tuple[Floats, Floats], afresh: bool = False) -> "PairTerms":
        """`linked` is each record's probability of having a link.

        A file whose values have been found to say nothing of that is not searched again, unless `afresh`.
        """
        if not problem.settings.context:
            return self
        plan, comparison = problem.plan, problem.plan.comparison

        def of_file(side: int) -> LinkedRates:
            if self.rates and len(self.rates[side].rates) == 1 and not afresh:
                return self.rates[side]
            codes = [(field.values.a, field.values.b)[side][0] for field in comparison.fields]
            traits, rows = (comparison.traits_a, comparison.traits_b)[side], (plan.rows_a, plan.rows_b)[side]
            return linked_rates([*codes, *traits], linked[side], rows, problem.members.of_file(side))

        a, b = problem.progress.map(of_file, range(2))
        return replace(self, context_a=a.weights(), context_b=b.weights(), rates=(a, b))
