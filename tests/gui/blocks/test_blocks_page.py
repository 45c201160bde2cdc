import dataclasses
import re
from itertools import product

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip

from linkreview.core.progress import Progress
from linkreview.engine.blocks import make_blocks
from linkreview.engine.records.table import Column
from linkreview.gui.blocks.advice import advice
from linkreview.gui.blocks.descriptions import pair_tooltip
from linkreview.gui.blocks.landscape import Landscape
from linkreview.gui.blocks.page import BlocksPage
from linkreview.gui.theme import colours, theme
from linkreview.gui.widgets.ticks import percent
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(finished, show_page, settle):
    page = show_page(BlocksPage, finished)
    settle(page)
    return page


def on_slider(page, w0):
    slider = page.threshold.slider
    return QPoint(round(slider.pixel(w0, 0).x()), round(slider.plotting_area.center().y()))


def centre_on(page, pair):
    """Zoom in on a kept pair, and return where it is."""
    heatmap, fit = page.map.heatmap, page.landscape.fit
    arrangement = heatmap.frame.picture.arrangement
    row, column = arrangement.cell_of(fit.a[pair], fit.b[pair])
    heatmap.look(heatmap.frame.view.scaled(20).centred(row, column))
    return heatmap.frame.view.rectangle(row, column, row + 1, column + 1).center().toPoint()


def colour_at(page, point):
    return page.map.heatmap.grab().toImage().pixelColor(point)


def test_the_page_offers_what_is_missing_and_then_fills_in(show_page, settle, qtbot, example):
    linkage = Linkage()
    page = show_page(BlocksPage, linkage)
    assert "two files" in page.covered
    linkage.set_table("a", example.a)
    linkage.set_table("b", example.b)
    linkage.run(Stage.READ)
    settle(page)
    qtbot.mouseClick(page.cover_button, LEFT)
    settle(page)
    assert not page.covered
    assert page.threshold.counts.figures["Candidate pairs"][0] == f"{linkage.blocks.candidates:,}"
    curves, step = page.landscape.curves, page.landscape.curves.step(page.w0)
    low, high = map(float, re.findall(r"[\d.]+", page.threshold.counts.figures["Completeness"][1]))
    assert low <= 100 * curves.completeness_low[step] < 100 * curves.completeness_high[step] <= high < low + 10

    linkage.choose(linkage.chosen.replace(seed=5))
    settle(page)
    assert "out of date" in page.covered
    assert not page.next.isEnabled()


def test_dragging_shows_at_once_and_releasing_keeps_the_threshold(page, qtbot, settle):
    linkage, slider = page.linkage, page.threshold.slider.viewport()
    qtbot.mousePress(slider, LEFT, pos=on_slider(page, 5))
    qtbot.mouseMove(slider, on_slider(page, 12))
    assert page.w0 == page.threshold.box.value() == pytest.approx(12, abs=0.2)
    blocks, figures = make_blocks(linkage.fit, page.w0), page.threshold.counts.figures
    assert figures["Blocks"] == (f"{blocks.count:,}", f"{blocks.single_pair:,} single")
    assert page.map.heatmap.candidates == blocks.candidates
    assert {plot.w0 for plot in page.curves.plots} == {page.w0}
    assert linkage.posterior is not None

    qtbot.mouseRelease(slider, LEFT, pos=on_slider(page, 12))
    settle(page)
    assert linkage.blocks.w0 == blocks.w0
    assert linkage.posterior is None
    assert "Probabilities" not in map(page.map.mode.itemText, range(page.map.mode.count()))

    qtbot.mouseClick(page.threshold.suggest, LEFT)
    settle(page)
    assert linkage.chosen.blocks.w0 is None
    assert page.w0 == linkage.blocks.w0 < 12
    assert linkage.posterior is not None


