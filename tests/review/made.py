"""What the tests of reviewing share."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

from linkreview.core.settings.review import ReviewSettings
from linkreview.engine.records.table import Table
from linkreview.example import Recipe, generate
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from tests.project.made import QUICK

# A wide band on messy files, so that the queue has rivals and households in it however good the model is.
SETTINGS = QUICK.replace(review=ReviewSettings(low=0.002, high=0.9999))


@cache
def messy():
    return generate(Recipe(size_a=700, size_b=500, overlap=0.7, noise=3.0, seed=3))


def linked(a, b, settings=SETTINGS):
    linkage = Linkage()
    linkage.choose(settings)
    linkage.set_table("a", a)
    linkage.set_table("b", b)
    linkage.run()
    return linkage


@cache
def _saved():
    folder = tempfile.TemporaryDirectory()
    with linked(messy().a, messy().b) as linkage:
        linkage.save_as(Path(folder.name, "messy.linkreview"))
    return folder


def project(folder):
    """A fresh copy of a finished run on the messy files, open."""
    linkage = Linkage.open(Path(shutil.copy(Path(_saved().name, "messy.linkreview"), folder)))
    linkage.run(Stage.COMPARE)
    return linkage


def true_pairs():
    return set(map(tuple, messy().truth.tolist()))


def listed(desk):
    return [tuple(subject) for subject in desk.items.subjects.tolist()]


def answer_truly(desk):
    desk.decide(desk.rule("accept" if desk.pair in true_pairs() else "reject"))


def contested(desk):
    """Go to a queued pair whose first rival is queued too."""
    queue = listed(desk)
    for pair in queue:
        desk.go_to(pair)
        if len(desk.options) > 1 and desk.options[1].subject in queue:
            return pair, desk.options[1].subject
    raise AssertionError("the files have no contested pair")


def edited(table, row, **cells):
    columns = {name: column.cells().tolist() for name, column in table.columns.items()}
    for name, value in cells.items():
        columns[name][row] = value
    return Table.of(table.name, columns)
