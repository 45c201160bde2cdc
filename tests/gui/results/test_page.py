from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from linkreview.core.settings.design import Design, Scope
from linkreview.engine.records.table import Column, Table
from linkreview.example import AreaSample, Recipe, generate
from linkreview.gui.results.page import ResultsPage
from linkreview.gui.review.desk_preferences import remember_name
from linkreview.project.journal.decisions import Decision
from linkreview.project.linkage import Linkage
from linkreview.results.releases.release import releases
from tests.project.made import draw_audit, read_links, read_rows, sampled, say


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    made, folder = (
        generate(Recipe(size_a=1200, areas=AreaSample(fractions=(0.3, 0.4, 0.5)))),
        tmp_path_factory.mktemp("a"),
    )
    rooms = Column.of(map(str, np.arange(len(made.a)) % 7))
    replace(made, a=Table(made.a.name, {**made.a.columns, "rooms": rooms})).write(folder)
    with sampled(folder, project=folder / "job.linkreview") as linkage:
        linkage.set_truth(folder / "truth.csv")
    return folder / "job.linkreview"


class User:
    def __init__(self, page, qtbot, settle):
        self.page, self._qtbot, self._settle = page, qtbot, settle
        settle(page)

    def click(self, button):
        assert button.isVisible() and button.isEnabled()
        self._qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        self._settle(self.page)

    def open(self, tab):
        bar = self.page.tabs.tabBar()
        self._qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(self.page.tabs.indexOf(tab)).center())
        self._settle(self.page)
        return tab

    def tick(self, picker, *names):
        for name in names:
            picker.setCurrentItem(picker.findItems(name, Qt.MatchFlag.MatchExactly)[0])
            self._qtbot.keyClick(picker, Qt.Key.Key_Space)
        self._settle(self.page)

    def choose(self, choice, text):
        assert choice.isVisible()
        self._qtbot.keyClick(choice, Qt.Key.Key_Home)
        for _ in range(choice.findText(text)):
            self._qtbot.keyClick(choice, Qt.Key.Key_Down)
        assert choice.currentText() == text
        self._settle(self.page)

    def type(self, box, text):
        assert box.isVisible()
        self._qtbot.keyClicks(box, text)


@pytest.fixture
def linkage(project, tmp_path):
    with Linkage.open(project, read_only=True) as linkage:
        linkage.save_as(tmp_path / "job.linkreview")
        yield linkage


@pytest.fixture
def user(linkage, show_page, qtbot, settle):
    return User(show_page(ResultsPage, linkage), qtbot, settle)


def test_the_links_are_listed_least_certain_first_and_lead_to_review(user, linkage, qtbot):
    tab, links, wanted = user.page.listed, linkage.links().final(), []
    model, weakest = tab.table.model(), np.argmin(links.probability)
    assert (model.rowCount(), model.index(0, 2).data()) == (len(links), linkage.records("a").ids[links.a[weakest]])
    user.page.workspace.page_wanted.connect(lambda *where: wanted.append(where))
    qtbot.keyClick(tab.table, Qt.Key.Key_Home)
    user.click(tab.review)
    assert wanted == [("review", (links.a[weakest], links.b[weakest]))]
    user.choose(tab.unit, "Households")
    homes = linkage.records("a").table["household"].cells()
    listed = [[model.index(row, part).data() for part in (1, 5)] for row in range(model.rowCount())]
    assert {home for home, _ in listed} >= set(homes[links.a]) and sum(int(linked) for _, linked in listed) == len(
        links
    )


