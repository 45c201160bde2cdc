"""What the records that say least reveal of the links that cannot be seen.

A record with blanks, or with common values, hides its link more often than a full one with rare values. If such
records are seen linked less often than even the model expects, the model hides too few links. That they are seen
linked more often shows nothing, as they also draw more false links.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats

# The prior on the unseen links, over those that the model expects, is log-normal with this median and spread. The
# median is over 1 because m is learned from the links that were found, which are the less messy ones.
_MEDIAN, _SPREAD = 1.3, 0.3
_DEVIATES = np.linspace(-5, 5, 201)
_LOG_FACTORS = np.log(_MEDIAN) + _DEVIATES * _SPREAD
# Grades of record really do differ in how often they have a link, by a spread that is equally likely each of these.
_REAL_DIFFERENCES = np.array([0.01, 0.03, 0.1, 0.3])[:, None, None]
_FEWEST_SEEN = 10


@dataclass(frozen=True, eq=False)
class Grades:
    """One file's records, by how much they say. `odds` are the model's that a record's link is not among the `seen`."""

    records: Floats
    seen: Floats
    odds: Floats


def unseen_factors(files: Sequence[Grades], draws: int, rng: np.random.Generator) -> Floats:
    """Posterior draws of what to multiply the model's unseen links by."""
    # The two files tell of the same links, so they count as one witness.
    log_likelihood = np.mean([_log_likelihood(file) for file in files], axis=0)
    log_posterior = np.maximum.accumulate(log_likelihood) - _DEVIATES**2 / 2
    posterior = np.exp(log_posterior - log_posterior.max())
    return np.exp(rng.choice(_LOG_FACTORS, draws, p=posterior / posterior.sum()))


def _log_likelihood(file: Grades) -> Floats:
    """Of each factor, if the grades have one rate of links but for chance and their real differences."""
    some = file.seen >= _FEWEST_SEEN
    if some.sum() < 3:
        return np.zeros(len(_LOG_FACTORS))
    seen, rates = file.seen[some], file.seen[some] / file.records[some]
    log_rates = np.log(rates) + np.log1p(np.exp(_LOG_FACTORS)[:, None] * file.odds[some])
    precision = 1 / ((1 - rates).clip(0) / seen + _REAL_DIFFERENCES**2)
    total = precision.sum(axis=2, keepdims=True)
    apart = log_rates - (precision * log_rates).sum(axis=2, keepdims=True) / total
    twice = (np.log(precision) - precision * apart**2).sum(axis=2) - np.log(total[..., 0])
    return np.logaddexp.reduce(twice / 2, axis=0)
