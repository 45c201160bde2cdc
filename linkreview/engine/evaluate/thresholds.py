"""Scores of labelled pairs, judged at each threshold."""

from collections.abc import Iterable
from dataclasses import dataclass

from linkreview.core.arrays import Flags, Floats
from linkreview.engine.evaluate.scores import Score

THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class AtThreshold:
    threshold: float
    precision: float
    recall: float
    f1: float


def across_thresholds(scores: Floats, truth: Flags, thresholds: Iterable[float] = THRESHOLDS) -> list[AtThreshold]:
    """A pair counts as a match if its score is above the threshold."""
    result = []
    for threshold in thresholds:
        chosen = scores > threshold
        score = Score(*(int(flags.sum()) for flags in (chosen & truth, chosen & ~truth, ~chosen & truth)))
        result.append(AtThreshold(threshold, score.precision, score.recall, score.f1))
    return result
