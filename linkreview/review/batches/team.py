"""Handing batches out of a project, and merging them back."""

import re
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Flags
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.project.aliases import renamed
from linkreview.project.journal.decisions import Action, now
from linkreview.project.journal.replay import as_pairs
from linkreview.project.linkage import Linkage
from linkreview.project.store.connection import salt_of
from linkreview.project.store.passphrases import generated
from linkreview.review.batches.batch import BATCH_SUFFIX, HANDOUTS, Handout, Marks
from linkreview.review.batches.batch_file import BatchReview, write_batch
from linkreview.review.batches.shares import Plan, checked_reviewers, deal, pack, parcel_up
from linkreview.review.households import Households
from linkreview.review.session import Review


class Returned(NamedTuple):
    """The log of one batch file."""

    path: Path
    uid: str
    actions: Sequence[Action]


class Merged(NamedTuple):
    """`steps` and `decisions` count only what the project did not have yet."""

    steps: int
    decisions: int
    to_adjudicate: int


def handouts(linkage: Linkage) -> tuple[Handout, ...]:
    return HANDOUTS.read(linkage) or ()


def rows_away(linkage: Linkage) -> Flags:
    """For each row of file A, whether its pairs are out in a batch, and so not in the project's own queue."""
    records = linkage.records("a")
    assert records is not None
    away = np.zeros(len(records), bool)
    for handout in handouts(linkage):
        if handout.out:
            rows = records.rows_of_keys(handout.keys_a)
            away[rows[rows >= 0]] = True
    return away


def write_batches(linkage: Linkage, review: Review, plan: Plan, folder: Path, progress: Progress) -> list[Handout]:
    """A file for each reviewer who gets any work, all or none. Any thread may do this; then call `note_handouts`."""
    journal = review.journal
    if linkage.read_only:
        raise InputError(linkage.read_only)
    reviewers, earlier = checked_reviewers(plan), len(handouts(linkage))
    awaiting = ((a, b) for a, b in review.awaiting().tolist())
    queue = as_pairs(pair for pair in awaiting if journal.state(pair) in (None, "reopen"))
    if not len(queue):
        raise InputError("Nothing is in the queue, so there is nothing to hand out. Widen the review band for more.")
    shares = deal(parcel_up(review, queue), plan, np.random.default_rng([linkage.settings.seed, earlier]))
    homes = [Households(own if plan.households else np.arange(len(own))) for own in review.homes]
    project = linkage.path.stem if linkage.path else "review"
    made: list[Handout] = []
    written: list[Path] = []
    try:
        for reviewer, share in zip(reviewers, shares, strict=True):
            progress.report("Writing the batches", len(made) / len(reviewers))
            if not len(share.pairs):
                continue
            name = f"{project}-{earlier + len(made) + 1}-{_for_a_file_name(reviewer)}{BATCH_SUFFIX}"
            label = {"uid": uuid.uuid4().hex, "name": name, "reviewer": reviewer}
            batch = pack(review, homes, share, plan, linkage.finished_run.posterior.held_theta, **label)
            passphrase = generated() if plan.encrypted else ""
            write_batch(folder / name, batch, passphrase)
            written.append(folder / name)
            keys = journal.records[0].keys(np.unique(share.pairs[:, 0]))
            sent = tuple(Marks(records.record_keys, records.fingerprints) for records in batch.records)
            handout = Handout(batch.uid, name, reviewer, now(), int(share.queued.sum()), keys, sent=sent)
            made.append(replace(handout, passphrase=passphrase, salt=salt_of(folder / name)))
    except BaseException:
        for path in written:
            path.unlink(missing_ok=True)
        raise
    return made


def note_handouts(linkage: Linkage, made: Sequence[Handout]) -> None:
    HANDOUTS.write(linkage, (*handouts(linkage), *made))


def take_back(linkage: Linkage, uid: str) -> None:
    """Its pairs return to the queue. If the batch turns up after all, it can still be merged."""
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
        return Returned(path, review.batch.uid, review.journal.actions)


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
    back = {batch.uid for batch in returned}
    HANDOUTS.write(linkage, tuple(replace(h, out=False, merged=True) if h.uid in back else h for h in known))
    to_adjudicate = len(journal.waiting("refer", "disputed"))
    return Merged(len(fresh), sum(len(action.decisions) for action in fresh.values()), to_adjudicate)


def _from_elsewhere(path: Path) -> InputError:
    return InputError(f"{path.name} was not handed out from this project. Merge it into the one that was.")


def _for_a_file_name(reviewer: str) -> str:
    return re.sub(r"\W+", "-", reviewer).strip("-") or "reviewer"
