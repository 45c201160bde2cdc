"""Signing off: what would be released now, and freezing it as the next release."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.errors import InputError
from linkreview.core.estimate import Estimate
from linkreview.core.progress import Progress
from linkreview.project.journal.decisions import now
from linkreview.project.journal.reviewers import checked_name
from linkreview.project.linkage import Linkage
from linkreview.results.exports.links import links_with_review
from linkreview.results.population.coverage import estimate_coverage
from linkreview.results.releases.draft import Draft, draft
from linkreview.results.releases.outstanding import outstanding
from linkreview.results.releases.release import RELEASED_LINKS, RELEASES, Release, ReleasedLinks, releases
from linkreview.results.run_results import Results
from linkreview.results.sheets import Sheet, count_cells, moment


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


def sign(linkage: Linkage, proposed: Proposal, signer: str, note: str) -> Release:
    """Freeze the proposal's accepted links, and any population estimate, as the linkage's next release."""
    linkage.check_writable()
    results, signer = proposed.results, checked_name(signer)
    links, finished = results.accepted, results.finished_run
    if proposed.is_signed:
        raise InputError(f"{proposed.since} There is nothing new to sign off.")
    number = RELEASES.count(linkage) + 1
    release = Release(number, now(), signer, note.strip(), len(links), tuple(proposed.unfinished), proposed.population)
    keys = finished.records_a.keys(links.a), finished.records_b.keys(links.b)
    # The release exists only once its own document does, so that one is written last.
    RELEASED_LINKS.write(linkage, ReleasedLinks.of(links_with_review(results, links), *keys), number)
    RELEASES.write(linkage, release, number)
    return release
