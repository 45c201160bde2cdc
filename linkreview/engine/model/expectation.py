"""Fit the full model by expectation-maximisation, with no labels.

Every pair is a link, a pair of relatives of some class, or a pair of strangers. What is costly to renew (the pairs
that are held, u's tree, the context and the count of hidden links) is held through the steps of a stage. The fit ends
when a whole stage has hardly moved the probabilities.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from linkreview.core.arrays import Floats, sums_by
from linkreview.core.groups import tally
from linkreview.engine.model.band_dependence import fit_band_dependence, records_bands
from linkreview.engine.model.error_chain_fit import ChainFit
from linkreview.engine.model.fitted_parameters import FittedParameters
from linkreview.engine.model.further_parents import FurtherParents
from linkreview.engine.model.held_pairs import Expected, HeldPairs
from linkreview.engine.model.hidden_links import HiddenLinkCount
from linkreview.engine.model.households.homes import SORTS, HomeFields, has_known_home, home_fields
from linkreview.engine.model.households.housemates import fit_housemates
from linkreview.engine.model.households.pair_odds import HomesAtRisk
from linkreview.engine.model.households.rates import first_rates, fit_rates
from linkreview.engine.model.link_model import LinkModel
from linkreview.engine.model.m_distribution import MDistribution, match_prior
from linkreview.engine.model.non_links import NonLinks
from linkreview.engine.model.pair_terms import HOUSEHOLD_SIZE, HouseholdModel, PairTerms
from linkreview.engine.model.problem import Problem
from linkreview.engine.model.relatives import RelativeClasses, find_classes
from linkreview.engine.model.value_tables import ValueTable, code_tables, refit_tables

_FEWEST_STAGES, _MOST_STAGES, _MOST_STEPS = 3, 10, 6
# After this stage u is held, as its tree would go on swapping between edges that fit about equally well.
_LAST_STAGE_FOR_U = 3
# m stays at its prior until the number of links and of relatives has had these steps to settle.
_STEPS_AT_PRIOR = 2
# The fit has converged when a stage moves the number of links by under one link, plus this share of those in doubt.
_TOLERANCE = 0.02
# Pairs whose weight is within this of theta are held one by one; the rest are known only by their patterns.
_DEPTH = 7.0
_SIMULATED = 8000
# m is free to take any shape, so it would win over relatives whom their classes describe a little less well. Where
# most records have a link, the true partner shows such pairs up. So the more records have none, the warier m is: a link
# teaches only as far as it would be one with relatives up to this many times commoner, and households as much weaker.
_CAUTION = 12.0
# A faint link teaches m as only this share of one, rising to a whole as its probability passes _FAINT. Faint links hide
# among thousands of non-links, so any misfit of u passes for more of them, and m would widen to take in yet more.
_FAINT_SHARE, _FAINT = 0.5, 0.2
_LARGEST_TABLED_SIZE = 6
# With fewer links than this, a table could only learn what suits a few false ones, and so make more of them.
_FEWEST_FOR_TABLES = 30


def fit_by_expectation(problem: Problem) -> FittedParameters:
    fitting = _Fitting(problem)
    fitting.hold_pairs()
    for _ in range(_STEPS_AT_PRIOR):
        fitting.step(rounds=3, learn=False)
    fitting.renew_strangers()
    for stage in range(_MOST_STAGES):
        before = fitting.found
        if stage:
            fitting.renew(strangers=stage <= _LAST_STAGE_FOR_U)
        fitting.hold_pairs()
        for step in range(_MOST_STEPS):
            problem.progress.report("Fitting the model", 1 - 0.6 ** (stage + step / _MOST_STEPS))
            last = fitting.found
            fitting.step(rounds=2 if step else 6, learn=True)
            if step > 1 and abs(fitting.found - last) < fitting.tolerance / 4:
                break
        drift = fitting.found - before
        if stage + 1 >= _FEWEST_STAGES and abs(drift) < fitting.tolerance:
            break
    return FittedParameters(
        fitting.model,
        fitting.theta,
        fitting.terms,
        fitting.expected,
        float(fitting.beyond.sum()),
        abs(drift) < fitting.tolerance,
    )


class _Fitting:
    """The parameters as they stand. `found` is the number of links among the held pairs, and `beyond` the others."""

    def __init__(self, problem: Problem) -> None:
        layout, comparison, settings = problem.layout, problem.plan.comparison, problem.settings
        self.problem, self.layout, self.comparison = problem, layout, comparison
        self.non_links = NonLinks(problem)
        u = self.non_links.strangers.margins
        self.prior = match_prior(layout, [field.settings for field in comparison.fields], u)
        self.m = ChainFit(layout, self.prior, u, [field.kind for field in comparison.fields], settings)
        self.bands: FurtherParents | None = None
        self.records_bands = records_bands(comparison, layout)

        self.members = members = problem.members
        sizes = np.minimum(members.sizes, _LARGEST_TABLED_SIZE).astype(np.uint8)[members.home]
        self.has_households = min(own.max() for own in np.split(sizes, [comparison.n_a])) > 1
        self.home_fields = HomeFields.none(layout)
        tables = code_tables(comparison) if settings.frequency else ()
        if self.has_households:
            self.home_fields = home_fields(comparison, self.members, layout, self.m.chain)
            sizes *= has_known_home(comparison, self.home_fields)
            tables += (ValueTable.empty(HOUSEHOLD_SIZE, *np.split(sizes, [comparison.n_a])),)
            # A household that has lost members to links outside the problem is not there to be linked as a whole.
            is_whole = np.ones(len(members.sizes), bool)
            is_whole[members.home[~problem.free_records]] = False
            self.at_risk = is_whole[members.home] & (sizes > 0)
            taking_part = zip(*(np.split(own, [comparison.n_a]) for own in (sizes, problem.free_records)), strict=True)
            counts = (tally(own[some], len(tables[-1].weights)) + 1e-9 for own, some in taking_part)
            self.sizes_by_chance = np.outer(*counts).ravel()
        relatives = RelativeClasses.none(layout)
        if settings.relatives:
            relatives = find_classes(problem, self.m.margins, u, self.home_fields.shared)
        self.non_links.allow_for(relatives, self.m.margins)

        self.terms = replace(PairTerms.none(*problem.lengths), tables=tables)
        self.found, self.tolerance = min(problem.sizes) / 4, 0.0
        self.beyond: Floats = np.zeros(len(SORTS))
        self.expected: Expected | None = None
        self.renewed = False

    @property
    def theta(self) -> float:
        return self.problem.theta(self.found, self.beyond.sum())

    @property
    def matches(self) -> MDistribution:
        return MDistribution(self.m.margins, self.m.chain, self.bands)

    @property
    def model(self) -> LinkModel:
        return self.problem.model(self.prior, self.matches, self.non_links.strangers, self.non_links.used_classes())

    def hold_pairs(self) -> None:
        problem, layout, evidence, non_links = self.problem, self.layout, self.problem.evidence, self.non_links
        theta = problem.theta(max(self.found, min(problem.sizes) / 4), self.beyond.sum())
        log_m, log_u = problem.progress.side_by_side(
            partial(self.matches.log_density, layout, evidence.patterns),
            partial(non_links.strangers.log_given_blanks, layout, evidence.patterns),
        )
        weights = log_m - log_u
        likely = np.flatnonzero(weights[: evidence.scanned] > theta - _DEPTH)
        weights[likely] = log_m[likely] - non_links.densities(evidence.patterns[likely]).log_u(non_links.shares)
        self.floor = problem.lowest_useful(weights[: evidence.scanned], evidence.scan.counts, theta, _DEPTH)
        scanned = problem.pairs_above(weights[: evidence.scanned], self.floor)

        def hold() -> None:
            self.held = HeldPairs(problem, scanned, self.terms, self.m.chain, self.expected)

        self.problem.progress.side_by_side(hold, lambda: non_links.work_on(scanned.scanned, weights))
        patterns = self.held.pairs.patterns
        self.densities, self.log_bands = non_links.densities(patterns), self.matches.log_bands(layout, patterns)
        # Successors at one address would pass for links if m came to expect no likeness but the home's. So a pair
        # teaches m only as far as the people themselves are alike, which is judged by the prior and so cannot drift.
        personal = layout.level_weights(self.prior.levels, non_links.strangers.margins)
        personal *= self.has_households & ~self.home_fields.shared[layout.field]
        self.alike_in_person = np.exp(np.minimum(layout.total(patterns, personal), 0))
        self.states, self.state_rows = layout.distinct(self.m.chain.states_of(layout, patterns))

    def step(self, rounds: int, learn: bool) -> None:
        """Expect the links; then renew the relatives' shares, the households' rates, the tables and m."""
        layout, chain, pairs, theta = self.layout, self.m.chain, self.held.pairs, self.theta
        log_m = chain.log_state_density(self.states)[self.state_rows] + layout.total(pairs.patterns, chain.log_within)
        caution = 1 + _CAUTION * self.problem.both_free(self.found)
        log_u, cautious = (self.densities.log_u(times * self.non_links.shares) for times in (1, caution))
        self.expected = expected = self.held.expect(log_m + self.log_bands - log_u, theta, self.terms, chain, rounds)
        probability, size = expected.probability, len(pairs.patterns)
        self.found = float(probability.sum())
        self.tolerance = 1 + _TOLERANCE * float(probability @ (1 - probability))
        self.non_links.renew_shares(sums_by(pairs.pattern, probability, size)[: len(pairs.scanned)])
        if self.renewed:
            self.problem.progress.side_by_side(
                partial(self._renew_household_rates, expected), partial(self._renew_tables, expected, theta)
            )
        if self.terms.households:
            self.terms = replace(self.terms, households=replace(self.terms.households, rates=self.household_rates))
        if learn:
            doubt = np.maximum((cautious - log_u)[pairs.pattern], np.minimum(expected.household, np.log(caution)))
            wary = probability / (probability + (1 - probability) * np.exp(doubt))
            taught = sums_by(pairs.pattern, wary * (1 - (1 - _FAINT_SHARE) * np.exp(-wary / _FAINT)), size)
            taught *= self.alike_in_person
            at_levels = layout.margins(pairs.patterns, taught)
            by_state = sums_by(self.state_rows, taught, len(self.states))
            for _ in range(2):
                self.m.step(self.states, by_state, at_levels)

    def renew_strangers(self) -> None:
        self.non_links.renew_strangers(self.m.margins)
        self.m.u = self.non_links.strangers.margins
        if self.problem.settings.dependence:
            self.bands = fit_band_dependence(self.layout, self.non_links.strangers, *self.records_bands)

    def renew(self, strangers: bool) -> None:
        """Between two stages."""
        expected, self.renewed = self.expected, True
        assert expected
        count = partial(
            HiddenLinkCount, self.problem, self.model, self.held, expected, self.theta, self.floor, _SIMULATED
        )

        def renew_beyond() -> None:
            self.beyond = count().by_sort()

        self.problem.progress.side_by_side(renew_beyond, lambda: self._renew_others(expected, strangers))
        if self.has_households and not self.terms.households:
            self.household_rates = first_rates(self.found + self.beyond.sum(), self.theta, self.homes.counted)
        if self.has_households:
            households = HouseholdModel(self.members, self.home_fields, self.housemates, self.household_rates)
            self.terms = replace(self.terms, households=households)

    def _renew_others(self, expected: Expected, strangers: bool) -> None:
        if strangers:
            self.renew_strangers()
        linked = expected.linked(*self.problem.lengths)
        self.terms = self.terms.with_context(self.problem, linked)
        if self.has_households:
            self.homes = HomesAtRisk.of(self.members, self.at_risk, (self.terms.context_a, self.terms.context_b))
            pairs, margins = (expected.a, expected.b), (self.m.margins, self.non_links.strangers.margins)
            chances = expected.probability, expected.look_alikes(linked, self.members)
            self.housemates = fit_housemates(
                self.comparison, self.members, self.layout, self.home_fields.shared, pairs, chances, margins
            )

    def _renew_household_rates(self, expected: Expected) -> None:
        held = self.held
        if households := held.rivals.households:
            links = sums_by(held.sorts, expected.probability, len(SORTS)) + self.beyond
            unseen = self.beyond / (sums_by(held.sorts, expected.probability * (1 - expected.support), len(SORTS)) + 1)
            probability = expected.probability[held.rivals.active]
            counted = households.tally(probability, self.homes, links, unseen, bool(self.home_fields.key.any()))
            self.household_rates = fit_rates(counted, self.theta)

    def _renew_tables(self, expected: Expected, theta: float) -> None:
        """The tables are fitted to the odds that a pair would have if nothing were known of any other pair."""
        held, tables = self.held, self.terms.tables
        if self.found < _FEWEST_FOR_TABLES:
            return
        share = (self.found + self.beyond.sum()) / self.problem.evidence.counts.sum()
        some = np.flatnonzero(held.decided[: held.scanned] == 0)
        a, b = expected.a[some], expected.b[some]
        log_odds = expected.alone[some] - held.context[some] + theta + np.log(share)
        if self.has_households:
            # How often each two sizes are linked is the households' own prior. Their table is for how alike they look.
            sizes = tables[-1]
            links = sums_by(sizes.cells(expected.a, expected.b), expected.probability, sizes.weights.size) + 0.5
            by_chance = self.sizes_by_chance
            log_odds += np.log(links / links.sum() / (by_chance / by_chance.sum()))[sizes.cells(a, b)]
        self.terms = replace(self.terms, tables=refit_tables(tables, a, b, log_odds, expected.probability[some]))
