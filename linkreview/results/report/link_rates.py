"""Link rates by group, which show who is being missed, and the groups that a report may show."""

from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.core.settings.design import Side
from linkreview.project.state import of_side
from linkreview.results.population.coverage import who_counts
from linkreview.results.population.estimates import Listing, counted
from linkreview.results.report.disclosure import SMALLEST_GROUP, withheld_groups
from linkreview.results.run_results import Results, facing, other
from linkreview.results.sheets import Sheet, percent
from linkreview.results.variables import UNCLASSIFIED, Grouping, columns_of, fields_with, grouping

_MOST_SUGGESTED_GROUPS = 20
_NAMES_PEOPLE = ("given_name", "family_name", "full_name", "address", "phone", "email", "identifier")


def names_people(results: Results, side: Side, name: str) -> bool:
    """Whether a value of this column points to a person or a household, however many share it."""
    settings = results.linkage.settings
    keys = (*results.records(side).id_columns, *(of_side(settings, side).household or ()))
    return name in keys or any(field.kind in _NAMES_PEOPLE for field in fields_with(settings, side, name))


def suggested_groups(results: Results) -> tuple[Side, tuple[str, ...]]:
    """The design's own; or else the coded columns, with few codes, of the survey or the smaller file."""
    settings, design = results.linkage.settings, results.linkage.settings.design
    smaller: Side = "a" if len(results.records("a")) < len(results.records("b")) else "b"
    side = design.survey if design and design.kind == "survey" else smaller
    if design and design.group_by:
        side, names = design.group_file, design.group_by
    else:
        table = results.records(side).table
        coded = (name for field in settings.fields or () if field.kind == "code" for name in columns_of(field, side))
        names = tuple(name for name in dict.fromkeys(coded) if 1 < len(table[name].values) <= _MOST_SUGGESTED_GROUPS)
    return side, tuple(name for name in names if not names_people(results, side, name))


def publishable(results: Results, side: Side, names: Sequence[str]) -> list[Grouping]:
    """These groupings with their small groups combined. One that would be left with a single group is left out."""
    for name in names:
        if names_people(results, side, name):
            raise InputError(f"'{name}' identifies people, and a report holds no such values. Group by another column.")
    groupings = [grouping(results, side, name) for name in dict.fromkeys(names)]
    counts, sizes = who_counts(results, side), [_sizes(results, groups) for groups in groupings]
    withheld = withheld_groups([groups.named[counts] for groups in groupings], sizes)
    shown = []
    for groups, size, flags in zip(groupings, sizes, withheld, strict=True):
        large = [groups.labels[group] for group in np.flatnonzero(flags & (size[0] >= SMALLEST_GROUP))]
        label = f"{large[0]}, with groups too small to show" if len(large) == 1 else "Other groups, combined"
        if np.count_nonzero(size[0][~flags]) + flags.any() > 1:
            shown.append(groups.combined(flags, label))
    return shown


def _sizes(results: Results, groups: Grouping) -> Ints:
    """How many of each group the named file holds; and the other file, where estimates will use that too."""
    number = len(groups.labels)
    named, others = (Listing(who_counts(results, side), groups.of(side)) for side in (groups.side, other(groups.side)))
    sizes = [named.group_sizes(number)]
    if groups.others is not None and results.finished_run.settings.design:
        rows, partners = counted(facing(results.accepted_pairs, groups.side), named, others)
        sizes.append(others.regrouped(others.group_sizes(number), partners, groups.named[rows]))
    return np.array(sizes, np.int64)


def link_rates(results: Results, groups: Grouping) -> Sheet:
    side = groups.side
    counts, linked = who_counts(results, side), results.holding(side, results.accepted_pairs)
    awaiting = results.holding(side, results.accepted.awaiting) & ~linked
    flags = counts, counts & linked, counts & awaiting
    table = np.array([np.bincount(groups.named[each], minlength=len(groups.labels)) for each in flags]).T
    order = [*range(UNCLASSIFIED + 1, len(table)), UNCLASSIFIED]
    lines = [(groups.labels[group], table[group]) for group in order if table[group, 0]]
    rows = tuple(
        (label, f"{records:,}", f"{links:,}", f"{waiting:,}", percent(links / max(records, 1)))
        for label, (records, links, waiting) in [*lines, ("Total", table.sum(axis=0))]
    )
    headers = (groups.column, "Records", "Linked", "Awaiting review", "Link rate")
    return Sheet(f"Link rate by {groups.column} of {results.name(side)}", headers, rows)
