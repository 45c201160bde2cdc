"""Staleness, jobs, and saving."""

from itertools import chain

import numpy as np
import pytest

from linkreview.core.errors import Cancelled, InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.design import Design
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.core.settings.files import Condition
from linkreview.core.settings.section import Section
from linkreview.project.linkage import Linkage
from linkreview.project.stages import DEPENDS_ON, READ_AFRESH, unchanged
from linkreview.project.state import Stage
from linkreview.results.summary import summary
from tests.project.made import create, say, statuses


def first_stale(linkage):
    return next((stage for stage in Stage if not linkage.is_current(stage)), None)


@pytest.mark.parametrize(
    ("change", "stage"),
    [
        (lambda s: s.replace(a=s.a.replace(columns=("id", "first_name"))), Stage.READ),
        (lambda s: s.replace(b=s.b.replace(filter=(Condition("sex", "filled"),))), Stage.PREPARE),
        (lambda s: s.replace(fields=s.fields[:-1]), Stage.PREPARE),
        (lambda s: s.replace(passes=(Pass((s.fields[0].name,)),)), Stage.COMPARE),
        (lambda s: s.replace(model=s.model.replace(theta=3.0)), Stage.FIT),
        (lambda s: s.replace(blocks=s.blocks.replace(w0=-400.0)), Stage.FIT),
        (lambda s: s.replace(blocks=s.blocks.replace(w0=20.0)), Stage.BLOCKS),
        (lambda s: s.replace(sampler=s.sampler.replace(chains=3)), Stage.SAMPLE),
        (lambda s: s.replace(review=s.review.replace(high=0.99)), None),
        (lambda s: s.replace(design=Design("two_lists")), None),
        (lambda s: s.replace(a=s.a.replace(household=("address",))), Stage.COMPARE),
        (lambda s: s, None),
    ],
)
def test_a_setting_makes_later_stages_stale_until_it_is_put_back(linkage, change, stage):
    chosen, before = linkage.chosen, statuses(linkage)
    linkage.choose(change(linkage.settings))
    assert first_stale(linkage) == stage
    if stage:
        assert all(linkage.is_stale(later) for later in Stage if later >= stage)
        assert linkage.posterior is None and linkage.probability is None
        with pytest.raises(InputError, match="out of date"):
            linkage.links()
    linkage.choose(chosen)
    assert statuses(linkage) == before


def paths(section, prefix=""):
    for name in section.__struct_fields__:
        value = getattr(section, name)
        yield from paths(value, f"{prefix}{name}.") if isinstance(value, Section) else [prefix + name]


def test_every_setting_is_claimed_by_a_stage_or_is_read_afresh():
    claims = [*chain(*DEPENDS_ON.values()), *READ_AFRESH]
    assert [path for path in paths(Settings()) if not any(f"{path}.".startswith(f"{one}.") for one in claims)] == []
    assert unchanged(claims, Settings(), Settings())  # which fails for a claim that names no setting


def test_the_settings_that_were_used_change_nothing(linkage):
    linkage.choose(linkage.used_settings)
    assert first_stale(linkage) is None


def test_a_stale_project_is_still_stale_when_reopened(linkage):
    linkage.set_w0(20)
    linkage.close()
    with Linkage.open(linkage.path) as again:
        assert first_stale(again) is Stage.BLOCKS


def test_a_reopened_project_is_where_it_was(linkage, example_files):
    linkage.set_truth(example_files / "truth.csv")
    say(linkage, linkage.fit.a[0], linkage.fit.b[0], "reject", reason="Twins", probability=0.9)
    linkage.put_document("view/review", {"at": 3})
    before = linkage.probability.copy(), statuses(linkage), summary(linkage), linkage.settings, list(linkage.log)
    linkage.close()
    with Linkage.open(linkage.path) as again:
        np.testing.assert_array_equal(again.probability, before[0])
        assert (statuses(again), summary(again), again.settings, list(again.log)) == before[1:]
        assert again.document("view/review", dict) == {"at": 3}
        assert again.comparison and first_stale(again) is None


def test_a_comparison_serves_only_the_version_that_saved_it(linkage, monkeypatch):
    linkage.close()
    monkeypatch.setattr("linkreview.project.persistence.version", lambda: "another")
    with Linkage.open(linkage.path) as again:
        assert again.comparison is None and first_stale(again) is None and not again.warnings[len(linkage.warnings) :]
        again.run(Stage.COMPARE)
        assert again.comparison


