"""The pairs of a plan that are worth weighing as duplicates.

Nearly all the pairs of a file with itself are neighbours or namesakes. Two fields tell most of the first apart, and
the sum of single fields' weights most of the second, so few are left for the whole model.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.duplicates.relatives import name_and_birth
from linkreview.engine.compare.blocking import Plan
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.hashes import Numbering, representatives
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.compare.memos import with_memos
from linkreview.engine.compare.tiles import pattern_keys

# Up to this many pairs, the whole model can weigh them all.
FEW_PAIRS = 1_000_000
_MOST_PAIRS, _MOST_FOR_A_RECORD = 20_000_000, 30
# Errors come together, so the model holds several against a pair less than their sum would.
_MOST_AGAINST, _TO_SPARE = -1.0, 3.0


class AlikePairs(NamedTuple):
    """Rows of A and of B, and for each pair an index into `patterns`, which is (patterns, fields)."""

    a: Ints
    b: Ints
    pattern: Ints
    patterns: Levels


def alike_pairs(planned: Plan, level_weights: Sequence[Floats], least: float, progress: Progress) -> AlikePairs:
    """Those that may weigh `least` or more, but for any that have other given names and no likeness of birth."""
    tiles = planned.tiles()
    comparison = with_memos(planned.comparison, tiles.size, progress)
    weights = [np.maximum(own, _MOST_AGAINST).astype(np.float32) for own in level_weights]
    least = least - _TO_SPARE if tiles.size > FEW_PAIRS else -np.inf

    def sifted(tile: slice) -> tuple[Ints, Ints, Levels]:
        a, b = _not_two_people(comparison, *tiles.runs.take(tile).pairs())
        levels = comparison.levels_by_field(a, b)
        kept = np.flatnonzero(sum(map(np.take, weights, levels)) >= least)
        return a[kept], b[kept], levels[:, kept]

    found: list[tuple[Ints, ...]] = [(np.empty(0, np.int32),) * 3]
    numbering, patterns, count = Numbering(), [np.empty((0, len(weights)), np.uint8)], 0
    for done, (a, b, levels) in enumerate(progress.map(sifted, tiles), 1):
        progress.report("Looking for duplicates", done / len(tiles))
        known, pattern = len(numbering), numbering.add(pattern_keys(levels))
        new = np.flatnonzero(pattern >= known)
        patterns.append(levels.T[new[representatives(pattern[new] - known, len(numbering) - known)]])
        found.append((a, b, pattern))
        check_count(count := count + len(a), _MOST_PAIRS + _MOST_FOR_A_RECORD * comparison.n_a)
    a, b, pattern = map(np.concatenate, zip(*found, strict=True))
    return AlikePairs(a, b, pattern, np.concatenate(patterns))


def check_count(pairs: int, most: int) -> None:
    if pairs > most:
        raise InputError(
            f"Over {most:,} pairs of records in one file look alike, too many to tell its duplicates. "
            "Filter out the rows that repeat many times, or compare more columns that tell people apart."
        )


def _not_two_people(comparison: Comparison, a: Ints, b: Ints) -> tuple[Ints, Ints]:
    """The pairs with a likeness of birth, a given name that does not differ, or one identifier."""
    fields, (name, born) = comparison.fields, name_and_birth(comparison)
    if name is None:
        return a, b
    signs: list[tuple[int | None, tuple[Agreement, ...]]]
    signs = [(born, (Agreement.SAME, Agreement.CLOSE)), (name, (Agreement.SAME, Agreement.CLOSE, Agreement.MISSING))]
    signs += [(place, (Agreement.SAME,)) for place, field in enumerate(fields) if field.kind == "identifier"]
    apart = np.arange(len(a))
    for place, agreements in signs:
        if place is not None:
            levels = np.empty(len(apart), np.uint8)
            fields[place].write_levels(a.take(apart), b.take(apart), levels)
            apart = apart[np.isin(fields[place].scale.agreement, agreements, invert=True).take(levels)]
    return np.delete(a, apart), np.delete(b, apart)
