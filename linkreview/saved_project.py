"""Opening a project for any of the fronts, with every feature's kinds of document declared."""

from pathlib import Path

import linkreview.duplicates.resolution
import linkreview.results.releases.release
import linkreview.review.audit.audit_sample
import linkreview.review.batches.batch  # noqa: F401
from linkreview.project.linkage import Linkage


def open_linkage(path: Path, read_only: bool = False, *, for_review: bool = False) -> Linkage:
    return Linkage.open(path, read_only, for_review=for_review)
