"""Every link that there may be, seen or hidden, with how much it counts for and how uncertain that is."""

from dataclasses import dataclass, fields

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, sums_by
from linkreview.core.estimate import Z
from linkreview.core.settings.design import Side
from linkreview.project.journal.decisions import NO_ROW
from linkreview.results.run_results import Results, facing


@dataclass(frozen=True, eq=False)
class Matches:
    """Entries that join a `row` of file `side` to a `partner` in the other file, which is NO_ROW for a hidden link.

    `amount` is the number of links that an entry stands for: a probability, or an audited record's weight.
    Each has an error of its own, of this `variance`, and takes part in one error that they all have in `common`, which
    is given as what one standard deviation of it adds to the amount.
    """

    side: Side
    row: Ints
    partner: Ints
    amount: Floats
    variance: Floats
    common: Floats

    @classmethod
    def certain(cls, side: Side, pairs: Ints) -> "Matches":
        """From (n, 2) rows of A and B."""
        row, partner = facing(pairs, side).T
        return cls(side, row, partner, np.ones(len(row)), np.zeros(len(row)), np.zeros(len(row)))

    @property
    def standard_error(self) -> float:
        """Of the total amount."""
        return float(np.sqrt(self.variance.sum() + self.common.sum() ** 2))

    def rows(self, side: Side) -> Ints:
        return self.row if side == self.side else self.partner

    def where(self, kept: Flags) -> "Matches":
        return Matches(self.side, *(getattr(self, field.name)[kept] for field in fields(self)[1:]))

    def __add__(self, more: "Matches") -> "Matches":
        names = [field.name for field in fields(self)[1:]]
        return Matches(self.side, *(np.append(getattr(self, name), getattr(more, name)) for name in names))


def modelled_matches(results: Results, side: Side) -> Matches:
    """The model's probabilities, given the decisions. Their errors add up to the interval for the number of links."""
    count, (a, b, probability) = results.link_count, results.likely_pairs
    hidden = count.hidden_a if side == "a" else count.hidden_b
    hiding = np.flatnonzero(hidden)
    own, theirs = (a, b) if side == "a" else (b, a)
    row, partner = np.append(own, hiding), np.append(theirs, np.full(len(hiding), NO_ROW))
    amount = np.append(probability, hidden[hiding])
    # A record that is torn between two partners is in no doubt that it has one.
    variance = amount * np.maximum(1 - sums_by(row, amount)[row], 0)
    low, high = count.interval
    total = (max(high - count.expected, count.expected - low) / Z) ** 2
    common = variance * np.sqrt(max(total - variance.sum(), 0)) / (variance.sum() or 1)
    return Matches(side, row, partner, amount, variance, common)
