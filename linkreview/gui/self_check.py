"""Proving that an installed copy is whole: the demo is linked in the real window, and every page is shown."""

import os
import tempfile
import time

from PySide6.QtGui import QImage

from linkreview.core.errors import InputError
from linkreview.core.resources import resource
from linkreview.gui.application import Application
from linkreview.gui.pages import PAGES
from linkreview.gui.window import MainWindow
from linkreview.project.state import Stage


def check() -> None:
    """Raises InputError at the first thing that is wrong. The user's own projects and preferences are not touched."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["LINKREVIEW_HOME"] = home
        application = Application()
        application.show_window(None, demo=True)
        try:
            _visit_everything(application.window)
        finally:
            application.window.close()


def _visit_everything(window: MainWindow) -> None:
    settle(window)
    assert window.workspace
    linkage = window.workspace.linkage
    window.jobs.run("Linking the demo", linkage.job(Stage.SAMPLE).run, linkage.adopt)
    settle(window)
    for name in PAGES:
        page = window.show_page(name)
        settle(window)
        if page.covered:
            raise InputError(f"The {name.title()} page shows nothing: {page.covered}")
    window.menus.open_manual("walkthrough.md")
    if QImage(str(resource("icons", "linkreview.svg"))).isNull():
        raise InputError("The icons cannot be drawn. Install linkreview again.")


def settle(window: MainWindow) -> None:
    while True:
        Application.processEvents()
        for notice in (window.notice, window.page.notice if window.page else None):
            if notice and notice.failed:
                raise InputError(notice.text)
        if window.settled:
            return
        time.sleep(0.01)
