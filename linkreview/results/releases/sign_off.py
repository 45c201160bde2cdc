"""Signing off: numbered releases that never change, and how the present draft differs from one."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.core.constraints import pair_keys
from linkreview.core.errors import InputError
from linkreview.core.estimate import Estimate
from linkreview.core.progress import Progress
from linkreview.project.journal.decisions import now
from linkreview.project.journal.reviewers import checked_name
from linkreview.project.linkage import Linkage
from linkreview.project.links import STATUSES
from linkreview.results.exports.links import links_with_review
from linkreview.results.population.coverage import estimate_coverage
from linkreview.results.releases.outstanding import outstanding
from linkreview.results.releases.release import RELEASED_LINKS, RELEASES, Release, ReleasedLinks
from linkreview.results.run_results import Results
from linkreview.results.sheets import Sheet, count_cells, moment
from linkreview.results.writers.table_formats import Columns


def releases(linkage: Linkage) -> list[Release]:
    """Oldest first. They are there even while the results are out of date."""
    return [each for number in range(RELEASES.count(linkage)) if (each := RELEASES.read(linkage, number + 1))]


def released_links(linkage: Linkage, number: int) -> ReleasedLinks:
    if not (RELEASES.read(linkage, number) and (links := RELEASED_LINKS.read(linkage, number))):
        raise InputError(f"There is no release {number}: this project has {len(releases(linkage))}.")
    return links


def releases_sheet(linkage: Linkage) -> Sheet:
    signed = releases(linkage)
    estimates = ("Population", "95% interval") if any(each.population for each in signed) else ()
    rows = tuple(
        (str(each.number), moment(each.time), each.signer, each.note, f"{each.links:,}")
        + (count_cells(Estimate(*each.population)) if each.population else ("",) * len(estimates))
        for each in signed
    )
    notes = tuple(f"Outstanding at release {x.number}: {' '.join(x.outstanding)}" for x in signed if x.outstanding)
    headers = ("Release", "Signed", "By", "Note", "Links", *estimates)
    return Sheet("Releases", headers, rows, notes if rows else ("Nothing has been signed off yet.",), labels=4)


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


@dataclass(frozen=True, eq=False)
class Proposal:
    """What would be signed now. `since` is against the latest release, and `population` is as a release keeps it."""

    results: Results
    since: Draft | None
    unfinished: list[str]
    population: tuple[float, ...]

    @property
    def is_signed(self) -> bool:
        """Whether it only repeats the last release. A finished audit or a new estimate is reason for another."""
        if self.since is None or not self.since.is_released:
            return False
        last = releases(self.results.linkage)[-1]
        return tuple(self.unfinished) == last.outstanding and np.array_equal(self.population, last.population, True)


def proposal(results: Results, progress: Progress) -> Proposal:
    unfinished, population = outstanding(results), tuple[float, ...]()
    if results.finished_run.settings.design:
        try:
            population = tuple(np.round(estimate_coverage(results, progress, ()).total.population).tolist())
        except InputError:
            # The links can still be signed. The Population tab gives the cause, which may quote a record.
            unfinished = [*unfinished, "The declared design gives no population estimate."]
    return Proposal(results, draft(results), unfinished, population)


def sign_off(linkage: Linkage, results: Results, signer: str, note: str = "") -> Release:
    """Freeze the accepted links of `results`, and any population estimate, as the linkage's next release."""
    linkage.check_writable()
    signer, links, finished = checked_name(signer), results.accepted, results.finished_run
    proposed = proposal(results, Progress())
    if proposed.is_signed:
        raise InputError(f"{proposed.since} There is nothing new to sign off.")
    number = RELEASES.count(linkage) + 1
    release = Release(number, now(), signer, note.strip(), len(links), tuple(proposed.unfinished), proposed.population)
    keys = finished.records_a.keys(links.a), finished.records_b.keys(links.b)
    # The release exists only once its own document does, so that one is written last.
    RELEASED_LINKS.write(linkage, ReleasedLinks.of(links_with_review(results, links), *keys), number)
    RELEASES.write(linkage, release, number)
    return release
