"""A simulated reviewer who answers from the truth: errors left against decisions made, for each order of the queue."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from linkreview.project.journal.decisions import Decision
from linkreview.project.linkage import Linkage
from linkreview.review.lists import View
from linkreview.review.project_review import open_desk
from tests.public_sets import public_set

BEST = "live, most useful first"


def linked(folder):
    linkage = Linkage()
    linkage.set_file("a", folder / "a.csv")
    linkage.set_file("b", folder / "b.csv")
    linkage.run()
    linkage.set_truth(folder / "truth.csv")
    return linkage


class Scorer:
    """Errors are false links plus missed links, where a link is a pair above one half."""

    def __init__(self, candidates, truth):
        self.truth, self.true_links = set(map(tuple, truth.tolist())), len(truth)
        self.is_true = np.zeros(len(candidates.rows[0]), bool)
        found = candidates.find(truth)
        self.is_true[found[found >= 0]] = True

    def errors(self, probability):
        links = probability > 0.5
        return np.count_nonzero(links) + self.true_links - 2 * np.count_nonzero(links & self.is_true)


def fixed_order(desk, scorer, key):
    """As in other tools: the queue is sorted once, and a decision changes only its own pair."""
    probability, queue = desk.review.probability.copy(), desk.items.subjects
    errors = [scorer.errors(probability)]
    for pair in desk.review.candidates.find(queue[np.argsort(key(desk.review.probability_of(queue)), kind="stable")]):
        probability[pair] = scorer.is_true[pair]
        errors.append(scorer.errors(probability))
    return errors


def live_order(desk, scorer):
    """One key a case, accept or reject; the one key that picks a rival would save more. It is all undone afterwards."""
    errors = [scorer.errors(desk.review.probability)]
    while desk.subject:
        desk.decide(desk.rule("accept" if desk.subject in scorer.truth else "reject"))
        errors.append(scorer.errors(desk.review.probability))
    journal, linkage = desk.journal, desk.review.linkage
    withdrawn = [Decision(*subject, "clear") for subject in journal.subjects("accept", "reject")]
    linkage.record([journal.draft(withdrawn, desk.reviewer)])
    return errors


def curves(linkage):
    desk = open_desk(linkage, "simulated")
    scorer = Scorer(desk.review.candidates, linkage.truth)
    found = {
        "fixed, descending": fixed_order(desk, scorer, lambda p: -p),
        "fixed, nearest to 0.5": fixed_order(desk, scorer, lambda p: abs(p - 0.5)),
        "live, descending": live_order(desk, scorer),
    }
    found[BEST] = live_order(open_desk(linkage, "simulated", View(most_useful_first=True)), scorer)
    return found


def decisions_to_halve(errors):
    return next((made for made, left in enumerate(errors) if left <= errors[0] / 2), None)


def plot(found, title, path):
    from PySide6.QtWidgets import QApplication

    from linkreview.gui.theme import colours, theme
    from linkreview.gui.widgets.plot import Plot, pen

    application = QApplication.instance() or QApplication(["benchmark", "-platform", "offscreen"])
    theme().use("light")
    figure = Plot(title, f"Decisions made on {title}", "Errors left")
    figure.legend().setOffset((-10, 10))
    for (name, errors), colour in zip(found.items(), colours().series[3::-1], strict=True):
        figure.plot(errors, name=name, pen=pen(colour, 2, dashed=name.startswith("fixed")))
    figure.addLine(y=found[BEST][0] / 2, pen=pen(colours().muted, dashed=True))
    figure.setYRange(0, found[BEST][0])
    figure.resize(640, 360)
    figure.show()
    application.processEvents()
    figure.save(path)


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="review_order", description=__doc__)
    parser.add_argument("set", nargs="?", default="sadinle_50k")
    parser.add_argument("--plot", type=Path, default=Path(tempfile.gettempdir(), "review-order.png"))
    options = parser.parse_args(argv)
    found = curves(linked(public_set(options.set)))
    best = decisions_to_halve(found[BEST])
    print(f"{options.set}: {found[BEST][0]:,} errors before review")
    print(f"{'order':<26}{'decisions to halve':>20}{'best / this':>13}{'whole queue':>13}{'errors left':>13}")
    for name, errors in found.items():
        needed = decisions_to_halve(errors)
        ratio = f"{best / needed:.2f}" if best and needed else "-"
        print(f"{name:<26}{needed or 'never':>20}{ratio:>13}{len(errors) - 1:>13,}{errors[-1]:>13,}")
    plot(found, options.set, options.plot)
    print(f"The plot is in {options.plot}")
