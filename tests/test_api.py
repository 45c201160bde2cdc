import pandas as pd
import pytest

import linkreview
from linkreview.cli import execute


@pytest.fixture(scope="module")
def frames(example_files):
    return [pd.read_csv(example_files / name, dtype=str, keep_default_na=False) for name in ("a.csv", "b.csv")]


def test_frames_give_the_links_of_the_command(frames, example_files, tmp_path):
    files = [str(example_files / name) for name in ("a.csv", "b.csv")]
    assert execute(["link", *files, "-o", str(tmp_path / "links.csv")]) == 0
    with linkreview.link(*frames) as result:
        pd.testing.assert_frame_equal(result.links(), pd.read_csv(tmp_path / "links.csv"))
        assert list(result.candidates()) == ["id_a", "id_b", "weight", "probability", "block"]
        assert result.summary()["links"]["written"] == len(result.links()) > 300
        assert result.settings.a.id == ("id",)


def test_decisions_are_kept_in_a_saved_project(frames, tmp_path):
    with linkreview.link(*frames, id="id") as result:
        first, second = result.links().iloc[:2, :2].itertuples(index=False)
        result.decide(*first, "reject")
        result.save(tmp_path / "job.linkreview")
        result.decide(*second, "accept")
        with pytest.raises(linkreview.InputError, match="already accepted"):
            result.decide(second.id_a, first.id_b, "accept")
        with pytest.raises(linkreview.InputError, match="no record with the id 'nobody'"):
            result.decide("nobody", first.id_b, "accept")
    with linkreview.open_project(tmp_path / "job.linkreview") as result:
        status = result.accepted().set_index(["id_a", "id_b"])["status"]
        assert tuple(first) not in status and status[tuple(second)] == "accepted"
