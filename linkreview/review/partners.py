"""What the model and the decisions together say now of a pair or a record."""

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.project.journal.decisions import NO_ROW
from linkreview.review.session import Review


def probability_of(review: Review, subjects: Ints) -> Floats:
    """For (n, 2) subjects. A single record, or a pair that is neither a candidate nor linked, has 0."""
    found = review.candidates.find(subjects)
    a, b = subjects.T
    probability = ((a != NO_ROW) & (b != NO_ROW) & (review.journal.partner_a[a] == b)).astype(float)
    probability[found >= 0] = review.probability[found[found >= 0]]
    return probability


def likely_partners(review: Review, side: int, rows: Ints) -> Ints:
    """The row that each record is linked to, or more likely than not to be; else NO_ROW."""
    partners = (review.journal.partner_a, review.journal.partner_b)[side][rows]
    pairs, owner = review.candidates.by_record[side].of_each(rows)
    likely = review.probability[pairs] > 0.5
    partners[owner[likely]] = review.candidates.rows[1 - side][pairs[likely]]
    return partners


def likely_partner(review: Review, side: int, row: int) -> int:
    return int(likely_partners(review, side, np.array([row]))[0])
