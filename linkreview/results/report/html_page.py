"""The report as one HTML file that needs nothing else, and from which nothing runs."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from linkreview.core.resources import resource
from linkreview.core.settings import Settings, to_toml
from linkreview.core.settings.files import FileSettings
from linkreview.results.report import charts
from linkreview.results.report.charts import Chart, IntervalDrawing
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
    toml = to_toml(without_values(settings))
    compact = re.sub(r"\[\n(.*?),\n\]", lambda items: f"[{_one_line(items[1])}]", toml, flags=re.DOTALL)
    compact = re.sub(r"^\w+ = \[\]\n", "", compact, flags=re.MULTILINE)
    compact = re.sub(r"^\[[\w.]+\]\n\n", "", compact, flags=re.MULTILINE)
    return template.render(report=report, settings=compact, frame=charts, seed=settings.seed)


def _one_line(items: str) -> str:
    """Lists of names fit on a line. Lists of tables stay as they are."""
    return f"\n{items},\n" if "{" in items else " ".join(line.strip() for line in items.splitlines())


def without_values(settings: Settings) -> Settings:
    """Placeholders, recodes, filters and the reasons for suggestions can all quote records."""

    def hidden(values: Collection[str]) -> tuple[str, ...]:
        return (f"({len(values)} withheld)",) if values else ()

    def file(own: FileSettings) -> FileSettings:
        return own.replace(
            recodes=tuple(
                each.replace(table=dict.fromkeys(hidden(each.table), ""), why="") for each in own.recodes or ()
            ),
            derived=tuple(each.replace(why="") for each in own.derived or ()),
            filter=tuple(each.replace(values=hidden(each.values)) for each in own.filter),
        )

    design = settings.design
    if design:
        design = design.replace(
            who_counts=tuple(each.replace(values=hidden(each.values)) for each in design.who_counts),
            in_movers=hidden(design.in_movers),
            out_movers=hidden(design.out_movers),
        )
    return settings.replace(
        a=file(settings.a),
        b=file(settings.b),
        fields=tuple(each.replace(missing=hidden(each.missing or ()), why="") for each in settings.fields or ()),
        left_out=tuple(each.replace(why="not compared") for each in settings.left_out),
        passes=tuple(each.replace(why="") for each in settings.passes or ()),
        design=design,
    )