def test_a_sentence_says_whether_moving_w0_would_help(page, qtbot, example):
    assert "would not help" in page.advice.text
    qtbot.mousePress(page.threshold.slider.viewport(), LEFT, pos=on_slider(page, 18))
    fit, true = page.linkage.fit, set(map(tuple, example.truth.tolist()))
    between = (fit.weights <= page.w0) & (fit.weights > page.landscape.suggested_w0)
    lost = sum(pair in true for pair in zip(fit.a[between].tolist(), fit.b[between].tolist(), strict=True))
    said = re.fullmatch(r"Lowering w₀ to .* would keep about (\d+) more links.", page.advice.text)
    assert int(said[1]) == pytest.approx(lost, rel=0.1)

    slow = page.landscape.curves.candidates.astype(float)
    page.landscape.suggested_w0 = 18
    assert advice(page.landscape, slow, fit.floor)[0].startswith("Raising w₀ to 18.00 would save")
    assert "scanned again" in advice(page.landscape, slow, fit.floor - 1)[0]


def test_keys_and_the_largest_block_set_the_threshold(page, qtbot, settle, answers):
    start = page.w0
    qtbot.keyClick(page.threshold.slider, Qt.Key.Key_PageUp)
    qtbot.keyClick(page.threshold.slider, Qt.Key.Key_Left)
    qtbot.waitUntil(lambda: page.linkage.chosen.blocks.w0 == pytest.approx(start + 0.9))

    answers.append(1)
    qtbot.mouseClick(page.threshold.limit, LEFT)
    asked = []
    page.workspace.page_wanted.connect(lambda *request: asked.append(request))
    qtbot.mouseClick(page.next, LEFT)
    settle(page)
    assert page.linkage.blocks.largest == (1, 1)
    assert asked == [("probabilities", "run")]


def test_going_below_the_kept_pairs_scans_again_and_cancelling_goes_back(page, qtbot, settle):
    linkage, slider = page.linkage, page.threshold.slider.viewport()
    fit, lower = linkage.fit, on_slider(page, linkage.fit.floor - 2)
    qtbot.mousePress(slider, LEFT, pos=lower)
    assert page.threshold.counts.figures["Candidate pairs"][1] == "needs a new scan"
    qtbot.mouseRelease(slider, LEFT, pos=lower)
    page.workspace.jobs.find("fit").cancel()
    settle(page)
    assert linkage.fit is fit
    assert page.w0 == linkage.blocks.w0 >= fit.floor

    qtbot.mouseClick(slider, LEFT, pos=lower)
    settle(page)
    assert linkage.fit.floor <= page.w0 < fit.floor
    assert page.map.heatmap.candidates == linkage.blocks.candidates > len(fit.a)


def test_completeness_comes_from_truth_once_it_is_loaded(page, settle, example, example_files):
    page.linkage.set_truth(example_files / "truth.csv")
    settle(page)
    page.show_w0(20.0)
    fit = page.linkage.fit
    kept = {(a, b) for a, b, weight in zip(fit.a, fit.b, fit.weights, strict=True) if weight > 20}
    share = np.mean([tuple(pair) in kept for pair in example.truth])
    assert 0 < share < 1
    assert page.threshold.counts.figures["Completeness"] == (percent(share), "from truth")


@pytest.mark.parametrize("order", ["blocks", "files"])
def test_a_cell_is_filled_exactly_when_its_pair_is_above_the_threshold(page, order):
    page.map.mode.set_value("candidates")
    page.map.set_order(order)
    point, weight = centre_on(page, 200), page.landscape.weights[200]
    for w0, colour in ((weight - 1e-6, colours().accent), (weight, colours().surface)):
        page.show_w0(w0)
        assert colour_at(page, point).lightness() == pytest.approx(QColor(colour).lightness(), abs=10)


def test_no_candidate_vanishes_from_the_whole_view(page, qtbot):
    page.map.set_order("files")
    qtbot.mouseClick(page.map.whole, LEFT)
    frame, fit = page.map.heatmap.frame, page.landscape.fit
    assert frame.window.row_shift > 0
    assert all(frame.at(fit.a[pair], fit.b[pair])[2] <= pair for pair in range(page.linkage.blocks.candidates))