def test_a_job_changes_nothing_until_it_is_adopted(example_files, tmp_path):
    heard = []
    with Linkage(create(tmp_path / "new.linkreview")) as linkage:
        linkage.set_file("a", example_files / "a.csv")
        linkage.adopt(linkage.job(Stage.READ).run())
        assert linkage.source("a") is not None and not linkage.is_current(Stage.READ)
        with pytest.raises(InputError, match="needs two files"):
            linkage.job(Stage.FIT).run()
        linkage.set_file("b", example_files / "b.csv")
        stop = linkage.listen(lambda: heard.append(True))
        outcome = linkage.job(Stage.SAMPLE).run()
        assert linkage.source("b") is None and not heard
        assert linkage.adopt(outcome) and heard == [True]
        stop()
        linkage.set_w0(linkage.blocks.w0)
        assert heard == [True]
        before = statuses(linkage)
    with Linkage.open(linkage.path) as again:
        assert statuses(again) == before


def test_a_result_whose_inputs_changed_meanwhile_is_dropped(linkage):
    linkage.choose(linkage.chosen.replace(seed=2))
    job = linkage.job(Stage.SAMPLE)
    linkage.set_w0(20)
    assert not linkage.adopt(job.run())
    assert first_stale(linkage) is Stage.BLOCKS


def test_a_decision_made_during_a_run_is_applied_to_its_result(linkage):
    pair = int(linkage.fit.a[0]), int(linkage.fit.b[0])
    job = linkage.job(Stage.SAMPLE, again=Stage.FIT)
    say(linkage, *pair, "reject")
    assert linkage.adopt(job.run())
    [place] = linkage.live.update().find(np.array(pair[:1]), np.array(pair[1:]))
    assert linkage.posterior.probability[place] > 0.9 and linkage.probability[place] == 0
    assert pair not in statuses(linkage)


def test_a_job_can_be_adopted_after_saving_under_another_name(linkage, tmp_path):
    outcome = linkage.job(Stage.SAMPLE, again=Stage.FIT).run()
    linkage.save_as(tmp_path / "other.linkreview")
    assert linkage.adopt(outcome)
    linkage.close()
    with Linkage.open(tmp_path / "other.linkreview") as again:
        assert statuses(again) == statuses(linkage)


def test_a_cancelled_job_leaves_everything_as_it_was(linkage):
    progress = Progress(lambda what, _: progress.cancel() if what == "Saving the project" else None)
    posterior = linkage.posterior
    with pytest.raises(Cancelled):
        linkage.job(Stage.SAMPLE, again=Stage.FIT).run(progress)
    assert linkage.posterior is posterior


def test_a_w0_below_the_kept_pairs_scans_again(linkage):
    w0, candidates = linkage.fit.floor - 2, len(linkage.fit.a)
    linkage.set_w0(w0)
    linkage.run(Stage.BLOCKS)
    assert linkage.blocks.w0 == w0 and linkage.blocks.candidates > candidates


def test_the_truth_never_reaches_the_fit(linkage, example_files, example):
    before = linkage.probability.copy()
    linkage.set_truth(example_files / "truth.csv")
    assert first_stale(linkage) is None and len(linkage.truth) == len(example.truth)
    linkage.run(again=Stage.FIT)
    np.testing.assert_array_equal(linkage.probability, before)


def test_a_column_that_is_dropped_leaves_the_file(linkage, example):
    occupation = max(example.a["occupation"].values, key=len).encode()
    chosen, rest = linkage.chosen, tuple(name for name in example.a.columns if name != "occupation")
    say(linkage, 0, 0, "accept")
    linkage.choose(chosen.replace(a=chosen.a.replace(columns=rest), b=chosen.b.replace(columns=rest)))
    assert occupation in linkage.path.read_bytes()
    linkage.adopt(linkage.job(Stage.PREPARE).run())
    assert linkage.journal.state((0, 0)) == "accept"
    linkage.close()
    assert occupation not in linkage.path.read_bytes()


def test_a_project_that_is_open_elsewhere_can_be_looked_at_only(linkage):
    with Linkage.open(linkage.path) as second:
        second.run(Stage.COMPARE)
        second.put_document("view/page", "review")
        for change in (lambda: say(second, 0, 0, "accept"), lambda: second.set_w0(3)):
            with pytest.raises(InputError, match="open in another window"):
                change()
        assert statuses(second) == statuses(linkage)
    assert linkage.document("view/page", str) is None


def test_a_merged_table_stands_in_only_for_the_file_it_was_made_from(linkage, example, example_files):
    linkage.set_merged("a", linkage.source("a").table.take(np.arange(500)))
    linkage.run(Stage.PREPARE)
    assert len(linkage.records("a")) == 500
    linkage.set_file("a", example_files / "b.csv")
    linkage.run(Stage.PREPARE)
    assert len(linkage.records("a")) == len(example.b)
    assert any("no longer merged" in warning for warning in linkage.warnings)
