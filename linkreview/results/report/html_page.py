"""The report as one HTML file that needs nothing else, and from which nothing runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from linkreview.core.resources import resource
from linkreview.core.settings import Settings
from linkreview.results.report import charts
from linkreview.results.report.charts import Chart, IntervalDrawing
from linkreview.results.report.settings import publishable_settings
from linkreview.results.sheets import Sheet

_APPENDIX, _LONGEST_IN_PLACE = "Long tables", 45


@dataclass(frozen=True)
class Section:
    title: str
    text: tuple[str, ...] = ()
    charts: tuple[Chart, ...] = ()
    sheets: tuple[Sheet, ...] = ()
    drawings: tuple[IntervalDrawing, ...] = ()


def with_appendix(sections: Sequence[Section]) -> list[Section]:
    """Tables of many pages, such as those by area, go last, so that they do not bury the rest."""
    kept, long = [], list[Sheet]()
    for section in sections:
        long += (sheet for sheet in section.sheets if len(sheet.rows) > _LONGEST_IN_PLACE)
        sheets = (
            Sheet(sheet.title, notes=(f"Its {len(sheet.rows):,} rows are under “{_APPENDIX}”, below.",))
            if len(sheet.rows) > _LONGEST_IN_PLACE
            else sheet
            for sheet in section.sheets
        )
        kept.append(replace(section, sheets=tuple(sheets)))
    return kept + [Section(_APPENDIX, sheets=tuple(long))] * bool(long)


def render(settings: Settings, **report: object) -> str:
    """`report` holds what the template names: the title, the headlines, the sections and so on."""
    import jinja2

    loader = jinja2.FileSystemLoader(resource("report"))
    template = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    ).get_template("report.html")
    return template.render(report=report, settings=publishable_settings(settings), frame=charts, seed=settings.seed)