@pytest.mark.parametrize("rise", [0, 6])
def test_outlines_are_the_blocks(page, rise):
    landscape, fit = page.landscape, page.landscape.fit
    blocks, arrangement = make_blocks(fit, page.w0 + rise), landscape.arrangements["blocks"]
    expected = set()
    for pairs in (np.flatnonzero(blocks.block == block) for block in range(blocks.count)):
        rows, columns = arrangement.row_of_pair[pairs], arrangement.column_of_pair[pairs]
        box, found = landscape.block_of(pairs[-1], blocks.candidates)
        assert dataclasses.astuple(box) == (rows.min(), columns.min(), rows.max() + 1, columns.max() + 1)
        assert found.tolist() == pairs.tolist()
        expected.add(dataclasses.astuple(box))
    page.map.heatmap.show_whole()
    seams = landscape.seams(page.map.heatmap.frame.view.box, most=10_000)
    assert set(map(tuple, landscape.outlines(seams, blocks.candidates).tolist())) == expected


def test_a_click_opens_the_block_and_leads_to_review(page, qtbot):
    blocks, fit = page.linkage.blocks, page.linkage.fit
    pairs = np.flatnonzero(blocks.block == np.argmax(blocks.size_pairs))
    qtbot.mouseClick(page.map.heatmap.viewport(), LEFT, pos=centre_on(page, pairs[1]))
    assert page.tabs.currentWidget() is page.block
    assert (page.block.pairs.model().rowCount(), page.block.pairs.current_row) == (len(pairs), 1)
    for place, (records, rows) in enumerate(zip(page.landscape.records, (fit.a, fit.b), strict=True)):
        name = " ".join(records.table[column][rows[pairs[1]]] for column in ("first_name", "last_name"))
        assert page.block.pairs.model().index(1, place).data() == name.strip()
    assert page.block.pairs.model().index(1, 3).data() == f"{page.linkage.probability[pairs[1]]:.3f}"
    with qtbot.waitSignal(page.workspace.page_wanted) as asked:
        qtbot.mouseClick(page.block.review, LEFT)
    assert asked.args[0] == "review"
    assert tuple(asked.args[1]) == (fit.a[pairs[1]], fit.b[pairs[1]])


def test_n_goes_round_every_contested_block(page, qtbot):
    blocks, seen = page.linkage.blocks, []
    page.map.heatmap.setFocus()
    contested = np.flatnonzero(blocks.size_pairs > 1).tolist()
    for _ in contested:
        qtbot.keyClick(page.map.heatmap, Qt.Key.Key_N)
        seen.append(blocks.block[page.block.pair])
    assert sorted(seen) == contested != []
    qtbot.keyClick(page.map.heatmap, Qt.Key.Key_P)
    assert blocks.block[page.block.pair] == seen[-2]


def test_the_wheel_zooms_about_the_pointer_and_dragging_pans(page, qtbot):
    heatmap = page.map.heatmap
    point = QPointF(centre_on(page, 200))
    before = heatmap.frame.view
    no_keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(heatmap.viewport(), QWheelEvent(point, point, QPoint(), QPoint(0, 120), *no_keys, False))
    zoomed = heatmap.frame.view
    assert zoomed.cell > before.cell
    assert zoomed.at(point) == pytest.approx(before.at(point))

    start, end = QPoint(200, 200), QPoint(170, 160)
    qtbot.mousePress(heatmap.viewport(), LEFT, pos=start)
    qtbot.mouseMove(heatmap.viewport(), end)
    qtbot.mouseRelease(heatmap.viewport(), LEFT, pos=end)
    assert heatmap.frame.view.at(QPointF(end)) == pytest.approx(zoomed.at(QPointF(start)))
    assert page.block.pair is None

    qtbot.mouseClick(page.map.overview.viewport(), LEFT, pos=QPoint(60, 30))
    assert heatmap.frame.view.row != zoomed.row
    assert (heatmap.frame.pairs < heatmap.candidates).any()


def test_pairs_that_were_not_kept_are_weighed_when_they_come_into_view(page, qtbot):
    heatmap, linkage = page.map.heatmap, page.linkage
    qtbot.waitUntil(lambda: heatmap.frame.picture.patch is not None)
    box = heatmap.frame.view.box
    cells = [
        heatmap.frame.at(row, column) for row in range(box.top, box.bottom) for column in range(box.left, box.right)
    ]
    a, b, pairs, weights = map(np.array, zip(*cells, strict=True))
    assert None in pairs
    assert weights == pytest.approx(linkage.weigher.weights(a, b), abs=1e-3)


