"""Scoring a file of given pairs."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.core.progress import Progress
from linkreview.duplicates.pair_levels import pair_levels
from linkreview.duplicates.pair_model import pair_probabilities
from linkreview.duplicates.profiles import Lines, decode, read_lines

NO_LABEL = -1
# Tidying text holds the GIL, so a file large enough to repay their start is shared among processes.
_BYTES_FOR_PROCESSES = 30_000_000
_MOST_PROCESSES = 8


@dataclass(frozen=True, eq=False)
class Scores:
    """One entry a line. `labels` are 1, 0 or NO_LABEL, and play no part in the scores."""

    scores: Floats
    labels: Ints


def score_pairs(path: Path, progress: Progress) -> Scores:
    levels, labels = [], []
    for batch_levels, batch_labels in _compared(path, progress):
        progress.report("Comparing the pairs")
        levels.append(batch_levels)
        labels.append(batch_labels)
    return Scores(pair_probabilities(np.concatenate(levels)), np.concatenate(labels))


def _compared(path: Path, progress: Progress) -> Iterator[tuple[Levels, Ints]]:
    if progress.workers == 1 or not path.is_file() or path.stat().st_size < _BYTES_FOR_PROCESSES:
        yield from map(_compare, read_lines(path))
        return
    with ProcessPoolExecutor(min(progress.workers, _MOST_PROCESSES), multiprocessing.get_context("spawn")) as pool:
        yield from progress.map(lambda batch: pool.submit(_compare, batch).result(), read_lines(path))


def _compare(batch: Lines) -> tuple[Levels, Ints]:
    pairs, labels = decode(batch)
    return pair_levels(pairs), np.array([NO_LABEL if label is None else label for label in labels], np.int8)
