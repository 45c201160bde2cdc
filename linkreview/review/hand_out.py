"""Handing work out: first the batches are made in memory, so that the lead can see what will leave; then written."""

import re
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.errors import InputError
from linkreview.core.key_index import KeyIndex
from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES
from linkreview.duplicates.resolution import Duplicates, search
from linkreview.project.journal.decisions import WITHIN, now
from linkreview.project.journal.subject_arrays import are_pairs, rows_in
from linkreview.project.state import of_side
from linkreview.project.store.connection import salt_of
from linkreview.project.store.passphrases import generated
from linkreview.project.store.suffixes import BATCH_SUFFIX
from linkreview.review.audit.project_audits import latest_audit
from linkreview.review.batches.batch import Batch, Handout
from linkreview.review.batches.batch_file import write_batch
from linkreview.review.batches.contents import log_odds_now, pack, pack_duplicates
from linkreview.review.batches.shares import (
    Plan,
    areas_of,
    blocks_of,
    checked_reviewers,
    components,
    deal,
    household_units,
)
from linkreview.review.batches.team import handouts
from linkreview.review.browser import Browser
from linkreview.review.duplicate_check import DuplicateCheck
from linkreview.review.lists import QUEUES, Filter, ListName, View
from linkreview.review.project_review import ProjectReview

# Who gets which cases, (reviewers, cases); and what makes the batch of one such share, given its label.
Dealt = tuple[Flags, Callable[..., Batch]]


def make_batches(review: ProjectReview, plan: Plan, progress: Progress) -> list[Batch]:
    """One for each reviewer who gets any work. Any thread may do this."""
    linkage = review.linkage
    linkage.check_writable()
    plan, earlier = replace(plan, reviewers=tuple(checked_reviewers(plan))), len(handouts(linkage))
    plan = replace(plan, columns=(_with_derived(review, 0, plan.columns[0]), _with_derived(review, 1, plan.columns[1])))
    if plan.by_area and not review.area:
        raise InputError("Choose the column of each file that names its area, or do not deal by area.")
    rng = np.random.default_rng([linkage.settings.seed, earlier])
    shares, packed = (_deal_duplicates if plan.work in WITHIN else _deal_list)(review, plan, rng, progress)
    project = linkage.path.stem if linkage.path else "review"
    batches: list[Batch] = []
    for reviewer, share in zip(plan.reviewers, shares, strict=True):
        progress.report("Making the batches", len(batches) / len(shares))
        if share.any():
            plain_name = re.sub(r"\W+", "-", reviewer).strip("-") or "reviewer"
            name = f"{project}-{earlier + len(batches) + 1}-{plain_name}{BATCH_SUFFIX}"
            batches.append(packed(share, uid=uuid.uuid4().hex, name=name, reviewer=reviewer))
    if not batches:
        raise InputError("These reviewers had a hand in every record that is left of the audit. Name someone else.")
    return batches


def write_batches(batches: Sequence[Batch], folder: Path, encrypted: bool, progress: Progress) -> list[Handout]:
    """All or none. Any thread may do this; then call `note_handouts`."""
    made: list[Handout] = []
    try:
        for batch in batches:
            progress.report("Writing the batches", len(made) / len(batches))
            passphrase = generated() if encrypted else ""
            path, sent = folder / batch.name, batch.without_fingerprints()
            write_batch(path, sent, passphrase)
            made.append(replace(_handout(batch), sent=sent.marks(), passphrase=passphrase, salt=salt_of(path)))
    except BaseException:
        for handout in made:
            (folder / handout.name).unlink(missing_ok=True)
        raise
    return made


def typed_columns(review: ProjectReview, side: int) -> list[str]:
    """Those among which the lead chooses. A derived column leaves with its sources, and never without them."""
    derived = {each.name for each in of_side(review.linkage.settings, SIDES[side]).derived or ()}
    return [name for name in review.finders[side].table.columns if name not in derived]


def _with_derived(review: ProjectReview, side: int, chosen: Sequence[str]) -> tuple[str, ...]:
    columns = [name for name in typed_columns(review, side) if name in chosen]
    for derived in of_side(review.linkage.settings, SIDES[side]).derived or ():
        columns += [derived.name] * set(columns).issuperset(derived.columns)
    return tuple(columns)


def _deal_list(review: ProjectReview, plan: Plan, rng: np.random.Generator, progress: Progress) -> Dealt:
    audit = latest_audit(review.linkage)
    browser = Browser(review, "", View(ListName(plan.work), filter=Filter(to_do=True)), audit)
    cases = browser.items.subjects
    cases = _some(cases[are_pairs(cases)] if plan.work in QUEUES else cases)
    pairs, block, barred = cases[:0], cases[:0, 0], None
    if plan.work == ListName.QUEUE:
        pairs, block = blocks_of(review, cases)
        units = block[: len(cases)]
    elif audit and browser.blind:
        # Only an audit's latest answer counts, so a second auditor would add nothing.
        plan, units = replace(plan, twice=0), np.arange(len(cases))
        items = KeyIndex(audit.rows).find(cases.max(axis=1))
        barred = np.array([audit.had_a_hand(reviewer)[items] for reviewer in plan.reviewers])
    else:
        units = household_units(review, cases)
    log_odds = log_odds_now(review)

    def packed(share: Flags, **label: Any) -> Batch:
        return pack(browser, cases[share], pairs[np.isin(block, units[share])], plan, log_odds, progress, **label)

    return deal(units, plan, rng, areas_of(review, cases) if plan.by_area else [], barred), packed


def _deal_duplicates(review: ProjectReview, plan: Plan, rng: np.random.Generator, progress: Progress) -> Dealt:
    linkage, side = review.linkage, int(plan.work == WITHIN[1])
    if any(handout.out and handout.work == plan.work for handout in handouts(linkage)):
        raise InputError("That file's duplicates are out already. Merge those batches, or take them back, first.")
    check = DuplicateCheck.of(Duplicates(linkage, SIDES[side], search(linkage, SIDES[side])(progress)), sure=False)
    places = _some(np.array(check.open_places(), np.int64))
    pairs = check.pairs[places]
    areas = (
        check.log().records[0].table[review.area[side]].cells(pairs[:, 0]).tolist()
        if review.area and plan.by_area
        else []
    )

    def packed(share: Flags, **label: Any) -> Batch:
        return pack_duplicates(review, check, places[share], plan, **label)

    return deal(components(pairs), plan, rng, areas), packed


def _some(cases: Ints) -> Ints:
    if not len(cases):
        raise InputError("Nothing of that kind is left to hand out. Choose other work, or widen the review band.")
    return cases


def _handout(batch: Batch) -> Handout:
    keys, singles = batch.records[0].keys(batch.own_rows), batch.cases[~are_pairs(batch.cases)]
    records = tuple(own.keys(rows_in(singles, side)) for side, own in enumerate(batch.records))
    label = batch.uid, batch.name, batch.reviewer, now()
    return Handout(*label, len(batch.cases), keys, now=batch.marks(), work=batch.work, records=records)
