import numpy as np
import pytest

from tests.project.made import say


@pytest.fixture
def reviewed(linkage):
    """With the first link accepted, the second rejected, the third unsure, and three unlinked records of A coded."""
    links = linkage.links().final()
    first, second, third = zip(links.a[:3], links.b[:3], strict=True)
    say(linkage, *first, "accept", probability=0.625, reason="Moved house", note="Lives at Quince Cottage")
    say(linkage, *second, "reject")
    say(linkage, *third, "unsure")
    unlinked = np.setdiff1d(np.arange(600), [*linkage.links().a, *linkage.links().awaiting[:, 0], second[0]])
    for row, code in zip(unlinked, ("no_match", "duplicate", "too_little"), strict=False):
        say(linkage, row, -1, code)
    ids = linkage.records("a").ids
    return linkage, ids[links.a[:3]], ids[unlinked[:4]]
