import numpy as np
import pytest

from linkreview.core.progress import Progress
from linkreview.project.journal.decisions import record_subject
from linkreview.review import shortlist
from linkreview.review.project_review import ProjectReview


@pytest.mark.parametrize("side", [0, 1])
def test_a_short_list_holds_the_candidate_that_weighing_the_whole_file_finds(linkage, monkeypatch, side):
    for name, value in {"ROWS_KEPT": 20, "VALUES_COMPARED": 150, "_CHUNK": 128, "_SAMPLE": 200}.items():
        monkeypatch.setattr(shortlist, name, value)
    review = ProjectReview(linkage)
    everyone, found = np.arange(len(review.homes[1 - side])), []
    for row in range(0, 500, 12):
        weights = review.weights_with(record := record_subject(side, row), everyone)
        best = review.best_candidates(record, 9, Progress())
        assert len(set(best.tolist())) == 9 and (np.diff(weights[best]) <= 1e-9).all()
        found += [weights[best[0]] == pytest.approx(weights.max())] * int(weights.max() > 0)
    assert len(found) > 20 and all(found)
