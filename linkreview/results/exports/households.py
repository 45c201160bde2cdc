"""Households as a result: which are the same household in the two files."""

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.constraints import pair_keys
from linkreview.core.errors import InputError
from linkreview.core.groups import tally
from linkreview.core.settings.design import SIDES, Side
from linkreview.engine.records.prepare import ID_SEPARATOR
from linkreview.project.state import of_side
from linkreview.results.exports.links import PROBABILITY_DIGITS, Table
from linkreview.results.run_results import Results
from linkreview.results.sheets import Sheet, percent, whole
from linkreview.results.tallies import first_rows
from linkreview.review.household_pairs import household_pairs


def have_households(results: Results) -> bool:
    return all(results.homes(side).max() + 1 < len(results.records(side)) for side in SIDES)


def households_table(results: Results) -> Table:
    """Every two households that probably have a member in common, so one that has split is there twice.

    `matched` marks the one-to-one household links among them, and `members_linked` counts accepted links.
    """
    if not have_households(results):
        raise InputError("Both files need a household key for this table. Choose one for each on the Files page.")
    (a, b, probability), links = results.likely_pairs, results.accepted
    pairs = household_pairs((results.homes("a"), results.homes("b")), a, b, probability)
    is_accepted = np.isin(pair_keys(a, b), pair_keys(links.a, links.b), assume_unique=True)
    accepted = np.bincount(pairs.of_pair[is_accepted], minlength=len(pairs.a))
    shown = np.flatnonzero(pairs.linked)
    keys: Table = {}
    sizes: Table = {}
    for side, numbers in zip(SIDES, (pairs.a[shown], pairs.b[shown]), strict=True):
        records, key = results.records(side), of_side(results.finished_run.settings, side).household or ()
        homes, members = results.homes(side), _members(results, side)
        rows = first_rows(homes, len(members))[numbers]
        keys[f"household_{side}"] = records.table.only(key).take(rows).joined(key, ID_SEPARATOR)
        sizes[f"members_{side}"] = members[numbers]
    figures = {"probability": pairs.probability[shown].round(PROBABILITY_DIGITS), "members_linked": accepted[shown]}
    return keys | figures | sizes | {"matched": pairs.matched[shown]}


def households_sheet(results: Results) -> Sheet | None:
    """The household match rate, without weights. None unless both files have households."""
    if not have_households(results):
        return None
    columns = []
    for side in SIDES:
        members, rows = _members(results, side), results.accepted_pairs[:, SIDES.index(side)]
        matched, linked = np.unique(results.homes(side)[rows], return_counts=True)
        whole_homes = int(np.count_nonzero(linked == members[matched]))
        counts = len(members), whole_homes, len(matched) - whole_homes, len(members) - len(matched)
        columns.append([*map(whole, counts), percent(len(matched) / len(members))])
    labels = ("Households", "With every member linked", "With some members linked", "With none", "Household match rate")
    note = "A household is matched if any of its members has an accepted link. These counts are not weighted."
    return Sheet("Households", ("", *map(results.name, SIDES)), tuple(zip(labels, *columns, strict=True)), (note,))


def _members(results: Results, side: Side) -> Ints:
    """How many each household has."""
    homes = results.homes(side)
    return tally(homes, int(homes.max()) + 1)
