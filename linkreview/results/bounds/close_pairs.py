"""Which records are close in Hamming distance, found without listing pairs.

Two records are within ε of each other exactly when they agree on some set of all but ε fields, so each such set of
fields splits the records into cliques. A blank agrees with nothing.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from linkreview.core.arrays import Flags, Ints, run_places, stretches
from linkreview.core.errors import InputError
from linkreview.core.groups import gather
from linkreview.core.progress import Progress
from linkreview.engine.compare.hashes import Numbering, combined

BLANK = -1
MOST_FIELD_SETS = 500
MOST_LISTED_PAIRS = 20_000_000


@dataclass(frozen=True, eq=False)
class ClosePairs:
    """The two files are pooled: record i of B is node n_a + i.

    `codes`: (nodes, fields), equal where the values are equal and BLANK where there is none.
    `isolated`: (pairs, 2) nodes that are close to each other and to nothing else, lower node first: the paper's D.
    `member`, `clique`: who belongs to each clique that spans both files, leaving out the isolated pairs.
    """

    codes: Ints
    n_a: int
    epsilon: int
    isolated: Ints
    member: Ints
    clique: Ints

    @property
    def n_b(self) -> int:
        return len(self.codes) - self.n_a

    @property
    def unique_pairs(self) -> Ints:
        """The isolated pairs with a record in each file, as rows of A and B."""
        crossing = (self.isolated[:, 0] < self.n_a) & (self.isolated[:, 1] >= self.n_a)
        return self.isolated[crossing] - np.array([0, self.n_a])

    def are_close(self, a: Ints, b: Ints) -> Flags:
        left, right = self.codes[a], self.codes[self.n_a + b]
        return np.asarray(((left != right) | (left == BLANK)).sum(axis=1) <= self.epsilon)

    def disagree_everywhere(self, a: Ints, b: Ints) -> Flags:
        """The pairs that the confidence set excludes. A key so short that this is every far pair excludes none."""
        left, right = self.codes[a], self.codes[self.n_a + b]
        differ = ((left != right) & (left != BLANK) & (right != BLANK)).all(axis=1)
        return np.asarray(differ & (self.codes.shape[1] > self.epsilon + 1))


def find_close_pairs(codes_a: Ints, codes_b: Ints, epsilon: int, progress: Progress) -> ClosePairs:
    codes = np.concatenate([codes_a, codes_b])
    nodes, fields = codes.shape
    if not 0 <= epsilon < fields:
        raise InputError(f"A key of {fields} column(s) allows 0 to {fields - 1} disagreements, not {epsilon}.")
    field_sets = math.comb(fields, epsilon)
    if field_sets > MOST_FIELD_SETS:
        raise InputError(
            f"{epsilon} disagreements among {fields} columns can fall in {field_sets:,} ways, and the limit is "
            f"{MOST_FIELD_SETS}. Choose fewer columns or allow fewer disagreements."
        )
    neighbour = np.full(nodes, -1, np.int32)
    crowded = np.zeros(nodes, bool)
    members, cliques, cliques_so_far = [], [], 0
    for done, chosen in enumerate(combinations(range(fields), fields - epsilon)):
        progress.report("Finding close pairs", done / field_sets)
        member, clique = _cliques([codes[:, field] for field in chosen])
        size = np.bincount(clique)
        crowded[member[size[clique] > 2]] = True
        twos = member[size[clique] == 2].reshape(-1, 2)
        own, other = twos.ravel(), twos[:, ::-1].ravel()
        crowded[own[(neighbour[own] >= 0) & (neighbour[own] != other)]] = True
        neighbour[own] = other
        from_a = np.bincount(clique, member < len(codes_a))
        spans = ((from_a > 0) & (from_a < size))[clique]
        members.append(member[spans])
        cliques.append(clique[spans] + cliques_so_far)
        cliques_so_far += len(size)
    first = np.flatnonzero((neighbour >= 0) & ~crowded)
    first = first[(neighbour[first] > first) & ~crowded[neighbour[first]]]
    isolated = np.column_stack([first, neighbour[first]])
    member, clique = np.concatenate(members), np.concatenate(cliques)
    contested = ~np.isin(member, isolated, kind="table")
    clique = np.unique(clique[contested], return_inverse=True)[1]
    return ClosePairs(codes, len(codes_a), epsilon, isolated, member[contested], clique)


def _cliques(columns: Sequence[Ints]) -> tuple[Ints, Ints]:
    """The rows that have no blank and share their values with another, clique by clique; and each one's clique."""
    keys: Ints = np.ones(len(columns[0]), np.int64)
    for rows, column in product(stretches(len(keys)), columns):
        keys[rows] = combined(keys[rows], column[rows] - BLANK)
    # Few records of a census have company, and sorting hashes finds those much faster than numbering them all.
    ordered, numbering = np.sort(keys), Numbering()
    numbering.add(ordered[1:][ordered[1:] == ordered[:-1]])
    del ordered
    starts, rows = gather(numbering.find(keys), len(numbering))
    return rows, np.repeat(np.arange(len(numbering)), np.diff(starts))


def largest_matching(close: ClosePairs) -> int:
    """The most links that close pairs alone can make: the paper's c."""
    in_a = close.member < close.n_a
    if close.epsilon == 0 or not len(in_a):
        contested = np.minimum(np.bincount(close.clique, in_a), np.bincount(close.clique, ~in_a)).sum()
        return len(close.unique_pairs) + int(contested)

    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    # A flow from A through the cliques to B needs an edge for each membership, not one for each pair.
    records, record = np.unique(close.member, return_inverse=True)
    hub = len(records) + close.clique
    source, sink = hub.max() + 1, hub.max() + 2
    each, of_a = np.arange(len(records)), records < close.n_a
    tails = np.concatenate([np.where(in_a, record, hub), np.where(of_a, source, each)]).astype(np.int32)
    heads = np.concatenate([np.where(in_a, hub, record), np.where(of_a, each, sink)]).astype(np.int32)
    graph = csr_array((np.ones(len(tails), np.int32), (tails, heads)), shape=(sink + 1, sink + 1))
    return len(close.unique_pairs) + int(maximum_flow(graph, source, sink).flow_value)


def contested_pairs(close: ClosePairs) -> Ints:
    """Every close pair across the files that is not isolated, as rows of A and B. A pair may be listed twice."""
    in_a = close.member < close.n_a
    rows_b = close.member[~in_a] - close.n_a
    size_b = np.bincount(close.clique[~in_a])
    partners = size_b[close.clique[in_a]]
    if partners.sum() > MOST_LISTED_PAIRS:
        raise InputError(
            f"This key makes {partners.sum():,} close pairs, and bounds on a mean allow {MOST_LISTED_PAIRS:,}. "
            "Add a column to the key or allow fewer disagreements."
        )
    first_partner = (np.cumsum(size_b) - size_b)[close.clique[in_a]]
    return np.column_stack([np.repeat(close.member[in_a], partners), rows_b[run_places(first_partner, partners)]])


def looks_deduplicated(codes: Ints) -> bool:
    """Whether one file repeats no key, although chance alone would have repeated several."""
    if len(_cliques(list(codes.T))[0]) or len(filled := codes[(codes != BLANK).all(axis=1)]) < 2:
        return False
    pairs = math.comb(len(filled), 2)
    counts = [np.bincount(column) for column in filled.T]
    return bool(pairs * math.prod((count * (count - 1)).sum() / 2 / pairs for count in counts) >= 7)
