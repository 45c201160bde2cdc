"""What the model and the decisions together say now of a pair or a record."""

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.project.journal.decisions import NO_ROW
from linkreview.review.bench import Bench


def probability_of(bench: Bench, subjects: Ints) -> Floats:
    """For (n, 2) subjects. A single record, or a pair that is neither a candidate nor linked, has 0."""
    found = bench.candidates.find(subjects)
    a, b = subjects.T
    probability = ((a != NO_ROW) & (b != NO_ROW) & (bench.ledger.partner_a[a] == b)).astype(float)
    probability[found >= 0] = bench.probability[found[found >= 0]]
    return probability


def likely_partners(bench: Bench, side: int, rows: Ints) -> Ints:
    """The row that each record is linked to, or more likely than not to be; else NO_ROW."""
    partners = (bench.ledger.partner_a, bench.ledger.partner_b)[side][rows]
    pairs, owner = bench.candidates.by_record[side].of_each(rows)
    likely = bench.probability[pairs] > 0.5
    partners[owner[likely]] = bench.candidates.rows[1 - side][pairs[likely]]
    return partners


def likely_partner(bench: Bench, side: int, row: int) -> int:
    return int(likely_partners(bench, side, np.array([row]))[0])
