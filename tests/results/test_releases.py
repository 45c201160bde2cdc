import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design
from linkreview.project.journal.decisions import Decision
from linkreview.project.linkage import Linkage
from linkreview.results.exports.links import joined_table
from linkreview.results.population.coverage import estimate_coverage
from linkreview.results.releases.draft import draft
from linkreview.results.releases.outstanding import outstanding
from linkreview.results.releases.release import released_links, releases
from linkreview.results.releases.sign_off import releases_sheet
from linkreview.results.run_results import Results
from tests.project.made import draw_audit, say
from tests.results.made import READERS, frame, sign_off
from tests.tables import write_table


def test_a_release_never_changes_and_the_draft_shows_its_differences(reviewed, example_files, tmp_path):
    linkage = reviewed[0]
    draw_audit(linkage, 20, 0)
    release = sign_off(linkage, "Bo", "First estimates")
    assert {each.split()[0] for each in release.outstanding} >= {"Pairs", "Cases", "Audit"}
    with pytest.raises(InputError, match="nothing new"):
        sign_off(linkage, "Bo")
    write_table(tmp_path / "then.csv", joined_table(Results(linkage)))

    links = linkage.links().final()
    say(linkage, links.a[5], links.b[5], "reject")
    say(linkage, links.a[6], links.b[6], "accept")
    say(linkage, *linkage.live.pending.pairs[0], "accept")
    since = draft(Results(linkage))
    assert (since.added, since.removed, since.restated) == (1, 1, 1)
    assert frame(since.changes).iloc[2].tolist()[::2] == [linkage.records("a").ids[links.a[5]], "removed", ""]
    assert "The links have changed since audit 1 was drawn." in outstanding(Results(linkage))
    assert Results(linkage).audit_caveat == "of earlier links"
    assert sign_off(linkage, "Bo").number == 2

    READERS[".csv"](example_files / "a.csv").iloc[:300:-1].to_csv(tmp_path / "fewer.csv", index=False)
    linkage.accept_delivery(linkage.delivery(a=tmp_path / "fewer.csv").run(Progress()))
    assert draft(Results(linkage)).removed > 100
    linkage.set_w0(30)
    with Linkage.open(linkage.path, read_only=True) as reopened:
        write_table(tmp_path / "now.csv", released_links(reopened, 1).columns)
    assert (tmp_path / "now.csv").read_bytes() == (tmp_path / "then.csv").read_bytes()


def test_sign_off_lists_decisions_against_the_model_and_unconfirmed_survey_records(linkage):
    def listed(words):
        return [each for each in outstanding(Results(linkage)) if words in each]

    links = linkage.links().final()
    sure = np.column_stack([links.a, links.b])[np.argsort(-links.probability)]
    say(linkage, *sure[0], "reject")
    assert not listed("Reviewers") and not listed("Survey records")
    for pair in sure[1:12]:
        say(linkage, *pair, "reject")
    assert listed("rejected 12 pairs that the model was sure")

    linkage.choose(linkage.chosen.replace(design=Design("survey")))
    unmatched = np.setdiff1d(np.arange(400), [*linkage.links().b, *linkage.links().awaiting[:, 1]])
    assert listed(f"confirmed as unmatched: {len(unmatched)}.")
    linkage.record([linkage.journal.draft([Decision(-1, int(row), "no_match") for row in unmatched], "Ann")])
    assert not listed("Survey records")


def test_a_release_keeps_its_population_and_another_estimate_can_be_signed(linkage):
    assert sign_off(linkage, "Bo").population == ()
    linkage.choose(linkage.chosen.replace(design=Design("two_lists")))
    estimate = estimate_coverage(Results(linkage), Progress()).total.population
    sign_off(linkage, "Bo")
    with pytest.raises(InputError, match="nothing new"):
        sign_off(linkage, "Bo")
    linkage.choose(linkage.chosen.replace(design=None))
    assert releases(linkage)[1].population == pytest.approx(estimate, abs=0.5)
    assert [row[-2] for row in releases_sheet(linkage).rows] == ["", f"{estimate.value:,.0f}"]
