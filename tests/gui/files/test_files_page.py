from msgspec.structs import asdict
from PySide6.QtCore import QPoint, Qt

from linkreview.core.settings import read_settings
from linkreview.engine.compare.comparators import KIND_NAMES
from linkreview.gui.duplicates.dialog import DuplicatesDialog
from linkreview.project.state import Stage


def field(linkage, name):
    return next(field for field in linkage.settings.fields if field.name == name)


def choose_field(analyst, name):
    table = analyst.page.fields.table
    analyst.click_cell(table, analyst.column(table, 0).index(name))


def test_two_dropped_files_and_one_button(loaded):
    page, wanted = loaded.page, []
    assert page.cards["a"].summary.text().startswith("600 records  ·  identified by id  ·  households by household")
    assert "Comma-separated" in page.cards["a"].summary.text()
    assert page.cards["b"].preview.model().rowCount() == 400
    row = loaded.column(page.fields.table, 0).index("first_name")
    cells = [loaded.column(page.fields.table, place)[row] for place in range(8)]
    assert cells[3] == "Given name"
    assert cells[4].endswith("%")
    assert all(cells)
    assert "240,000 pairs" in page.workload.text()
    page.workspace.page_wanted.connect(lambda *where: wanted.append(where))
    loaded.click(page.go)
    assert wanted == [("blocks", "run")]


def test_one_file_at_a_time(analyst, example_files, answers):
    analyst.drop(example_files / "b.csv", on=analyst.page.cards["b"])
    assert analyst.page.cards["b"].preview.isVisible()
    assert not analyst.page.go.isEnabled()
    answers.append(example_files / "a.csv")
    analyst.click(analyst.page.cards["a"].choose)
    assert analyst.linkage.is_current(Stage.COMPARE)