def test_the_export_leaves_out_what_awaits_review_and_says_so(user, linkage, answers, tmp_path, settle):
    page, links = user.page, linkage.links().final()
    say(linkage, links.a[0], links.b[0], "unsure")
    say(linkage, links.a[1], links.b[1], "accept")
    settle(page)
    assert (page.headline.accepted.value.text(), page.headline.awaiting.value.text()) == (
        str(len(links) - 1),
        str(len(links.awaiting) + 1),
    )
    answers.append(tmp_path / "links.csv")
    user.click(page.export)
    written, truth = read_links(tmp_path / "links.csv"), read_rows(linkage.file("a").parent / "truth.csv")
    assert len(written) == len(links) - 1 and set(written.values()) == {"auto", "accepted"}
    assert f"Left out: {len(links.awaiting) + 1} pair" in page.notice.text
    right = sum((row["id_a"], row["id_b"]) in written for row in truth)
    assert f"recall {right / len(truth):.2%}" in page.headline.checks.text()
    answers.append(linkage.file("a"))
    user.click(page.export)
    assert "never replaces" in page.notice.text


def test_audit_figures_say_when_they_are_of_earlier_links(user, linkage, settle):
    checks = user.page.headline.checks
    assert "audit" not in checks.text()
    audit, links = draw_audit(linkage, 30, 0), linkage.links().final()
    agreeing = [Decision(int(a), int(b), "accept") for a, b in zip(links.a, links.b, strict=True)]
    linkage.record([linkage.journal.draft(agreeing, "Zoe", audit=audit.sample.number)])
    settle(user.page)
    assert checks.isVisible() and "By the audit: precision 100.0%" in checks.text()
    say(linkage, links.a[0], links.b[0], "reject")
    settle(user.page)
    assert "of earlier links" in checks.text()


def test_the_other_tables(user, linkage, answers, tmp_path):
    tab = user.open(user.page.tables)
    user.tick(tab.pickers["b"], "weight")
    for button, column in (
        (tab.joined, "b_weight"),
        (tab.buttons["outcomes"], "outcome"),
        (tab.buttons["draws"], "draw"),
        (tab.buttons["households"], "household_b"),
    ):
        answers.append(tmp_path / "t.csv")
        user.click(button)
        assert all(row[column] for row in read_rows(tmp_path / "t.csv"))
    assert tab.view.sheets[0].rows[0] == ("Linked", *[str(len(linkage.links().final()))] * 2)


def test_no_population_is_shown_until_the_design_is_declared_nor_once_it_changes(user, linkage, answers, tmp_path):
    tab = user.open(user.page.population)
    form = tab.form
    user.choose(form.kind, "A is a census, B a survey")
    user.choose(form.survey_columns["weight"], "sex")
    user.click(tab.declare)
    assert "not a number" in user.page.notice.text and not tab.parts.isVisible() and not linkage.settings.design
    for name, choice in form.survey_columns.items():
        user.choose(choice, name)
    user.choose(form.movers["in_movers"], "In-mover")
    user.choose(form.group, "B: cluster")
    user.tick(form.post_strata, "birth_date", "sex")
    user.type(form.census_day, "2021-03-21")
    user.choose(form.scope, "A: rooms")
    user.tick(form.values, "0")
    user.click(tab.declare)
    design = Design(
        "survey", "b", "weight", "stratum", "cluster", (Scope("a", "rooms", tuple("123456")),), "b", ("cluster",)
    )
    ages = {"post_strata": ("birth_date", "sex"), "census_day": "2021-03-21"}
    assert linkage.settings.design == design.replace(**ages, residence="residence", in_movers=("In-mover",))
    figures = {row[0]: row[1] for row in tab.view.sheets[0].rows}
    assert tab.parts.isVisible() and int(figures["Population"].replace(",", "")) == pytest.approx(1200, rel=0.1)
    assert [plot.chart.title.split(":")[0] for plot in tab.plots] == [
        "Net undercount by age and sex",
        "Net undercount by cluster",
    ]

    user.choose(form.survey_columns["cluster"], "None")
    assert "out of date" in tab.message.text() and not tab.parts.isVisible() and not tab.export.isEnabled()
    user.choose(form.survey_columns["cluster"], "cluster")
    answers.append(tmp_path / "population.csv")
    user.click(tab.export)
    assert f"{float(read_rows(tmp_path / 'population.csv')[0]['population']):,.0f}" == figures["Population"]


