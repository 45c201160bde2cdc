"""How the accepted links differ from a release."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.constraints import pair_keys
from linkreview.project.links import STATUSES
from linkreview.results.releases.release import RELEASES, released_links
from linkreview.results.run_results import Results
from linkreview.results.writers.cells import Columns


@dataclass(frozen=True, eq=False)
class Draft:
    """The accepted links against a release. `restated` links are in both, with another status now."""

    number: int
    added: int
    removed: int
    restated: int
    changes: Columns

    @property
    def is_released(self) -> bool:
        return not (self.added or self.removed or self.restated)

    def __str__(self) -> str:
        if self.is_released:
            return f"The accepted links are those of release {self.number}."
        return (
            f"This is a draft. Since release {self.number}: {self.added:,} added, {self.removed:,} removed, "
            f"{self.restated:,} with another status."
        )


def draft(results: Results) -> Draft | None:
    """Against the latest release, if there is one."""
    number = RELEASES.count(results.linkage)
    return differences(results, number) if number else None


def differences(results: Results, number: int) -> Draft:
    finished, links, released = results.finished_run, results.accepted, released_links(results.linkage, number)
    a, b = finished.records_a.rows_of_keys(released.keys_a), finished.records_b.rows_of_keys(released.keys_b)
    then = np.where((a >= 0) & (b >= 0), pair_keys(a, b), -1 - np.arange(len(a)))
    _, kept_then, kept_now = np.intersect1d(then, pair_keys(links.a, links.b), True, return_indices=True)
    status_then, status_now = released.texts["status"].cells(), np.array(STATUSES, object)[links.status]
    restated: Flags = status_then[kept_then] != status_now[kept_now]
    added: Ints = np.delete(np.arange(len(links)), kept_now)
    removed: Ints = np.delete(np.arange(len(a)), kept_then)
    shown = np.concatenate([added, kept_now[restated]])
    counts = [len(added), int(restated.sum()), len(removed)]
    changes = {
        "id_a": np.concatenate([finished.records_a.ids[links.a[shown]], released.texts["id_a"].cells(removed)]),
        "id_b": np.concatenate([finished.records_b.ids[links.b[shown]], released.texts["id_b"].cells(removed)]),
        "change": np.repeat(np.array(["added", "status", "removed"], object), counts),
        "status_then": np.concatenate([[""] * len(added), status_then[kept_then[restated]], status_then[removed]]),
        "status_now": np.concatenate([status_now[shown], [""] * len(removed)]),
    }
    return Draft(number, len(added), len(removed), int(restated.sum()), changes)
