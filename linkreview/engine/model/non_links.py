"""u as the fit renews it: a mixture of strangers and classes of relatives, learned from the non-links."""

from dataclasses import dataclass, replace

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.engine.model.further_parents import FurtherParents, choose_parents
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.pattern_counts import identical_pairs, thinned
from linkreview.engine.model.problem import Problem
from linkreview.engine.model.relatives import RelativeClasses, across_files
from linkreview.engine.model.u_tree import UTree, fit_margins, fit_tree, independent

_MOST_OTHER_PATTERNS = 8000
# A record has at most this many times more relatives of a class in the other file than in its own.
_MOST_EXCESS = 2
# Nothing tells a few twins from a few links with another given name, so a class keeps this many pairs for each record.
# A large file shows its own twins, so there is a limit.
_LEAST_EACH, _MOST_KEPT = 0.0015, 4.0
# An excess up to this share of a cell's links may be links not yet found, which the tree would hide for good.
_UNFOUND_LINKS = 0.3
# For a further parent, strangers must agree on both fields this many times more often than there can be links.
_OUTNUMBER = 10.0
# A value of the rarest band is taken to be met by chance up to this share as often as one of the next.
_RAREST_TO_NEXT = 0.2
# That holds only where under this many records of the other file share such a value by chance.
_ALL_BUT_UNIQUE = 1.0


@dataclass(frozen=True, eq=False)
class Densities:
    """Of some patterns: `strangers` has one entry each, and `classes` is (classes, patterns)."""

    strangers: Floats
    classes: Floats

    def log_u(self, shares: Floats) -> Floats:
        return np.log(self.strangers + shares @ self.classes)


