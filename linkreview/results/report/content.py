"""What goes into the report. Nothing here may pass on a record's value, or a reviewer's free text."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES, Side
from linkreview.core.version import version
from linkreview.project.journal.decisions import PENDING, RECORD_CODES, WORDS, State
from linkreview.project.links import STATUSES
from linkreview.results.bounds.link_count import MODEL_ASSUMES, Bounds
from linkreview.results.exports.households import households_sheet
from linkreview.results.exports.outcomes import outcomes_sheet
from linkreview.results.link_figures import LinkFigures, link_figures
from linkreview.results.releases.draft import draft
from linkreview.results.releases.outstanding import outstanding
from linkreview.results.releases.release import releases
from linkreview.results.releases.sign_off import releases_sheet
from linkreview.results.report.disclosure import SMALLEST_GROUP
from linkreview.results.report.html_page import Section, render, with_appendix
from linkreview.results.report.link_rates import link_rate_sheets
from linkreview.results.report.model_sections import blocks_section, bounds_section, sampler_section, weights_section
from linkreview.results.report.population import population_sections, publishable_coverage
from linkreview.results.report.publishable import suggested_groups
from linkreview.results.run_results import Results
from linkreview.results.sheets import FIGURES, Sheet, count_cells, moment, percent, rate_cells, whole
from linkreview.review.batches.agreement import agreement

_RATES = (
    "A low rate shows who is being missed, by the other file or by the linkage. "
    f"Groups of under {SMALLEST_GROUP} records are combined with others, so that none can be found by subtraction."
)
_NO_RATES = "No column was chosen to group the records by."
_STATUS_WORDS = ("Automatic", "Accepted by a reviewer", "Made beforehand")
_STATES: tuple[State, ...] = ("accept", "reject", *PENDING, *RECORD_CODES)


def report_html(
    results: Results,
    progress: Progress,
    groups: tuple[Side, Sequence[str]] | None = None,
    bounds: Bounds | None = None,
) -> str:
    """`groups` are columns of one file; by default some are suggested. The same linkage gives the same bytes.

    The groups never change the population, which is that of the declared design, as a release has it.
    """
    progress.report("Writing the report")
    linkage, links, design = results.linkage, results.accepted, results.finished_run.settings.design
    side, names = groups or suggested_groups(results)
    rates, count = link_rate_sheets(results, side, names), link_figures(results)
    coverage = publishable_coverage(results, design, side, names, progress) if design else None
    headlines = [
        ("Accepted links", whole(len(links)), ""),
        ("Pairs awaiting review", whole(len(links.awaiting)), "left out"),
        ("Links in all, by the audit" if count.audited else "Links in all", *count_cells(count.audited or count.total)),
    ]
    if coverage:
        headlines.append(("Population", *count_cells(coverage.total.population)))
        headlines.append(("Net undercount", *rate_cells(coverage.total.net_undercount_rate)))
    sections = (
        Section("Inputs", sheets=_inputs(results)),
        Section("Links", (str(count),), sheets=_counts(results, count)),
        Section("Link rates by group", (_RATES if names else _NO_RATES,), sheets=tuple(rates)),
        *population_sections(coverage),
        *([bounds_section(bounds)] if bounds else []),
        Section("Review and audit", sheets=_review(results)),
        blocks_section(results),
        sampler_section(results),
        weights_section(results),
    )
    since, signed = draft(results), releases(linkage)
    standing = str(since) if since else "This is a draft. Nothing has been signed off."
    if is_released := bool(since and since.is_released):
        standing += f" {signed[-1].signer} signed it off on {moment(signed[-1].time)}."
    cautions = [each for each in (*outstanding(results), *_warnings(results)) if each not in count.cautions]
    return render(
        linkage.used_settings,
        title=" and ".join(map(results.name, SIDES)),
        standing=standing,
        is_released=is_released,
        headlines=headlines,
        first=count.cautions,
        cautions=cautions,
        sections=with_appendix(sections),
        version=version(),
    )


def _warnings(results: Results) -> list[str]:
    """Only the model's own warnings are sure to quote nothing but the names of fields."""
    shown = results.finished_run.fit.warnings
    others = len(set(results.linkage.warnings) - {*shown, results.finished_run.posterior.diagnostics.verdict})
    more = [f"Other warnings, not shown as they may quote records: {others:,}. See the Files page."] if others else []
    return [*shown, *more]


