"""The batches that a project has handed out, and merging them back."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.errors import InputError
from linkreview.project.aliases import renamed
from linkreview.project.journal.decisions import Action
from linkreview.project.journal.record_keys import known_rows
from linkreview.project.journal.subject_arrays import as_pairs, single_records
from linkreview.project.linkage import Linkage
from linkreview.project.store.connection import salt_of
from linkreview.review.batches.batch import HANDOUTS, Handout
from linkreview.review.batches.batch_file import BatchReview
from linkreview.review.lists import ListName


class Returned(NamedTuple):
    """The log of one batch file, and how many of its cases are `left`."""

    path: Path
    uid: str
    actions: Sequence[Action]
    left: int


class Merged(NamedTuple):
    """`steps` and `decisions` count only what the project did not have yet."""

    steps: int
    decisions: int
    to_adjudicate: int
    left: int


def handouts(linkage: Linkage) -> tuple[Handout, ...]:
    return HANDOUTS.read(linkage) or ()


def rows_away(linkage: Linkage) -> Flags:
    """For each row of file A, whether its pairs are out in a batch, and so not in the project's own queue."""
    records = linkage.records("a")
    assert records is not None
    away = np.zeros(len(records), bool)
    for handout in handouts(linkage):
        if handout.out:
            rows = known_rows(records, handout.keys_a)
            away[rows[rows >= 0]] = True
    return away


def records_away(linkage: Linkage, audit: bool) -> Ints:
    """The single records, (n, 2), that are out to be audited, or else to be searched for."""
    found = [as_pairs([])]
    for handout in (each for each in handouts(linkage) if each.out and (each.work == ListName.AUDIT) == audit):
        for side, keys in enumerate(handout.records):
            rows = known_rows(linkage.live.journal.records[side], keys)
            found.append(single_records(side, rows[rows >= 0]))
    return np.concatenate(found)


def note_handouts(linkage: Linkage, made: Sequence[Handout]) -> None:
    HANDOUTS.write(linkage, (*handouts(linkage), *made))


def take_back(linkage: Linkage, uid: str) -> None:
    """Its cases return to their lists. If the batch turns up after all, it can still be merged."""
    kept = tuple(replace(each, out=False) if each.uid == uid else each for each in handouts(linkage))
    HANDOUTS.write(linkage, kept)


def open_batch(linkage: Linkage, path: Path, read_only: bool = False) -> BatchReview:
    """The project knows the passphrases of its own batches, even of one that has been renamed."""
    passphrases = {"": "", **{handout.salt: handout.passphrase for handout in handouts(linkage)}}
    if (salt := salt_of(path)) not in passphrases:
        raise _from_elsewhere(path)
    return BatchReview.open(path, read_only, passphrases[salt])


def read_returned(linkage: Linkage, path: Path) -> Returned:
    with open_batch(linkage, path, read_only=True) as review:
        return Returned(path, review.batch.uid, review.journal.actions, review.left)


def merge(linkage: Linkage, returned: Sequence[Returned]) -> Merged:
    """Add what these batches hold that the project lacks. Merging again, or in another order, changes nothing."""
    journal, known = linkage.journal, handouts(linkage)
    if journal is None:
        raise InputError("The records are not ready. Run the Files page first, then merge.")
    for batch in returned:
        if batch.uid not in {handout.uid for handout in known}:
            raise _from_elsewhere(batch.path)
    aliases = {handout.uid: handout.all_aliases() for handout in known}
    actions = (action for batch in returned for action in renamed(batch.actions, aliases[batch.uid]))
    fresh = {action.uid: action for action in actions if action not in journal}
    linkage.record(list(fresh.values()))
    back = {batch.uid: batch.left for batch in sorted(returned, key=lambda each: len(each.actions))}
    HANDOUTS.write(
        linkage, tuple(replace(h, out=False, merged=True, left=back[h.uid]) if h.uid in back else h for h in known)
    )
    to_adjudicate = len(journal.waiting("refer", "disputed"))
    return Merged(
        len(fresh), sum(len(action.decisions) for action in fresh.values()), to_adjudicate, sum(back.values())
    )


def _from_elsewhere(path: Path) -> InputError:
    return InputError(f"{path.name} was not handed out from this project. Merge it into the one that was.")
