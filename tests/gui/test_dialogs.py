from PySide6.QtWidgets import QFileDialog, QWidget

from linkreview.gui.widgets.dialogs import TABLE_KINDS, ask_save


def test_saving_starts_on_the_kind_of_file_that_is_suggested(qtbot, monkeypatch):
    kinds = []
    monkeypatch.setattr(QFileDialog, "exec", lambda dialog: kinds.append(dialog.selectedNameFilter()))
    qtbot.addWidget(parent := QWidget())
    for name in ("cases.xlsx", "links.csv"):
        ask_save(parent, "Save", name, TABLE_KINDS)
    assert kinds == ["Excel (*.xlsx)", "CSV (*.csv)"]
