"""The report's section on coverage and population."""

from collections.abc import Sequence
from dataclasses import replace

from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design, Side
from linkreview.results.population import tables
from linkreview.results.population.classification import domain
from linkreview.results.population.coverage import Coverage, estimate_coverage
from linkreview.results.population.method import method
from linkreview.results.report.charts import interval_drawing
from linkreview.results.report.disclosure import SMALLEST_GROUP
from linkreview.results.report.html_page import Section
from linkreview.results.report.publishable import publishable
from linkreview.results.run_results import Results

TITLE = "Coverage and population"


def publishable_coverage(
    results: Results, design: Design, side: Side, names: Sequence[str], progress: Progress
) -> Coverage:
    """With small groups combined. A table by age and sex that has a small cell is left out."""
    shown = publishable(results, [domain(results, design, side, name) for name in dict.fromkeys(names)])
    coverage = estimate_coverage(results, progress, shown)
    counts = (figures.census_count for ages in coverage.by_age_and_sex.values() for figures in ages.values())
    return replace(coverage, by_age_and_sex={}) if any(count < SMALLEST_GROUP for count in counts) else coverage


def population_sections(coverage: Coverage | None) -> list[Section]:
    if coverage is None:
        return [Section(TITLE, ("No design has been declared, so there is no population estimate.",))]
    overall = filter(None, (tables.overall_sheet(coverage), tables.alternatives_sheet(coverage)))
    drawings = tuple(map(interval_drawing, tables.charts(coverage)))
    sections = [
        Section(TITLE, coverage.cautions, sheets=tuple(overall), drawings=drawings),
        Section("Population by group", sheets=tuple(tables.group_sheets(coverage))),
        Section("Design and method of the estimate", method(coverage)),
    ]
    return [section for section in sections if section.text or section.sheets]