def test_hovering_shows_both_records_as_plain_text(page, qtbot):
    fit, (records_a, records_b) = page.linkage.fit, page.landscape.records
    qtbot.mouseMove(page.map.heatmap.viewport(), centre_on(page, 0))
    qtbot.waitUntil(lambda: records_a.ids[fit.a[0]] in QToolTip.text())
    assert records_b.table["last_name"][fit.b[0]] in QToolTip.text()
    QToolTip.hideText()

    marked_up = {**records_a.table.columns, "last_name": Column.of(["<b>Ann</b>"] * len(records_a))}
    page.landscape.records = (
        dataclasses.replace(records_a, table=dataclasses.replace(records_a.table, columns=marked_up)),
        records_b,
    )
    assert "&lt;b&gt;Ann&lt;/b&gt;" in pair_tooltip(page.map.picture, 0, 0, None, None, 0)


def test_probabilities_are_drawn_once_there_are_some(page, settle):
    page.map.mode.setCurrentText("Probabilities")
    settle(page)
    probability = page.linkage.probability
    likely, unlikely = (colour_at(page, centre_on(page, pair)) for pair in (probability.argmax(), probability.argmin()))
    assert likely.lightness() < 100 < 180 < unlikely.lightness()


def test_each_field_lists_its_levels_with_their_weights(page):
    table, rows = page.linkage.fit.model.tables[1], page.fields.table.model()
    page.fields.field.setCurrentIndex(2)
    listed = {rows.index(row, 1).data(): float(rows.index(row, 4).data()) for row in range(rows.rowCount())}
    assert listed == pytest.approx(dict(zip(table.level_names, table.weights, strict=True)), abs=0.051)


def test_plots_follow_the_theme_and_are_saved_with_what_moves_on_them(page, settle, tmp_path):
    theme().use("dark")
    settle(page)
    for plot in (page.map.heatmap, page.threshold.slider, page.curves.plots[0]):
        assert plot.grab().toImage().pixelColor(0, 0) == QColor(colours().surface)
        plot.save(tmp_path / "plot.svg")
        assert colours().series[1] in (tmp_path / "plot.svg").read_text(encoding="utf-8")
        plot.save(tmp_path / "plot.png")
        assert QImage(str(tmp_path / "plot.png")).width() == 2 * plot.viewport().width()


def test_one_record_in_each_file_can_be_shown(show_page, settle, example):
    linkage = Linkage()
    linkage.set_table("a", example.a.take(np.array([0])))
    linkage.set_table("b", example.b.take(np.array([0])))
    linkage.run()
    page = show_page(BlocksPage, linkage)
    settle(page)
    page.grab()
    assert not page.covered
    assert page.map.heatmap.frame.at(0, 0)[:2] == (0, 0)


def test_a_census_has_lines_only_for_its_records_that_are_in_a_pair(finished, monkeypatch):
    monkeypatch.setattr("linkreview.gui.blocks.landscape.MOST_EMPTY_LINES", 0)
    fit, records, w0 = finished.fit, (finished.records("a"), finished.records("b")), finished.blocks.w0
    census = dataclasses.replace(fit, a=fit.a * 1000, n_a=fit.n_a * 1000)
    small, large = (Landscape(each, records, (), None, w0, Progress()) for each in (fit, census))
    assert large.shape == (len(set(fit.a.tolist())), fit.n_b)
    np.testing.assert_array_equal(large.curves.largest_size, small.curves.largest_size)
    for arrangement, pair in product(large.arrangements.values(), range(0, len(fit.a), 37)):
        row, column = arrangement.cell_of(census.a[pair], census.b[pair])
        assert (arrangement.rows_a[row], arrangement.rows_b[column]) == (census.a[pair], census.b[pair])
        assert pair in arrangement.pairs.scores_in_rows(row, row + 1)
    np.testing.assert_array_equal(large.block_of(5, len(fit.a))[1], small.block_of(5, len(fit.a))[1])
