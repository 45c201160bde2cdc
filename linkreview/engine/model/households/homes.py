"""Which fields belong to the household, and what they say of a pair's two homes."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from linkreview.core.arrays import Flags, Ints, Levels
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.model.error_chain import BLANK, GROSS, IS_GROSS, SAME, ErrorChain
from linkreview.engine.model.households.members import Members
from linkreview.engine.model.level_index import LevelIndex
from linkreview.engine.model.look_alikes import ADDRESS

# Two homes are the same, written differently or another. Where the key is an address, a blank leaves them unknown.
SAME_HOME, MISWRITTEN, MOVED, UNKNOWN = SORTS = range(4)
_SAMPLED_RECORDS = 3000
# A field is the household's own if housemates are this often alike in it. An address need only mostly be.
_SHARED, _SHARED_ADDRESS = 0.95, 0.8
_NAME_KINDS = ("given_name", "middle_name", "family_name", "full_name", "suffix")
# A field shows a move if strangers are less often alike in it than this.
_SHOWS_A_MOVE = 0.3


@dataclass(frozen=True, eq=False)
class HomeFields:
    """Flags for the fields that housemates share, those that make the key, and the one that best shows a move."""

    shared: Flags
    key: Flags
    address: Flags

    @classmethod
    def none(cls, layout: LevelIndex) -> "HomeFields":
        return cls(*np.zeros((3, layout.fields), bool))

    def sorts(self, states: Levels) -> Ints:
        """One of SORTS for each row of (pairs, fields) states."""
        unknown, moved = (states[:, self.key] == BLANK).any(axis=1), (states[:, self.address] == GROSS).any(axis=1)
        # With the address blank, a move shows in most of what else a household shares.
        same, differs = ((states[:, self.shared] == state).sum(axis=1) for state in (SAME, GROSS))
        moved |= (states[:, self.address] == BLANK).any(axis=1) & (differs > same)
        miswritten = (states[:, self.key | self.address] % BLANK != SAME).any(axis=1)
        return np.select([unknown, moved, miswritten], [UNKNOWN, MOVED, MISWRITTEN], SAME_HOME)


def home_fields(comparison: Comparison, members: Members, layout: LevelIndex, chain: ErrorChain) -> HomeFields:
    """From housemates within each file. A field is part of the key if they never differ in it, and never lack it."""
    counts = np.zeros(layout.size)
    for file, rows, offset in (
        (comparison.within("a"), comparison.shuffled_a, 0),
        (comparison.within("b"), comparison.shuffled_b, members.n_a),
    ):
        others, owner = members.housemates(rows[:_SAMPLED_RECORDS] + offset)
        counts += layout.margins(file.levels(rows[owner], others - offset), np.ones(len(owner)))
    alike = 1 - layout.by_field(counts * (chain.states == GROSS)) / (layout.by_field(counts * ~layout.missing) + 1e-9)
    kinds = [field.kind for field in comparison.fields]
    shared = alike >= np.where(np.isin(kinds, ADDRESS), _SHARED_ADDRESS, _SHARED)
    shared &= ~np.isin(kinds, _NAME_KINDS)
    columns = {*(comparison.settings.a.household or ()), *(comparison.settings.b.household or ())}
    in_key = [not columns.isdisjoint(field.settings.a + field.settings.b) for field in comparison.fields]
    by_chance = np.where(shared, 1 - chain.ceilings[:, IS_GROSS], 1)
    # An area can be as rarely shared as a street, but shows no move within it.
    shows_a_move = by_chance < _SHOWS_A_MOVE
    best = np.lexsort((by_chance, ~np.isin(kinds, "address"), ~shows_a_move))[0]
    address = (np.arange(layout.fields) == best) & shows_a_move
    return HomeFields(shared, shared & in_key & (counts[layout.missing] == 0), address)


def has_known_home(comparison: Comparison, fields: HomeFields) -> Flags:
    """For each record of A, and then of B."""
    known = np.ones(comparison.n_a + comparison.n_b, bool)
    for field in compress(comparison.fields, fields.key):
        known &= np.append(field.values.a[0] > 0, field.values.b[0] > 0)
    return known