class NonLinks:
    """`shares` is the share of all pairs that each of the relatives' `shapes` has."""

    def __init__(self, problem: Problem) -> None:
        layout, evidence = problem.layout, problem.evidence
        self._problem, self._layout, self._evidence = problem, layout, evidence
        self._all_pairs = evidence.counts.sum()
        self._tables = layout.two_way(evidence.patterns, evidence.counts, evidence.is_scanned)
        unknown = np.full(layout.size, np.nan)
        self._identical = identical_pairs(problem.plan, layout, problem.progress) if evidence.unit else unknown
        # In a tiny file a link is the only pair at its level, and must not be taken for how often strangers get there.
        own = np.array([np.diag(layout.alike * 1.0), np.zeros((layout.size, layout.size))])
        self.strangers = independent(layout, fit_margins(layout, self._tables - own, evidence.unit, self._identical))

    def allow_for(self, relatives: RelativeClasses, m: Floats) -> None:
        """The fit starts with many relatives, so that m does not begin by describing them."""
        self._relatives = relatives
        self._most_shares = np.tile(_MOST_EXCESS * relatives.per_record * min(self._problem.sizes) / self._all_pairs, 2)
        self.shares = self._most_shares / 6
        kept = min(_LEAST_EACH * min(self._problem.sizes), _MOST_KEPT)
        self._least = np.minimum(self.shares, kept / self._all_pairs)
        self._reshape(m)

    def densities(self, patterns: Levels) -> Densities:
        strangers = np.exp(self.strangers.log_given_blanks(self._layout, patterns)) + 1e-300
        return Densities(strangers, self._layout.densities(self.shapes, patterns))

    def work_on(self, held: Ints, weights: Floats) -> None:
        """Until the next call, use the scan's `held` patterns and a sample of the rest that favours the heavy ones."""
        evidence = self._evidence
        importance = evidence.counts * (1 + np.exp(np.minimum(weights / 2, 10)))
        importance[held] = 0
        others, stands_for = thinned(importance, _MOST_OTHER_PATTERNS)
        self._places, self._held = np.append(held, others), len(held)
        self._counts = evidence.counts[self._places] * np.append(np.ones(len(held)), stands_for)
        self._densities = self.densities(evidence.patterns[self._places])

    def renew_shares(self, links: Floats) -> None:
        """`links` counts the links with each held pattern."""
        self._links = np.pad(links, (0, len(self._places) - len(links)))
        relatives = self.shares @ self._densities.classes
        per_density = np.maximum(self._counts - self._links, 0) / (self._densities.strangers + relatives)
        self._related = per_density * relatives
        shares = self.shares * (self._densities.classes @ per_density) / self._all_pairs
        either_way = np.tile(shares.reshape(2, -1).sum(axis=0), 2)
        self.shares = np.maximum(shares * self._most_shares / np.maximum(either_way, self._most_shares), self._least)

    def renew_strangers(self, m: Floats) -> None:
        """From the pairs that are neither links nor relatives."""
        layout, unit, patterns = self._layout, self._evidence.unit, self._evidence.patterns[self._places]
        taken = layout.two_way(patterns, self._links + self._related, self._places < self._evidence.scanned)
        left = self._tables - taken
        u = fit_margins(layout, left, unit, self._identical - np.diag(taken.sum(axis=0)))
        both_free = self._problem.both_free(self._links.sum())
        u = _with_rare_values_free(layout, u, both_free, max(self._problem.sizes))
        self.strangers = independent(layout, u)
        if self._problem.settings.dependence:
            set_aside = _UNFOUND_LINKS * layout.joint_margins(patterns, self._links)
            self.strangers = self._with_further_parents(fit_tree(layout, u, left, unit, set_aside, m), left, m)
        self._reshape(m)

    def _with_further_parents(self, tree: UTree, tables: Floats, m: Floats) -> UTree:
        """`tables` are the two-way tables of the strangers, from which the tree was fitted."""
        layout, evidence, u = self._layout, self._evidence, tree.margins
        joint = np.maximum(tables.sum(axis=0), 0) + evidence.unit + 1
        lift = np.log(joint / (self._all_pairs * np.outer(u, u) + evidence.unit + 1))
        effects = layout.by_field(layout.by_field(np.outer(m, m) * lift).T)
        alike = layout.by_field(u * layout.same)
        allowed = np.outer(alike, alike) * max(self._problem.sizes) > _OUTNUMBER
        parents = choose_parents(tree.edges.parents, effects, allowed)
        if not parents.size:
            return tree
        counts = np.column_stack([evidence.counts, np.where(evidence.is_scanned, 1, evidence.unit)])
        counts[self._places[: self._held], 0] -= (self._links + self._related)[: self._held]
        given = np.exp(tree.log_known_given_parent(layout))
        further = FurtherParents.fit(layout, tree.edges.parents, given, parents, evidence.patterns, counts.clip(0))
        return replace(tree, further=further)

    def used_classes(self) -> tuple[Floats, Floats]:
        used: Flags = self.shares * self._all_pairs > 0.05
        return self.shapes[used], self.shares[used] / max(2 * self.shares.sum(), 1)

    def _reshape(self, m: Floats) -> None:
        shapes = self._relatives.shapes
        self.shapes = np.vstack([shapes, across_files(self._layout, shapes, m, self.strangers.margins)])


def _with_rare_values_free(layout: LevelIndex, u: Floats, both_free: float, records: int) -> Floats:
    """A link makes its value look commoner, so only two unlinked records can agree by chance on the very rarest.

    Among such records, which are what a link competes with, that is commoner than among all pairs.
    """
    rarest, u = np.flatnonzero(layout.same & (layout.band == 1)) - 1, u.copy()
    rarest = rarest[u[rarest] / layout.mass[rarest] * records < _ALL_BUT_UNIQUE]
    most = _RAREST_TO_NEXT * u[rarest + 1] / layout.mass[rarest + 1] * layout.mass[rarest]
    u[rarest] = np.maximum(u[rarest], np.minimum(u[rarest] / (both_free + 1e-9), most))
    return layout.normalised(u)
