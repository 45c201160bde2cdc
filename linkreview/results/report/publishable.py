"""The columns by which a report may be broken down, and the groups of them that it may show."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.settings.design import SIDES, Side
from linkreview.engine.records.table import Column
from linkreview.engine.suggest.headings import NAMES, Role, read_heading
from linkreview.engine.suggest.roles import with_roles
from linkreview.engine.suggest.sketch import GLANCE, Sketch
from linkreview.project.state import of_side
from linkreview.results.report.disclosure import SMALLEST_GROUP, withheld_groups
from linkreview.results.run_results import Results, facing, other
from linkreview.results.scope import in_scope, who_counts
from linkreview.results.variables import MOST_GROUPS, Grouping, columns_of

_MOST_SUGGESTED_GROUPS = 20
_CATEGORIES = ("code", "sex")
_HARMLESS_KINDS = (*_CATEGORIES, "number", "text", "edit_distance", None)
_IDENTIFYING = NAMES | {Role.HOUSEHOLD, Role.IDENTIFIER, Role.SOME_NAME, Role.DATE, Role.ADDRESS, Role.HOUSE}
_IDENTIFYING |= {Role.UNIT, Role.POSTCODE, Role.PHONE, Role.EMAIL, Role.LONG_TEXT}
_NOTES = re.compile(r"(notes?|comments?|remarks?|memo|(be|an)merkung(en)?|notiz(en)?|commentaires?|observa\w+|notas?)")


def names_people(results: Results, side: Side, name: str) -> bool:
    """Whether a value of this column may point to a person or a household, however many share it.

    That is so of names, addresses, full postcodes, dates, ids and free text, whether or not they are compared.
    """
    settings, records = results.linkage.settings, results.records(side)
    file, column = of_side(settings, side), records.table[name]
    if name in (*records.id_columns, *(file.household or ())):
        return True
    rows = np.linspace(0, len(records) - 1, min(len(records), 5 * GLANCE)).astype(np.int32)
    (sketch,) = with_roles([Sketch.of(records.table, rows, name)])
    if sketch.role in (Role.AGE, Role.YEAR):
        return False
    for derived in file.derived or ():
        if derived.name == name and derived.how in ("year", "month", "year_minus_age"):
            return False
        if derived.name == name:
            # The first part of a postcode is a district.
            (source,) = with_roles([Sketch.of(records.table, rows, derived.columns[0])])
            if derived.how == "split" and source.role == Role.POSTCODE:
                return len(column.values) >= len(records.table[derived.columns[0]].values)
            return derived.how != "sex" and any(names_people(results, side, each) for each in derived.columns)
    compared_as = [field.kind for field in settings.fields or () if name in settings.source_columns(field, side)]
    return (
        any(kind not in _HARMLESS_KINDS for kind in compared_as)
        or sketch.role in _IDENTIFYING
        or _is_note(name, column)
    )


def _is_note(name: str, column: Column) -> bool:
    """A note is headed as one, or is in sentences that most records lack or that few records share."""
    if any(map(_NOTES.fullmatch, read_heading(name).words)):
        return True
    filled = column.values != ""
    counts, words = column.counts()[filled], np.char.count(column.values[filled].astype(str), " ") + 1
    in_sentences = counts @ words >= 4 * counts.sum() > 0
    return bool(in_sentences and (2 * counts.sum() < len(column.codes) or 2 * (counts == 1).sum() > len(counts)))


def suggested_groups(results: Results) -> tuple[Side, tuple[str, ...]]:
    """The design's breakdown or post-strata; or else the columns with few codes of the survey or the smaller file."""
    settings, design = results.finished_run.settings, results.finished_run.settings.design
    side = design.survey if design and design.kind == "survey" else results.smaller
    if design and design.group_by:
        side, columns = design.group_file, results.records(design.group_file).compared.columns
        names = tuple(name for name in design.group_by if name in columns and len(columns[name].values) <= MOST_GROUPS)
    else:
        columns = results.records(side).table.columns
        coded = (
            name for field in settings.fields or () if field.kind in _CATEGORIES for name in columns_of(field, side)
        )
        wanted = dict.fromkeys(design.post_strata if design and design.post_strata else coded)
        names = tuple(
            name for name in wanted if name in columns and 1 < len(columns[name].values) <= _MOST_SUGGESTED_GROUPS
        )
    return side, tuple(name for name in names if not names_people(results, side, name))


def check_publishable(results: Results, side: Side, names: Sequence[str]) -> None:
    for name in names:
        if names_people(results, side, name):
            raise InputError(f"'{name}' identifies people, and a report holds no such values. Group by another column.")


def publishable(results: Results, groupings: Sequence[Grouping]) -> list[Grouping]:
    """These groupings with their small groups combined. One that would be left with a single group is left out."""
    shown = {}
    for side in SIDES:
        own, counts = [groups for groups in groupings if groups.side == side], who_counts(results, side)
        sizes = [_sizes(results, groups) for groups in own]
        withheld = withheld_groups([groups.named[counts] for groups in own], sizes)
        for groups, size, flags in zip(own, sizes, withheld, strict=True):
            large = [groups.labels[group] for group in np.flatnonzero(flags & (size[0] >= SMALLEST_GROUP))]
            label = f"{large[0]}, with groups too small to show" if len(large) == 1 else "Other groups, combined"
            if np.count_nonzero(size[0][~flags]) + flags.any() > 1:
                shown[groups] = groups.combined(flags, label)
    return [shown[groups] for groups in groupings if groups in shown]


def _sizes(results: Results, groups: Grouping) -> Ints:
    """(counts, groups): the people who count, the records of the census count, and those of a second full list.

    The last are not shown, but can be worked out.
    """
    side, design = groups.side, results.finished_run.settings.design
    sizes = [groups.sizes(side, who_counts(results, side))]
    if design:
        sizes.append(groups.sizes(side, in_scope(design, side, results.records(side))))
    if groups.others is not None and design and design.kind == "two_lists":
        rows, partners = facing(results.accepted_pairs, side).T
        others = groups.others.copy()
        others[partners] = groups.named[rows]
        sizes.append(replace(groups, others=others).sizes(other(side), who_counts(results, other(side))))
    return np.array(sizes, np.int64)
