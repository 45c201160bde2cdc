"""The follow-up cases as sheets to print: each area starts a page, and each case has its household and its boxes."""

from html import escape
from itertools import groupby

from linkreview.project.journal.decisions import NO_ROW, RESIDENCE, Subject, is_pair
from linkreview.review.differences import shown
from linkreview.review.follow_up import DIFFERENT, OF_A_RECORD, SAME, cases_by_area, question
from linkreview.review.session import Review

_STYLE = """
@page { size: A4; margin: 14mm }
body { font: 10.5pt sans-serif; max-width: 18cm; margin: auto }
section + section { break-before: page }
article { border: 1px solid; padding: 0 3mm; margin: 3mm 0; break-inside: avoid }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: 1px 6px 1px 0 }
th { font-size: 8.5pt; font-weight: normal }
th[colspan] { font-size: inherit; font-style: italic; padding-top: 2mm }
p { margin: 2mm 0 }
label { display: inline-block; margin-right: 4mm; line-height: 1.5 }
.asked { font-weight: bold }
.lines { display: flex; gap: 2mm; margin-top: 6mm; white-space: nowrap }
.lines span { flex: 1; border-bottom: 1px dotted }
"""


def follow_up_sheets(review: Review) -> str:
    """One HTML page that needs no other file."""
    sections = []
    for area, cases in groupby(cases_by_area(review), key=lambda each: each[0]):
        own = [case for _, case in cases]
        where = escape(f" ({review.area[1]}: {area})") if review.area and area else ""
        # An area can run to several pages, so each case says where it belongs.
        articles = [
            _case(review, case, f"Confidential. Case {number:,} of {len(own):,}{where}")
            for number, case in enumerate(own, 1)
        ]
        intro = f"<p>Each question is about the person in bold.</p>{_to_write('Interviewer', 'Date')}"
        sections.append(f"<section><h2>Field follow-up{where}</h2>{intro}{''.join(articles)}</section>")
    head = f'<meta charset="utf-8"><title>Field follow-up</title><style>{_STYLE}</style>'
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>{"".join(sections)}</body></html>\n'


def _case(review: Review, case: Subject, label: str) -> str:
    codes = [code for code in review.band.outcomes if code.means != "follow_up"]
    of_a_record = [*OF_A_RECORD, *(x.name for x in codes if x.means not in RESIDENCE)]
    lines = [
        f"<b>{escape(question(review, case))}</b>",
        f"Answer: {_boxes([SAME, DIFFERENT] if is_pair(case) else of_a_record)}",
        f"Residence: {_boxes([code.name for code in codes if code.means in RESIDENCE])}",
    ]
    to_write = (
        _to_write("Note") if is_pair(case) else _to_write("Address on census day") + _to_write("Other id", "Note")
    )
    asked = "".join(f"<p>{line}</p>" for line in lines)
    return f"<article><p><small>{label}</small></p>{_households(review, case)}{asked}{to_write}</article>"


def _households(review: Review, case: Subject) -> str:
    """One table, so that the two files' columns line up. The person asked about is in bold."""
    (own, shared), people = review.household_columns, [(side, row) for side, row in enumerate(case) if row != NO_ROW]
    columns = [each for each in own if any(each.columns[side] for side, _ in people)]
    headings = ("id", *(each.name.replace("_", " ") for each in columns))
    rows = ["<tr>" + "".join(f"<th>{escape(name)}</th>" for name in headings) + "</tr>"]
    for side, row in people:
        records = review.journal.records[side]
        values = ((each.name.replace("_", " "), shown(records.table, each.columns[side], row)) for each in shared)
        home = " · ".join([records.table.name, *(f"{name}: {value}" for name, value in values if value)])
        rows.append(f'<tr><th colspan="{len(headings)}">{escape(home)}</th></tr>')
        for member in review.households[side].members(row).tolist():
            texts = [records.ids[member], *(shown(records.table, each.columns[side], member) for each in columns)]
            opening = '<tr class="asked">' if member == row else "<tr>"
            rows.append(opening + "".join(f"<td>{escape(text)}</td>" for text in texts) + "</tr>")
    return f"<table>{''.join(rows)}</table>"


def _boxes(names: list[str]) -> str:
    return " ".join(f"<label>☐ {escape(name[:1].upper() + name[1:])}</label>" for name in names)


def _to_write(*labels: str) -> str:
    return '<p class="lines">' + "".join(f"{label}<span></span>" for label in labels) + "</p>"
