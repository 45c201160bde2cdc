"""A project's audits."""

from collections.abc import Callable
from functools import partial

import numpy as np

from linkreview.core.errors import InputError
from linkreview.project.linkage import Linkage
from linkreview.project.links import FinishedRun
from linkreview.review.audit.accuracy import AuditEstimate, estimate
from linkreview.review.audit.audit_sample import AUDITS, STRATA, AuditSample, PlacedSample, draw_sample, links_mark

LARGEST_SAMPLE = 100_000


def latest_audit(linkage: Linkage) -> PlacedSample | None:
    sample, journal = AUDITS.read(linkage, AUDITS.count(linkage)), linkage.journal
    return PlacedSample(sample, journal) if sample and journal else None


def audit_estimate(linkage: Linkage) -> AuditEstimate | None:
    """From the latest audit, as far as it has been answered."""
    audit = latest_audit(linkage)
    return estimate(audit.tallies()) if audit else None


def stratum_sizes(finished: FinishedRun) -> list[int]:
    return np.bincount(finished.links.final().status, minlength=len(STRATA)).tolist()


def audit_job(linkage: Linkage, links: int, unlinked: int) -> Callable[[], AuditSample]:
    """Freezes the links that an export would write now. Any thread may draw the sample; then call `keep_audit`."""
    if not 0 < links + unlinked <= LARGEST_SAMPLE or min(links, unlinked) < 0:
        raise InputError(f"An audit draws between 1 and {LARGEST_SAMPLE:,} records.")
    return partial(draw_sample, linkage.finished_run, linkage.live.journal, links, unlinked, AUDITS.count(linkage) + 1)


def keep_audit(linkage: Linkage, sample: AuditSample) -> PlacedSample:
    placed = PlacedSample(sample, linkage.live.journal)
    AUDITS.write(linkage, sample, sample.number)
    return placed


def is_outdated(finished: FinishedRun, audit: PlacedSample) -> bool:
    return links_mark(finished) != audit.sample.links_mark