def test_a_survey_larger_than_its_census_gets_a_question(user, linkage, answers):
    tab = user.open(user.page.population)
    user.choose(tab.form.kind, "B is a census, A a survey")
    answers.append(None)
    user.click(tab.declare)
    assert not linkage.settings.design
    answers.append("No, they are right")
    user.click(tab.declare)
    assert linkage.settings.design.survey == "a" and "other way round" in tab.cautions.text()


def test_bounds_reach_the_report_and_go_when_the_links_change(user, linkage, answers, tmp_path, settle):
    tab = user.open(user.page.bounds)
    user.tick(tab.key, "first_name", "last_name")
    user.choose(tab.statistic, "The mean of a product")
    user.choose(tab.first, "A: rooms")
    user.choose(tab.second, "weight")
    user.click(tab.find_button)
    low, high = tab.found.safe.links_interval
    assert low < len(linkage.truth) <= high and tab.view.sheets[0].rows[0][1] == f"{low} to {high}"
    assert tab.plot.isVisible() and tab.mean.sheets[0].title == "Mean of A's rooms × B's weight"

    report = user.open(user.page.report)
    user.tick(report.groups, "stratum")
    assert "Link rate by stratum of b.csv" in [sheet.title for sheet in report.view.sheets]
    answers.append(tmp_path / "report.html")
    user.click(report.save)
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"{low} to {high}" in html and "Link rate by stratum" in html
    say(linkage, *linkage.truth[0], "reject")
    settle(user.page)
    assert tab.found is None and not tab.view.sheets[0].rows


def test_regression(user, answers, tmp_path):
    tab = user.open(user.page.regression)
    user.choose(tab.response, "B: weight")
    user.click(tab.fit)
    assert "at least one column" in user.page.notice.text
    user.tick(tab.predictors, "rooms")
    user.tick(tab.categories, "sex")
    user.click(tab.fit)
    answers.append(tmp_path / "fit.csv")
    user.click(tab.export)
    terms = [row["term"] for row in read_rows(tmp_path / "fit.csv")]
    assert terms == [row[0] for row in tab.view.sheets[0].rows] and terms[:2] == ["(intercept)", "rooms"]


def test_a_release_is_signed_and_still_exports_when_the_links_are_stale(user, linkage, answers, tmp_path, settle):
    page = user.page
    say(linkage, *linkage.truth[0], "refer")
    tab = user.open(page.release)
    assert "Referrals awaiting adjudication: 1." in tab.unfinished.text()
    answers.append(None)
    user.click(tab.sign)
    assert not releases(linkage)
    answers.append("Sign off anyway")
    user.click(tab.sign)
    assert "those of release 1" in tab.standing.text() and not tab.sign.isEnabled()
    linkage.set_w0(25)
    settle(page)
    assert (
        not page.export.isEnabled() and "out of date" in page.headline.cautions.text() and not page.tables.isEnabled()
    )
    answers.append(tmp_path / "release.csv")
    user.click(tab.export)
    assert len(read_links(tmp_path / "release.csv")) == releases(linkage)[0].links


def test_stale_results_are_covered_until_the_sampler_runs_again(user, linkage, settle):
    linkage.set_w0(12)
    settle(user.page)
    assert "out of date" in user.page.covered and not user.page.export.isEnabled()
    linkage.run()
    settle(user.page)
    assert not user.page.covered and user.page.headline.accepted.value.text() == str(len(linkage.links().final()))


def test_an_empty_project_points_to_the_files(show_page):
    assert show_page(ResultsPage, Linkage()).covered == "Choose two files first."


def test_choosing_a_survey_fills_in_the_columns_of_its_design(user):
    form = user.open(user.page.population).form
    user.choose(form.kind, "A is a census, B a survey")
    assert (form.design().weight, form.design().stratum, form.design().cluster) == ("weight", "stratum", "cluster")


def test_the_signer_follows_the_reviewers_name_until_one_is_typed(user):
    remember_name("Lead")
    tab = user.open(user.page.release)
    assert tab.signer.text() == "Lead"
    user.type(tab.signer, "er")
    user.open(user.page.population)
    assert user.open(tab).signer.text() == "Leader"
