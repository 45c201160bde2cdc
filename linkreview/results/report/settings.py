"""The settings as the report prints them, with nothing that could quote a record."""

import re
from collections.abc import Collection

from linkreview.core.settings import Settings, to_toml
from linkreview.core.settings.files import FileSettings


def publishable_settings(settings: Settings) -> str:
    """As TOML, shortened for print: short lists are on one line, and empty lists and tables are left out."""
    toml = to_toml(_without_values(settings))
    toml = re.sub(r"\[\n(.*?),\n\]", lambda items: f"[{_one_line(items[1])}]", toml, flags=re.DOTALL)
    toml = re.sub(r"^\w+ = \[\]\n", "", toml, flags=re.MULTILINE)
    return re.sub(r"^\[[\w.]+\]\n\n", "", toml, flags=re.MULTILINE)


def _one_line(items: str) -> str:
    """Lists of names fit on a line. Lists of tables stay as they are."""
    return f"\n{items},\n" if "{" in items else " ".join(line.strip() for line in items.splitlines())


def _without_values(settings: Settings) -> Settings:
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
