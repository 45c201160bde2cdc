"""A project's audits."""

from collections.abc import Callable

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.errors import InputError
from linkreview.project.journal.decisions import now
from linkreview.project.linkage import Linkage
from linkreview.project.links import FinishedRun, Links
from linkreview.project.state import Stage
from linkreview.review.audit.accuracy import AuditEstimate, estimate
from linkreview.review.audit.audit_sample import AUDITS, AuditSample, PlacedSample, draw_sample, links_mark

# In the order of the statuses.
STRATA = ("Automatic links", "Links accepted by reviewers", "Links made beforehand")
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
    finished, journal, number = linkage.finished_run, linkage.journal, AUDITS.count(linkage) + 1

    def draw() -> AuditSample:
        assert journal
        frozen, seed = finished.links.final(), finished.settings.seed
        pairs = _pairs(frozen)
        return draw_sample(journal, pairs, frozen.status, STRATA, links, unlinked, number=number, seed=seed, time=now())

    return draw


def keep_audit(linkage: Linkage, sample: AuditSample) -> PlacedSample:
    linkage.require(Stage.SAMPLE)
    assert linkage.journal
    AUDITS.write(linkage, sample, sample.number)
    return PlacedSample(sample, linkage.journal)


def is_outdated(finished: FinishedRun, audit: PlacedSample) -> bool:
    return (
        links_mark((finished.records_a, finished.records_b), _pairs(finished.links.final())) != audit.sample.links_mark
    )


def _pairs(links: Links) -> Ints:
    return np.column_stack([links.a, links.b])