def test_a_faulty_file_is_explained_and_can_be_dropped_again(analyst, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("id,name\n1,<b>Ann</b>\n2,Bob,Jr\n3,Cy\n")
    analyst.drop(path)
    assert "a.csv, line 3 has 3 cells" in analyst.page.notice.text
    path.write_text("id,name\n1,<b>Ann</b>\n")
    analyst.drop(path, on=analyst.page.cards["a"])
    assert not analyst.page.notice.text
    assert analyst.column(analyst.page.cards["a"].preview, 1) == ["<b>Ann</b>"]


def test_a_faulty_file_does_not_hide_the_one_that_was_dropped_with_it(analyst, example_files, tmp_path):
    (tmp_path / "a.csv").write_text("id,name\n1,Ann\n2,Bob,Jr\n3,Cy\n")
    analyst.drop(tmp_path / "a.csv", example_files / "b.csv")
    assert "a.csv, line 3 has 3 cells" in analyst.page.notice.text
    assert analyst.page.cards["b"].preview.model().rowCount() == 400


def test_a_cancelled_stage_waits_to_be_carried_on(analyst, example_files):
    analyst.page.take_files([example_files / "a.csv", example_files / "b.csv"])
    analyst.page.workspace.jobs.shown[0].cancel()
    analyst.wait()
    assert (analyst.page.notice.text, analyst.linkage.is_current(Stage.READ)) == ("Stopped.", False)
    analyst.click(analyst.page.notice.button)
    assert analyst.linkage.is_current(Stage.COMPARE)


def test_editing_levels_missing_codes_and_priors(loaded):
    choose_field(loaded, "last_name")
    loaded.click(loaded.page.fields.edit)
    dialog = loaded.dialog
    loaded.pick(dialog.kind, KIND_NAMES["edit_distance"])
    loaded.pick(dialog.swaps, "No other field")
    loaded.type(dialog.cuts, "0.3")
    loaded.type(dialog.missing, "UNKNOWN; X")
    loaded.type(dialog.name, "surname")
    loaded.type_in_cell(dialog.levels, 0, 1, "10")
    loaded.click(dialog.ok)
    assert "at every level" in dialog.notice.text
    loaded.type_in_cell(dialog.levels, 1, 1, "2")
    loaded.type_in_cell(dialog.levels, 2, 1, "1")
    loaded.click(dialog.ok)
    edited = field(loaded.linkage, "surname")
    assert (edited.kind, edited.cuts, edited.m_prior) == ("edit_distance", (0.3,), (1, 2, 10))
    assert edited.missing == ("UNKNOWN", "X")
    assert field(loaded.linkage, "first_name").swaps_with == "surname"
    assert loaded.linkage.is_current(Stage.COMPARE)


def test_a_pass_is_counted_live_and_goes_with_its_field(loaded, example):
    page = loaded.page
    loaded.turn_to(page.tabs, page.blocking)
    loaded.click(page.blocking.add)
    loaded.pick(loaded.dialog.keys.boxes[0], "sex")
    pairs = sum(
        int((example.a["sex"].cells() == sex).sum() * (example.b["sex"].cells() == sex).sum())
        for sex in set(example.a["sex"].values) - {""}
    )
    assert loaded.dialog.result_label.text().startswith(f"{pairs:,} pairs")
    loaded.click(loaded.dialog.ok)
    assert page.blocking.pairs.value.text() == f"{pairs:,}"
    loaded.turn_to(page.tabs, page.fields)
    choose_field(loaded, "sex")
    loaded.click(page.fields.toggle)
    assert (field(loaded.linkage, "sex").use, loaded.linkage.settings.passes) == ("off", ())
    assert not page.notice.text


def test_each_card_leads_to_its_duplicates(loaded):
    loaded.click(loaded.page.cards["b"].duplicates)
    dialog = loaded.page.findChild(DuplicatesDialog)
    assert dialog.isVisible()
    dialog.reject()


def test_known_links(loaded, example, example_files, answers, tmp_path):
    tab = loaded.page.known_links
    loaded.turn_to(loaded.page.tabs, tab)
    answers.append(example_files / "truth.csv")
    loaded.click(tab.load_truth)
    assert tab.truth.text() == f"truth.csv: {len(example.truth)} links"
    lines = (example_files / "truth.csv").read_text().splitlines()
    (tmp_path / "prior.csv").write_text("\n".join([*lines[:6], "nobody,nobody"]))
    answers.append(tmp_path / "prior.csv")
    loaded.click(tab.add_file)
    assert "not found" in loaded.page.notice.text
    loaded.click(tab.add_rule)
    for picker in (loaded.dialog.a, loaded.dialog.b):
        loaded.pick(picker.boxes[0], "first_name")
        loaded.pick(picker.boxes[1], "birth_date")
    loaded.click(loaded.dialog.ok)
    assert loaded.column(tab.table, 0) == ["first_name + birth_date", "prior.csv"]
    assert loaded.column(tab.table, 2) == [str(len(loaded.linkage.prelinks.pairs) - 5), "5"]
    loaded.click_cell(tab.table, 1)
    loaded.click(tab.remove)
    assert not loaded.linkage.prior_links_name


def test_model_switches_the_scheduler_and_saved_settings(loaded, answers, tmp_path, example_files):
    page = loaded.page
    loaded.turn_to(page.tabs, page.model)
    assert set(page.model.switches) == {name for name, on in asdict(loaded.linkage.chosen.model).items() if on is True}
    loaded.click(page.model.switches["dependence"], QPoint(8, page.model.switches["dependence"].height() // 2))
    for box, text in ((page.model.theta, "7.5"), (page.model.scheduler, "tcp://127.0.0.1:8786")):
        loaded.type(box, text)
        loaded.press(box, Qt.Key.Key_Return)
    assert loaded.linkage.job(Stage.FIT).scheduler == "tcp://127.0.0.1:8786"
    answers += [example_files / "a.csv", tmp_path / "s.toml"]
    page.save.trigger()
    assert "never replaces" in page.notice.text
    page.save.trigger()
    saved = read_settings(tmp_path / "s.toml")
    assert (saved.model.dependence, saved.model.theta, saved.a.id) == (False, 7.5, ("id",))
    assert "8786" not in (tmp_path / "s.toml").read_text()
    loaded.drop(tmp_path / "s.toml")
    assert loaded.linkage.chosen == saved
    answers.append("Replace them")
    page.afresh.trigger()
    assert (loaded.linkage.chosen.fields, loaded.linkage.chosen.model.theta) == (None, 7.5)


def test_replacing_a_file_is_previewed_first_and_can_be_read_otherwise(
    finished, show_analyst, example_files, answers, tmp_path
):
    loaded = show_analyst(finished)
    header, *records = (example_files / "b.csv").read_text(encoding="utf-8").splitlines()
    (tmp_path / "b2.csv").write_text("\n".join([header, *records[:2:-1]]), encoding="utf-8")
    answers.append(tmp_path / "b2.csv")
    loaded.click(loaded.page.cards["b"].replace)
    assert "0 records added, 3 removed, 0 changed" in loaded.dialog.summary.text()
    loaded.click(loaded.dialog.reading["b"])
    loaded.dialog.reading.footer.setValue(2)
    loaded.click(loaded.dialog.ok)
    assert "0 records added, 5 removed, 0 changed" in loaded.dialog.summary.text()
    assert (len(finished.records("b")), finished.chosen.b.reading.footer_rows) == (400, None)
    answers.append(tmp_path / "changes.csv")
    loaded.click(loaded.dialog.save)
    assert (tmp_path / "changes.csv").read_text().count("record removed") == 5
    loaded.click(loaded.dialog.ok)
    assert loaded.page.cards["b"].summary.text().startswith("395 records")
    assert loaded.linkage.is_current(Stage.SAMPLE)
