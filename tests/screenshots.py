"""Remake the pictures in docs/images/ from the demo: uv run python -m tests.screenshots"""

import os
import tempfile

import numpy as np
from PySide6.QtTest import QTest

from linkreview.core.resources import resource
from linkreview.engine.compare.levels import Agreement
from linkreview.gui.application import Application
from linkreview.gui.review.desk_preferences import remember_name
from linkreview.gui.self_check import settle
from linkreview.gui.theme import theme

SIZE = (1366, 768)


def richest_case(desk, comparison):
    """A close call with a household, near misses and a rival, so that the picture shows all that the desk can."""

    def interest(pair):
        desk.go_to(pair)
        (levels,) = comparison.levels(*np.array([pair], np.int32).T)
        found = [field.agreement[level] for field, level in zip(comparison.fields, levels, strict=True)]
        near_misses = found.count(Agreement.CLOSE) - found.count(Agreement.MISSING) / 2
        is_plain = not desk.case().remarks and desk.review.probability_of(np.array([pair]))[0] > 0.5
        return is_plain, min(len(desk.household()), 3), min(len(desk.options), 3) + near_misses

    return max(list(desk.items), key=interest)


def photograph(window):
    def save(name):
        settle(window)
        window.status.clearMessage()
        QTest.qWait(50)  # a layout takes several turns to follow its labels
        window.grab().save(str(resource("docs", "images", f"{name}.png")))

    save("files")
    window.page.go.click()
    settle(window)
    QTest.qWait(300)  # the pairs in view are weighed once the heatmap has been still
    save("blocks")
    theme().use("dark")
    save("blocks-dark")
    theme().use("light")
    window.page.next.click()
    save("probabilities")
    window.page.next.click()
    settle(window)
    window.go_to("review", richest_case(window.page.desk, window.page.linkage.comparison))
    save("review")
    window.go_to("results")
    save("results")


def main():
    resource("docs", "images").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(LINKREVIEW_HOME=home, LINKREVIEW_THEME="light", QT_QPA_PLATFORM="offscreen")
        window = Application().window
        window.resize(*SIZE)
        window.show()
        remember_name("demo")
        window.start(demo=True)
        try:
            photograph(window)
        finally:
            window.close()


if __name__ == "__main__":
    main()
