"""Opening a project for any of the fronts, with every feature's kinds of document declared."""

from pathlib import Path

import linkreview.duplicates.resolution
import linkreview.results.releases.release
import linkreview.review.audit.audit_sample
import linkreview.review.batches.batch  # noqa: F401
from linkreview.project.linkage import Linkage
from linkreview.project.store.connection import salt_of
from linkreview.project.store.passphrases import asked_to_open


def open_linkage(
    path: Path, read_only: bool = False, passphrase: str | None = None, for_review: bool = False
) -> Linkage:
    """Where a passphrase is needed and is None, it comes from the environment or the terminal."""
    if passphrase is None:
        passphrase = asked_to_open(path) if salt_of(path) else ""
    return Linkage.open(path, read_only, passphrase, for_review=for_review)
