"""The Blocks and Probabilities pages in a real window: slider, pan and zoom, and stalls while sampling."""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.sampler import add_inputs, blocked_linkage

STEPS = 150


def report(what, milliseconds):
    print(f"{what:<44}{np.median(milliseconds):6.1f} ms at the median {max(milliseconds):7.1f} ms at worst")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_inputs(parser)
    parser.add_argument("--cpu", action="store_true", help="count the window's own processor time, on a busy machine")
    arguments = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LINKREVIEW_HOME"] = folder
        project = Path(folder) / "benchmark.linkreview"
        with blocked_linkage(arguments) as linkage:
            linkage.save_as(project)
        drive(project, time.thread_time if arguments.cpu else time.perf_counter)


def drive(project, clock):
    from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
    from PySide6.QtGui import QMouseEvent, QWheelEvent

    from linkreview.gui.application import Application

    application = Application()
    window = application.window
    window.resize(1366, 740)
    window.show()
    print(f"On the {application.platformName()} platform")
    left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier

    def settle():
        """Returns the gaps between turns of the event loop."""
        loop, timer, ticks = QEventLoop(), QTimer(interval=5), [clock()]

        def tick():
            ticks.append(clock())
            if len(ticks) > 40 and window.settled:
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        return 1000 * np.diff(ticks)

    def deliver(plot, event):
        """From the event until everything that it changed has been painted."""
        started = clock()
        application.sendEvent(plot.viewport(), event)
        application.processEvents()
        return 1000 * (clock() - started)

    def drag(plot, points):
        kinds = [
            QEvent.Type.MouseButtonPress,
            *[QEvent.Type.MouseMove] * (len(points) - 2),
            QEvent.Type.MouseButtonRelease,
        ]
        events = [QMouseEvent(kind, point, point, left, left, plain) for kind, point in zip(kinds, points, strict=True)]
        return [deliver(plot, event) for event in events][1:-1]

    def turn_wheel(plot, notch):
        centre, rest = (
            plot.frame.view.area.center(),
            (Qt.MouseButton.NoButton, plain, Qt.ScrollPhase.NoScrollPhase, False),
        )
        return deliver(plot, QWheelEvent(centre, centre, QPoint(), QPoint(0, notch), *rest))

    window.start(project, False)
    settle()
    page = window.show_page("blocks")
    report("Event loop, opening the Blocks page", settle())
    heatmap, slider, fit = page.map.heatmap, page.threshold.slider, page.linkage.fit
    print(f"{fit.n_a:,} × {fit.n_b:,} records, {len(fit.a):,} kept pairs")
    there_and_back = np.sin(np.linspace(0, np.pi, STEPS))
    for order in ("blocks", "files"):
        for view in ("close", "middle", "whole"):
            page.map.set_order(order)
            heatmap.look(heatmap.frame.view.scaled({"close": 12, "middle": 5000 / fit.n_a, "whole": 0}[view]))
            settle()
            w0s = fit.floor + 0.2 + there_and_back * (fit.theta + 8 - fit.floor)
            report(f"Slider, order of {order}, {view} view", drag(slider, [slider.pixel(w0, 0) for w0 in w0s]))
            settle()
            if view != "whole":
                points = [QPointF(400 - 350 * share, 400 - 350 * share) for share in there_and_back]
                report(f"Pan, order of {order}, {view} view", drag(heatmap, points))
        notches = int(np.log(fit.n_a / 6) / np.log(1.4))
        report(f"Zoom, order of {order}", [turn_wheel(heatmap, notch) for notch in [120] * notches + [-120] * notches])

    page.threshold.suggest.click()
    settle()
    page = window.show_page("probabilities")
    report("Event loop, opening the Probabilities page", settle())
    page.start.click()
    report("Event loop, sampling", settle())
    page.tabs.setCurrentWidget(page.sensitivity)
    page.sensitivity.sweep.click()
    report("Event loop, trying other priors", settle())
    window.close()
