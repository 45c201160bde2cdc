import numpy as np
import pytest

from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design
from linkreview.example import Recipe, generate
from linkreview.results.link_figures import link_figures
from linkreview.results.population.coverage import estimate_coverage
from linkreview.results.releases.outstanding import outstanding
from linkreview.results.run_results import Results
from tests.project.made import say
from tests.results.made import audit_truthfully, run_on, with_columns


@pytest.fixture(scope="module")
def disguised():
    """Files in which 120 people of the North have been given strangers' details, so that no model can find them."""
    made, strangers = generate(Recipe(1200, 1000, overlap=0.7)), generate(Recipe(10, 1000, overlap=0, seed=9)).b
    hidden = np.isin(np.arange(1000), made.truth[:120, 1])
    north_a = np.arange(1200) < 600
    north_b = np.random.default_rng(0).random(1000) < 0.5
    north_b[made.truth[:, 1]] = north_a[made.truth[:, 0]]
    names = [name for name in made.b.columns if name not in ("id", "household")]
    cells = {name: np.where(hidden, strangers[name].cells(), made.b[name].cells()) for name in names}
    a = with_columns(made.a, region=np.where(north_a, "North", "South"))
    return made, a, with_columns(made.b, **cells, region=np.where(north_b, "North", "South")), north_a, north_b


def estimate(linkage):
    return estimate_coverage(Results(linkage).under(Design("two_lists", post_strata=("region",))), Progress())


def test_a_finished_audit_puts_back_the_links_that_the_model_cannot_see(disguised):
    made, a, b, north_a, north_b = disguised
    linkage = run_on(a, b)
    before = estimate(linkage)
    audit_truthfully(linkage, made.truth, 100, 200)
    after, count, found = estimate(linkage), link_figures(Results(linkage)), Results(linkage).audit.strata
    by_hand = sum(
        each.size * (each.linked * each.right + each.other_partner) / each.answered for each in found if each.size
    )
    assert count.audited.value == pytest.approx(by_hand) and count.audited.low < len(made.truth) < count.audited.high
    assert count.total.value < len(made.truth) - 60
    north = (north_a.sum() + 1) * (north_b.sum() + 1) / (north_a[made.truth[:, 0]].sum() + 1) - 1
    then, now = (each.breakdowns[0].groups for each in (before, after))
    assert now["North"].population.low < north < now["North"].population.high < then["North"].population.value
    assert now["South"].population.value == pytest.approx(then["South"].population.value, rel=0.03)
    assert any("missed links in 200 unlinked records" in each for each in outstanding(Results(linkage)))
    assert "where the model expects" in after.cautions[-1]

    # Accepting what the audit found must not count it twice.
    for pair in made.truth[:30]:
        say(linkage, *pair, "accept")
    assert link_figures(Results(linkage)).audited.value == pytest.approx(by_hand, abs=1)


def test_a_small_audit_that_agrees_changes_nothing_and_a_full_one_leaves_no_doubt(linkage, example):
    audit_truthfully(linkage, example.truth, 20, 0)
    assert link_figures(Results(linkage)).audited is None and not link_figures(Results(linkage)).cautions
    audit_truthfully(linkage, example.truth, 400, 400)
    assert link_figures(Results(linkage)).audited == pytest.approx([len(example.truth)] * 3)


@pytest.mark.parametrize(("links", "unlinked"), [(2, 0), (1, 1), (12, 0)])
def test_a_tiny_audit_that_finds_errors_warns_but_leaves_the_total_alone(linkage, example, links, unlinked):
    before = link_figures(Results(linkage)).total
    audit_truthfully(linkage, example.truth[:0], links, unlinked)
    after = link_figures(Results(linkage))
    assert after.audited is None and after.total == before and "Draw a larger one" in after.cautions[-1]
