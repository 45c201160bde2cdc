import numpy as np
import pytest

from linkreview.review.household_pairs import household_pairs

HOMES = np.array([0, 0, 0, 0, 1, 2]), np.array([0, 0, 0, 1, 2, 2])


def test_a_household_that_splits_is_matched_with_its_larger_part():
    a, b, probability = np.array([0, 1, 2, 4, 5]), np.array([0, 1, 3, 4, 5]), np.array([0.9, 0.8, 0.99, 0.4, 0.3])
    found = household_pairs(HOMES, a, b, probability)
    assert list(zip(found.a, found.b, found.linked, found.matched, strict=True)) == [
        (0, 0, 2, True),
        (0, 1, 1, False),
        (1, 2, 0, False),
        (2, 2, 0, False),
    ]
    assert (found.probability[0], found.expected[0]) == pytest.approx((0.9, 1.7))
