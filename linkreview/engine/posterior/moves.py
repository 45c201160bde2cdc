"""The kernels that update links. Each leaves p(links) ∝ the product of the linked pairs' odds unchanged."""

from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.kernels import kernel

# The most pairs in a cell whose smaller side has 0, 1, 2, 3 or 4 records, and the most matchings that this allows.
CELL_ROOM = (0, 400, 48, 22, 16)
MOST_MATCHINGS = 625

_TRUE_LOG_ODDS = 130.0
_SQUEEZED_LOG_ODDS = 40.0


class GraphArrays(NamedTuple):
    """`u`, `v` and `pattern` have one entry a pair. `matchings` is as `list_matchings` writes it.

    `incident[node_start[node]:node_start[node + 1]]` lists a record's pairs as (pair, other record, pattern).
    """

    u: Ints
    v: Ints
    pattern: Ints
    cell_start: Ints
    matching_start: Ints
    matchings: Ints
    node_start: Ints
    incident: Ints


class SweepSchedule(NamedTuple):
    """The cells and the records that one sweep updates."""

    cells: Ints
    records: Ints


class StateArrays(NamedTuple):
    """`link[node]` is the pair that links a record, or -1, and `counts` the number of links with each pattern.

    `tally` is (pairs, 2): the sum of a pair's conditional probabilities, and how many were taken.
    """

    link: Ints
    counts: Ints
    tally: Floats
    scratch: Floats


def to_odds(log_odds: Floats) -> Floats:
    """Log odds beyond 130 are squeezed, in order, so that the product of a cell's four links cannot overflow."""
    if log_odds.max(initial=0.0) <= _TRUE_LOG_ODDS:
        return np.exp(log_odds)
    excess = np.maximum(log_odds - _TRUE_LOG_ODDS, 0.0)
    return np.exp(log_odds - excess * excess / (excess + _SQUEEZED_LOG_ODDS))


@kernel
def list_matchings(u: Ints, v: Ints, cell_start: Ints, matching_start: Ints, matchings: Ints) -> None:
    """A cell's matchings as a tree: row m is (an earlier matching, the pair added to it), both counted from the
    cell's first. Matching 0 is the empty one.
    """
    for cell in range(len(cell_start) - 1):
        first, base, count = cell_start[cell], matching_start[cell], 1
        for pair in range(first, cell_start[cell + 1]):
            for earlier in range(count):
                m = earlier
                while m > 0:
                    held = first + matchings[base + m, 1]
                    if u[held] == u[pair] or v[held] == v[pair]:
                        break
                    m = matchings[base + m, 0]
                if m == 0:
                    matchings[base + count, 0], matchings[base + count, 1] = earlier, pair - first
                    count += 1
        matching_start[cell + 1] = base + count


@kernel
def sweep(graph: GraphArrays, schedule: SweepSchedule, state: StateArrays, odds: Floats, uniforms: Floats) -> None:
    """One Gibbs sweep for each row of `uniforms`, which has two columns for each record and one for each cell.

    `odds` has one entry for each pattern.
    """
    u, v, pattern, cell_start, matching_start, matchings, node_start, incident = graph
    cells, records = schedule
    link, counts, tally, scratch = state
    first_bridge = cell_start[-1]
    for turn in range(len(uniforms)):
        # A record takes any free partner or none, which adds, drops or moves a link; then it offers a swap.
        for place in range(len(records)):
            node = records[place]
            first, size = node_start[node], node_start[node + 1] - node_start[node]
            mine = link[node]
            if mine >= 0:
                link[u[mine]] = link[v[mine]] = -1
                counts[pattern[mine]] -= 1
            total = 1.0
            for i in range(size):
                scratch[0, i] = odds[incident[first + i, 2]] * (link[incident[first + i, 1]] < 0)
                scratch[1, i] = total
                total += scratch[0, i]
            target, share, chosen = uniforms[turn, 2 * place] * total, 1.0 / total, -1
            for i in range(size):
                chosen += scratch[1, i] <= target
                pair = incident[first + i, 0]
                if pair >= first_bridge:
                    tally[pair, 0] += scratch[0, i] * share
                    tally[pair, 1] += 1.0
            if chosen < 0:
                continue
            mine, partner = incident[first + chosen, 0], incident[first + chosen, 1]
            link[node] = link[partner] = mine
            counts[pattern[mine]] += 1

            # The reverse swap is offered by the same record with the same chance, so the odds alone decide.
            spin = uniforms[turn, 2 * place + 1] * size
            wanted, other = incident[first + int(spin), 0], incident[first + int(spin), 1]
            theirs = link[other]
            if theirs < 0 or theirs == mine:
                continue
            rival = u[theirs] + v[theirs] - other
            for i in range(node_start[rival], node_start[rival + 1]):
                if incident[i, 1] == partner:
                    given = incident[i, 0]
                    before = odds[pattern[mine]] * odds[pattern[theirs]]
                    if (spin - int(spin)) * before < odds[pattern[wanted]] * odds[pattern[given]]:
                        link[node] = link[other] = wanted
                        link[rival] = link[partner] = given
                        counts[pattern[mine]] -= 1
                        counts[pattern[theirs]] -= 1
                        counts[pattern[wanted]] += 1
                        counts[pattern[given]] += 1
                    break

        # A cell draws all its links at once, from the sum over its matchings.
        for place in range(len(cells)):
            cell = cells[place]
            first, base = cell_start[cell], matching_start[cell]
            for pair in range(first, cell_start[cell + 1]):
                if link[u[pair]] == pair:
                    link[u[pair]] = link[v[pair]] = -1
                    counts[pattern[pair]] -= 1
            for pair in range(first, cell_start[cell + 1]):
                scratch[2, pair - first] = odds[pattern[pair]] * ((link[u[pair]] & link[v[pair]]) < 0)
                tally[pair, 1] += 1.0
            size = matching_start[cell + 1] - base
            total = scratch[0, 0] = 1.0
            for m in range(1, size):
                scratch[0, m] = scratch[0, matchings[base + m, 0]] * scratch[2, matchings[base + m, 1]]
                scratch[1, m] = total
                total += scratch[0, m]
            target, share, chosen = uniforms[turn, 2 * len(records) + place] * total, 1.0 / total, 0
            for m in range(size - 1, 0, -1):
                chosen += scratch[1, m] <= target
                tally[first + matchings[base + m, 1], 0] += scratch[0, m] * share
                scratch[0, matchings[base + m, 0]] += scratch[0, m]
            while chosen > 0:
                pair = first + matchings[base + chosen, 1]
                link[u[pair]] = link[v[pair]] = pair
                counts[pattern[pair]] += 1
                chosen = matchings[base + chosen, 0]
