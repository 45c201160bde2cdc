"""Many subjects at once, as an (n, 2) array of rows in which a single record has NO_ROW for the other file."""

from collections.abc import Iterable, Sequence

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.project.journal.decisions import NO_ROW, Subject


def as_array(subjects: Sequence[Subject]) -> Ints:
    return np.array(subjects, np.int32).reshape(-1, 2)


def as_pairs(subjects: Iterable[Subject]) -> Ints:
    """Sorted, so that a set gives the same array every time."""
    return as_array(sorted(subjects))


def as_subjects(rows: Ints) -> list[Subject]:
    return [(a, b) for a, b in rows.tolist()]


def are_pairs(subjects: Ints) -> Flags:
    return np.asarray((subjects != NO_ROW).all(axis=1))


def subject_keys(subjects: Ints) -> Ints:
    """One integer for each of (n, 2) subjects; unlike `pair_keys`, either row may be NO_ROW."""
    return np.ascontiguousarray(subjects, np.int32).view(np.int64).reshape(-1)


def single_records(side: int, rows: Ints) -> Ints:
    """These rows of one file as (n, 2) subjects."""
    subjects = np.full((len(rows), 2), NO_ROW, np.int32)
    subjects[:, side] = rows
    return subjects


def rows_in(subjects: Ints, side: int) -> Ints:
    """The distinct rows of one file that these subjects name, in order."""
    return np.unique(subjects[subjects[:, side] != NO_ROW, side])


def distinct_subjects(subjects: Ints) -> Ints:
    return subjects[np.unique(subject_keys(subjects), return_index=True)[1]].astype(np.int32)


def among(subjects: Ints, others: Ints) -> Flags:
    return np.isin(subject_keys(subjects), subject_keys(others))