def _inputs(results: Results) -> tuple[Sheet, ...]:
    linkage, rows, checksums = results.linkage, [], []
    for side in SIDES:
        source, records = linkage.source(side), results.records(side)
        assert source
        read, kept, name = len(source.table), len(records.source), results.name(side)
        rows.append((side.upper(), name, *map(whole, (read, read - kept, kept - len(records), len(records)))))
        checksums.append((name, source.understood.checksum or "none: it was not read from a file"))
    headers = ("File", "Name", "Records read", "Merged as duplicates", "Filtered out", "Used")
    run = f"Linked by linkreview {linkage.fit_version}, seed {results.finished_run.settings.seed}."
    if linkage.prior_links_name:
        run += f" Links made beforehand came from {linkage.prior_links_name}."
    return Sheet("", headers, tuple(rows), labels=2), Sheet("", ("Name", "SHA-256"), tuple(checksums), (run,), labels=2)


def _counts(results: Results, count: LinkFigures) -> tuple[Sheet, ...]:
    links, band = results.accepted, results.finished_run.settings.review
    by_status = np.bincount(links.status, minlength=len(STATUSES))
    rows = [
        *((words, whole(number)) for words, number in zip(_STATUS_WORDS, by_status, strict=False)),
        ("All accepted links", whole(len(links))),
        ("False links that the model expects among them", f"{count.false:,.1f}"),
        ("True links that it expects them to miss", f"{count.missed:,.1f}"),
        ("Links that the model expects in all (95% interval)", "{} ({})".format(*count_cells(count.total))),
    ]
    if score := results.score:
        rows.append((f"Precision against {results.linkage.truth_name}", percent(score.precision, 2)))
        rows.append((f"Recall against {results.linkage.truth_name}", percent(score.recall, 2)))
    notes = (f"Pairs with a probability from {band.low:g} to {band.high:g} go to review. {MODEL_ASSUMES}",)
    sheets = Sheet("", FIGURES, tuple(rows), notes), outcomes_sheet(results), households_sheet(results)
    return tuple(filter(None, sheets))


def _review(results: Results) -> tuple[Sheet, ...]:
    journal = results.journal
    counts = Counter({WORDS[state].capitalize(): len(journal.subjects(state)) for state in _STATES})
    rows = [(words, whole(number)) for words, number in (+counts).items()]
    notes = [f"Reviewers: {len(journal.reviewers):,}." if journal.reviewers else "Nothing has been reviewed."]
    if (twice := agreement(journal)).compared:
        kappa = "" if twice.kappa is None else f" (Cohen's κ {twice.kappa:.2f})"
        notes.append(f"Of {twice.compared:,} pairs reviewed twice, reviewers agreed on {twice.agreed:,}{kappa}.")
    sheets = [Sheet("Decisions in force", ("Decision", "Pairs or records"), tuple(rows), tuple(notes))]
    if audit := results.audit:
        rates = (("Precision", *rate_cells(audit.precision)), ("Recall", *rate_cells(audit.recall)))
        note = "From a blind random sample. This does not rest on the model, but takes the auditors to be right."
        title = f"Audit ({results.audit_caveat})" if results.audit_caveat else "Audit"
        sheets.append(Sheet(title, ("Figure", "Estimate", "95% interval"), rates, (note,)))
        strata = tuple(
            (each.name, *map(whole, (each.size, each.sampled, each.answered, each.errors, each.unsure)))
            for each in audit.strata
        )
        sheets.append(Sheet("", ("Stratum", "Size", "Sampled", "Answered", "Errors", "Unsure"), strata))
    else:
        sheets.append(Sheet("Audit", (), (), ("No audit has been drawn.",)))
    return *sheets, releases_sheet(results.linkage)
