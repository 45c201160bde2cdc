import numpy as np
import pytest

from linkreview.results.report.disclosure import withheld_groups


def withheld(*groupings):
    flags = withheld_groups(groupings, [np.bincount(each)[None] for each in groupings])
    return [np.flatnonzero(each).tolist() for each in flags]


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [([10, 50], []), ([3, 50, 20], [0, 2]), ([6, 7, 50], [0, 1]), ([0, 4, 5, 90, 80], [1, 2, 4]), ([4, 5], [0, 1])],
)
def test_what_is_withheld_cannot_be_found_from_the_total(sizes, expected):
    assert withheld(np.repeat(np.arange(len(sizes)), sizes)) == [expected]


def test_a_district_cannot_be_found_from_its_region():
    district = np.repeat(np.arange(6), [100, 60, 5, 100, 70, 7])
    assert withheld(district, district // 3) == [[1, 2, 4, 5], []]


def test_a_group_that_is_small_in_the_other_file_is_withheld():
    sizes = np.array([[50, 60, 70], [2, 60, 70]])
    assert withheld_groups([np.repeat(np.arange(3), sizes[0])], [sizes])[0].tolist() == [True, True, False]
