"""A project's audits."""

from typing import TYPE_CHECKING

import numpy as np

from linkreview.core.errors import InputError
from linkreview.linkage.links import Links, Ready
from linkreview.review.audit import AuditEstimate, estimate
from linkreview.review.audit_sample import AuditSample, PlacedSample, draw_sample, links_mark
from linkreview.review.decisions import now

if TYPE_CHECKING:
    from linkreview.linkage.facade import Linkage

# In the order of the statuses.
STRATA = ("Automatic links", "Links accepted by reviewers", "Links made beforehand")
LARGEST_SAMPLE = 100_000
_PREFIX = "audit/"


def latest_audit(linkage: "Linkage") -> PlacedSample | None:
    number, ledger = len(linkage.document_names(_PREFIX)), linkage.ledger
    return PlacedSample(linkage.document(f"{_PREFIX}{number}", AuditSample), ledger) if number and ledger else None


def audit_estimate(linkage: "Linkage") -> AuditEstimate | None:
    """From the latest audit, as far as it has been answered."""
    audit = latest_audit(linkage)
    return estimate(audit.tallies()) if audit else None


def stratum_sizes(ready: Ready) -> list[int]:
    return np.bincount(ready.links.final().status, minlength=len(STRATA)).tolist()


def draw_audit(linkage: "Linkage", links: int, unlinked: int) -> PlacedSample:
    """Freeze the links that an export would write now, and draw about so many links and unlinked records."""
    frozen, ledger = linkage.links().final(), linkage.ledger
    assert ledger
    if not 0 < links + unlinked <= LARGEST_SAMPLE or min(links, unlinked) < 0:
        raise InputError(f"An audit draws between 1 and {LARGEST_SAMPLE:,} records.")
    number = len(linkage.document_names(_PREFIX)) + 1
    pairs, seed = _pairs(frozen), linkage.settings.seed
    sample = draw_sample(ledger, pairs, frozen.status, STRATA, links, unlinked, number=number, seed=seed, time=now())
    linkage.put_document(f"{_PREFIX}{number}", sample)
    return PlacedSample(sample, ledger)


def is_outdated(linkage: "Linkage", audit: PlacedSample) -> bool:
    assert linkage.ledger
    return links_mark(linkage.ledger, _pairs(linkage.links().final())) != audit.sample.links_mark


def _pairs(links: Links) -> np.ndarray:
    return np.column_stack([links.a, links.b])
