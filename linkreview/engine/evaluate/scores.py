"""Links against the truth. Recall counts every true pair, those that were never compared too."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.constraints import pair_keys


@dataclass(frozen=True)
class Score:
    """A share of nothing is 1: no links hold no false link, and no true pairs leave none to miss."""

    correct: int
    false_links: int
    missed_links: int

    @property
    def errors(self) -> int:
        return self.false_links + self.missed_links

    @property
    def precision(self) -> float:
        return _share(self.correct, self.false_links)

    @property
    def recall(self) -> float:
        return _share(self.correct, self.missed_links)

    @property
    def f1(self) -> float:
        return _share(2 * self.correct, self.errors)

    def figures(self) -> dict[str, float]:
        names = ("correct", "false_links", "missed_links", "errors", "precision", "recall", "f1")
        return {name: getattr(self, name) for name in names}


def is_true(a: Ints, b: Ints, truth: Ints) -> Flags:
    """Which of these distinct pairs of rows are among the (n, 2) true ones."""
    return np.isin(pair_keys(a, b), pair_keys(truth[:, 0], truth[:, 1]), assume_unique=True)


def score_links(a: Ints, b: Ints, truth: Ints) -> Score:
    correct = int(is_true(a, b, truth).sum())
    return Score(correct, len(a) - correct, len(truth) - correct)


def pairs_completeness(a: Ints, b: Ints, truth: Ints) -> float:
    """The share of the true pairs that are among these candidates."""
    return score_links(a, b, truth).recall


def _share(right: int, wrong: int) -> float:
    return right / (right + wrong) if right + wrong else 1.0
