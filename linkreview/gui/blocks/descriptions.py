"""A pair of records in words."""

import html
from collections.abc import Sequence

from linkreview.core.settings.design import Side
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.records.prepare import Records
from linkreview.gui.blocks.landscape import Landscape
from linkreview.gui.blocks.picture import Picture
from linkreview.gui.theme import colours
from linkreview.gui.widgets.text import shortened
from linkreview.review.differences import shown

_LONGEST_VALUE = 40
_MOST_FIELDS = 16
_WHOLE_NAME, _PARTS_OF_NAMES = ("full_name",), ("given_name", "family_name")


def person(records: Records, fields: Sequence[Field], side: Side, row: int) -> str:
    """A record's name; or in files without names, its first compared values."""
    kinds = [[field for field in fields if field.kind in kinds] for kinds in (_WHOLE_NAME, _PARTS_OF_NAMES)]
    columns = dict.fromkeys(getattr(field, side) for field in kinds[0][:1] or kinds[1] or fields[:3])
    return " ".join(filter(None, (shown(records.table, names, row) for names in columns))) or str(records.ids[row])


def side_by_side(landscape: Landscape, a: int, b: int) -> list[tuple[str, str, str]]:
    """Each compared field's name, and its value in the two records."""
    table_a, table_b = (records.table for records in landscape.records)
    return [(field.name, shown(table_a, field.a, a), shown(table_b, field.b, b)) for field in landscape.fields]


def pair_tooltip(picture: Picture, a: int, b: int, pair: int | None, weight: float | None, candidates: int) -> str:
    landscape = picture.landscape
    facts = [f"Weight {weight:.1f}"] if weight is not None else []
    if pair is not None and pair < candidates:
        facts.append("a candidate")
        if picture.probability is not None and pair < len(picture.probability):
            facts.append(f"probability {picture.probability[pair]:.3f}")
    elif pair is None and weight is not None and weight > landscape.fit.floor:
        facts.append("not compared: no blocking pass pairs these records")
    else:
        facts.append("not a candidate" if facts else "Not a candidate")
    if pair is not None and landscape.is_true is not None and landscape.is_true[pair]:
        facts.append("a true link")
    rows = [
        ("", f"A: {landscape.ids[0][a]}", f"B: {landscape.ids[1][b]}"),
        *side_by_side(landscape, a, b)[:_MOST_FIELDS],
    ]
    cell = '<td style="padding-right: 12px; white-space: pre; color: {}">{}</td>'
    inks = colours().muted, colours().text, colours().text
    lines = (
        "".join(
            cell.format(ink, html.escape(shortened(text, _LONGEST_VALUE))) for ink, text in zip(inks, row, strict=True)
        )
        for row in rows
    )
    return f'<b style="white-space: pre">{" · ".join(facts)}</b><table><tr>{"</tr><tr>".join(lines)}</tr></table>'
