"""The window's half of the features benchmark: PROJECT WORD... Each script yields a step's name as it takes it."""

import resource
import sys
from pathlib import Path

from PySide6.QtCore import Qt, qInstallMessageHandler

from linkreview.core.settings.design import Design
from linkreview.gui.application import Application
from linkreview.gui.duplicates.dialog import DuplicatesDialog
from linkreview.gui.widgets import dialogs
from linkreview.review.lists import ListName
from tests.benchmarks.features import KEY
from tests.benchmarks.window_probe import Probe

BATCH_CASES = 200


def tick(picker, names):
    for name in names.split(","):
        picker.findItems(name, Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Checked)


def choose(choice, text):
    choice.setCurrentIndex(choice.findText(text))


def results(window):
    window.go_to("results")
    yield "results: the page and its links"
    page = window.page
    page.export.click()
    yield "results: export"
    choose(page.listed.unit, "Households")
    yield "results: list the households"
    page.tabs.setCurrentWidget(tab := page.tables)
    yield "results: other tables"
    for side in "ab":
        tick(tab.pickers[side], KEY)
    for name, button in {"joined": tab.joined, **tab.buttons}.items():
        button.click()
        yield f"results: table {name}"
    page.tabs.setCurrentWidget(tab := page.bounds)
    tick(tab.key, KEY)
    tab.find_button.click()
    yield "results: bounds"
    page.tabs.setCurrentWidget(tab := page.regression)
    choose(tab.response, "B: income")
    tick(tab.predictors, "rooms")
    tab.fit.click()
    yield "results: regression"
    page.tabs.setCurrentWidget(tab := page.population)
    yield "results: the design form"
    estimate = {"post_strata": ("ethnicity", "birth_date", "sex"), "census_day": "2021-03-21"}
    is_survey = 2 * len(page.linkage.records("b")) < len(page.linkage.records("a"))
    design = Design("survey", "b", "weight", "stratum", "cluster") if is_survey else Design("two_lists")
    tab.form.show_design(design.replace(**estimate))
    tab.declare.click()
    yield "results: population"
    page.tabs.setCurrentWidget(tab := page.release)
    yield "results: check the draft"
    tab.sign.click()
    yield "results: sign off"
    page.tabs.setCurrentWidget(tab := page.report)
    yield "results: link rates"
    tab.save.click()
    yield "results: report"


def desk(window):
    if window.pages.name != "review":
        window.go_to("review")
        yield "opening the desk"


def batches(window):
    yield from desk(window)
    page = window.page
    page.show_tab("Team")
    yield "batches: the Team tab"
    panel = page.panels["Team"]
    for work in ("Pairs", "Unlinked in B"):
        panel.hand_out_button.click()
        choose(panel.dialog.work, work)
        panel.dialog.reviewers.setText("Ann, Bob")
        panel.dialog.most.setValue(BATCH_CASES)
        panel.dialog.go.click()
        yield f"batches: {BATCH_CASES} {work.lower()}"
    panel.batches.selectRow(0)
    panel.take_back_button.click()
    yield "batches: take back"
    panel.merge_button.click()
    yield "batches: open and merge four"


def audit(window):
    yield from desk(window)
    page = window.page
    page.show_tab("Audit")
    yield "audit: size the sample"
    page.panels["Audit"].draw_button.click()
    yield "audit: draw, and the first case"
    assert page.desk.view.name == ListName.AUDIT
    for _ in range(2):
        page.view.commands["next"].trigger()
    yield "audit: another case"
    page.show_tab("Audit")
    yield "audit: its result"


def follow_up(window):
    yield from desk(window)
    window.page.show_tab("Follow-up")
    yield "follow-up: the cases"
    for name in ("sheets", "table"):
        getattr(window.page.panels["Follow-up"], f"{name}_button").click()
        yield f"follow-up: write the {name}"


def duplicates(window):
    dialog = DuplicatesDialog(window.workspace, "a", window.show_page("files"))
    dialog.open()
    yield "duplicates: find"
    dialog.merge_button.click()
    yield "duplicates: merge"


SCRIPTS = {"results": results, "batches": batches, "audit": audit, "follow-up": follow_up, "duplicates": duplicates}


def reported(application, words):
    """A stall is the longest time for which the window did not answer, and `own` the part that it spent working."""
    window = application.window
    print(f"{'in the window':<36}{'seconds':>9}{'CPU':>8}{'peak MB':>8}{'stall ms':>10}{'own':>6}")
    for script in (script for name, script in SCRIPTS.items() if any(word in name for word in words)):
        for name in script(window):
            yield name
            assert not window.page.notice.failed, window.page.notice.text
            step, peak = application.probe.step, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            stall, own = (1000 * max(each) for each in zip(*step["stalls"], strict=True))
            seconds, cpu = step["times"][-1]
            print(f"{name:<36}{seconds:>9.1f}{cpu:>8.1f}{peak:>8,.0f}{stall:>10.0f}{own:>6.0f}", flush=True)
    window.close()
    application.exit(0)
    yield "closing"


def watch(project, *words):
    folder = Path(project).parent
    dialogs.ask = lambda parent, title, text, answer: answer
    dialogs.ask_save = lambda parent, title, name, kinds: folder / f"out{Path(name).suffix}"
    dialogs.ask_folder = lambda *_: folder
    dialogs.ask_open_many = lambda *_: sorted(folder.glob("*.linkbatch"))
    application = Application()
    qInstallMessageHandler(lambda *_: None)  # without a screen, Qt remarks on every dialog
    sys.excepthook = lambda *fault: (sys.__excepthook__(*fault), application.exit(1))
    application.show_window(Path(project), demo=False)
    application.probe = Probe(application.window, reported(application, words))
    sys.exit(application.exec())


if __name__ == "__main__":
    watch(*sys.argv[1:])
