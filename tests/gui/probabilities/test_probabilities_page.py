from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from linkreview.example import Recipe, generate
from linkreview.gui.blocks.page import BlocksPage
from linkreview.gui.probabilities.best_linkage import Agreement
from linkreview.gui.probabilities.page import ProbabilitiesPage
from linkreview.gui.results.page import ResultsPage
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from tests.engine.posterior.problems import make_fit, run

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(finished, show_page, settle):
    page = show_page(ProbabilitiesPage, finished)
    settle(page)
    return page


def click_tab(qtbot, page, title):
    bar = page.tabs.tabBar()
    place = [bar.tabText(place) for place in range(bar.count())].index(title)
    qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(place).center())


def type_into(qtbot, box, text):
    click_tab(qtbot, box.window(), "Chains")
    box.setFocus()
    box.selectAll()
    qtbot.keyClicks(box, text)
    qtbot.keyClick(box, Qt.Key.Key_Return)


def test_with_no_files_the_page_says_where_to_go(show_page):
    assert "two files" in show_page(ProbabilitiesPage, Linkage()).covered


def test_a_finished_run_shows_its_verdict_and_numbers(page, qtbot):
    posterior = page.linkage.posterior
    assert (page.verdict.text(), page.detail.text()) == (
        "✓ The probabilities are ready.",
        posterior.diagnostics.verdict,
    )
    assert page.count.plot.isVisible() and not page.chains.isVisible()
    click_tab(qtbot, page, "Chains")
    assert page.chains.plots[0].isVisible()
    assert f"R-hat {posterior.diagnostics.rhat[1]:.3f}" in page.chains.numbers[1].text()
    assert page.figures.found.value.text() == f"{posterior.expected_links:,.0f}"
    for line, trace in zip(page.chains.plots[0].listDataItems(), posterior.traces.links, strict=True):
        assert line.yData.tolist() == trace[line.xData - 1].tolist() != []
    assert page.doubtful.value.text() == str(len(page.linkage.links().awaiting))
    assert page.next.isEnabled()


def test_the_count_is_given_as_links_found_links_hidden_and_a_range(page):
    counted = page.linkage.link_count()
    found, hidden, total = (
        int(figure.value.text()) for figure in (page.figures.found, page.figures.hidden, page.figures.total)
    )
    assert (found, found + hidden, total) == (round(counted.found), total, round(counted.expected))
    ends = "{} to {}".format(*counted.interval)
    assert ends in page.figures.total.note.text() and ends in page.count.summary.text()


def test_the_rounded_figures_add_up_to_the_total_of_the_report(page):
    page.figures.show_count(replace(page.linkage.link_count(), found=329.4, hidden=1.4))
    figures = page.figures.found, page.figures.hidden, page.figures.total
    assert [figure.value.text() for figure in figures] == ["329", "2", "331"]


def test_files_that_say_too_little_are_told_so_first(show_page, settle):
    linkage, blank = Linkage(), generate(Recipe(size_a=600, size_b=400, blanks=0.75))
    linkage.set_table("a", blank.a)
    linkage.set_table("b", blank.b)
    linkage.run(Stage.SAMPLE)
    page, blocks = show_page(ProbabilitiesPage, linkage), show_page(BlocksPage, linkage)
    settle(page)
    settle(blocks)
    assert page.verdict.text() == "! These files say too little to count their links."
    assert page.figures.total.value.text() == "{} to {}".format(*linkage.link_count().interval)
    results = show_page(ResultsPage, linkage)
    settle(results)
    assert results.headline.figures.total.value.text() == page.figures.total.value.text()
    assert blocks.advice.text.startswith("The files say too little to count links")


def test_a_stale_run_is_not_shown_and_running_replaces_it(page, qtbot, settle):
    type_into(qtbot, page.chains.chains_box, "3")
    type_into(qtbot, page.chains.sweeps_box, "60")
    settle(page)
    assert "out of date" in page.verdict.text()
    assert page.figures.found.value.text() == "–"
    assert not (page.best.isEnabled() or page.next.isEnabled() or page.chains.plots[0].listDataItems())

    qtbot.mouseClick(page.start, LEFT)
    settle(page)
    assert len(page.chains.plots[0].listDataItems()) == 3
    assert page.linkage.posterior.traces.sweeps == 60
    qtbot.mouseClick(page.more, LEFT)
    settle(page)
    assert page.linkage.posterior.traces.sweeps == 120
    assert "120 sweeps" in page.chains.about.text()


def test_traces_are_live_and_a_long_run_can_be_cancelled(page, qtbot, settle):
    type_into(qtbot, page.chains.sweeps_box, "1000000")
    page.receive("run")
    qtbot.waitUntil(lambda: bool(page.chains.plots[0].listDataItems()), timeout=20_000)
    assert "at sweep" in page.figures.found.note.text()
    qtbot.mouseClick(page.cancel, LEFT)
    settle(page)
    assert page.linkage.posterior is None
    assert page.start.isEnabled()
    assert not page.cancel.isVisible()


def test_a_run_that_is_stopped_is_kept_and_can_be_continued(page, qtbot, settle):
    type_into(qtbot, page.chains.sweeps_box, "1000000")
    page.receive("run")
    qtbot.mouseClick(page.stop, LEFT)
    settle(page)
    sweeps = page.linkage.posterior.traces.sweeps
    assert 0 < sweeps < 1_000_000
    qtbot.mouseClick(page.more, LEFT)
    settle(page)
    assert page.linkage.posterior.traces.sweeps == 2 * sweeps


def test_pairs_that_depend_on_the_prior_are_listed_and_sent_to_review(show_page, settle, qtbot, example):
    linkage = Linkage()
    for side, table in (("a", example.a), ("b", example.b)):
        linkage.set_table(
            side, type(table)(table.name, {name: table[name] for name in ("id", "first_name", "last_name", "sex")})
        )
    linkage.run(Stage.SAMPLE)
    page = show_page(ProbabilitiesPage, linkage)
    page.tabs.setCurrentWidget(page.sensitivity)
    qtbot.mouseClick(page.sensitivity.sweep, LEFT)
    settle(page)
    crossing, fit = page.sensitivity.found.crossing, linkage.fit
    assert page.sensitivity.table.model().rowCount() == len(crossing) > 0
    qtbot.mouseClick(page.sensitivity.send, LEFT)
    settle(page)
    assert set(map(tuple, linkage.live.pending.pairs.tolist())) == set(
        zip(fit.a[crossing], fit.b[crossing], strict=True)
    )
    assert f"Sent {len(crossing)} pair" in page.notice.text

    linkage.set_w0(linkage.blocks.w0 + 5)
    settle(page)
    assert page.sensitivity.found is None


def test_the_best_linkage_picks_between_equals_where_the_posterior_does_not():
    fit = make_fit([0, 0, 1], [0, 1, 2], np.log([100, 100, 1000]))
    found = Agreement.of(fit, run(fit).probability)
    assert (found.links, found.doubted, found.missed) == (2, 1, 0)
