"""What the tests of reviewing share."""

import shutil
import tempfile
from functools import cache
from itertools import product
from pathlib import Path

from linkreview.core.settings.review import ReviewSettings
from linkreview.engine.records.table import Table
from linkreview.example import Recipe, generate
from linkreview.project.journal.decisions import records_of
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


def corrections(desk, truth):
    """The next two lines to join (one line twice to tick or untick it) for the pairing to be true, or None."""
    lines = desk.household()
    done = {
        record
        for line in lines
        if line.subject in truth and (line.ticked or not line.open)
        for record in records_of(line.subject)
    }
    for one, other in product(range(len(lines)), repeat=2):
        pair = lines[one].subject[0], lines[other].subject[1]
        if pair in truth and done.isdisjoint(records_of(pair)) and not desk.journal.is_settled(pair):
            return one, other
    wrong = [place for place, line in enumerate(lines) if line.ticked and line.subject not in truth]
    return (wrong[0], wrong[0]) if wrong and done else None


def pair_truly(desk, truth, join=None):
    """Corrects the households on show. Returns whether they have anyone in common, and the keys that it took."""
    keys = 0
    while lines := corrections(desk, truth):
        (join or desk.join)(*lines)
        keys += len(set(lines))
    return any(line.subject in truth for line in desk.household()), keys
