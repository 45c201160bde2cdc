"""The follow-up cases as sheets to print: each area starts a page, and each case has its household and its boxes."""

from html import escape
from itertools import groupby

from linkreview.project.journal.decisions import NO_ROW, RESIDENCE, Subject, is_pair
from linkreview.review.differences import shown
from linkreview.review.follow_up import DIFFERENT, OF_A_RECORD, SAME, cases_by_area, question
from linkreview.review.session import Review

_STYLE = """
body { font: 10.5pt sans-serif; max-width: 19cm; margin: auto }
section + section { break-before: page }
article { border: 1px solid; padding: 0 3mm; margin: 3mm 0; break-inside: avoid }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: 1px 6px 1px 0 }
th { font-size: 8.5pt; font-weight: normal }
p { margin: 2mm 0 }
span { white-space: nowrap; margin-right: 4mm }
.asked { font-weight: bold }
"""
_BLANK = "…" * 12


def follow_up_sheets(review: Review) -> str:
    """One HTML page that needs no other file."""
    sections = []
    for area, cases in groupby(cases_by_area(review), key=lambda each: each[0]):
        own, where = [case for _, case in cases], f", area {escape(area)}" if area else ""
        # An area can run to several pages, so each case says where it belongs.
        articles = [
            _case(review, case, f"Confidential. Case {number:,} of {len(own):,}{where}")
            for number, case in enumerate(own, 1)
        ]
        title = f"Field follow-up{where}"
        intro = f"Each question is about the person in bold.</p><p>Interviewer {_BLANK} Date {_BLANK}"
        sections.append(f"<section><h2>{title}</h2><p>{intro}</p>{''.join(articles)}</section>")
    head = f'<meta charset="utf-8"><title>Field follow-up</title><style>{_STYLE}</style>'
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>{"".join(sections)}</body></html>\n'


def _case(review: Review, case: Subject, label: str) -> str:
    households = "".join(_household(review, side, row) for side, row in enumerate(case) if row != NO_ROW)
    codes = [code for code in review.band.outcomes if code.means != "follow_up"]
    of_a_record = [*OF_A_RECORD, *(x.name for x in codes if x.means not in RESIDENCE)]
    lines = [
        f"<b>{escape(question(review, case))}</b>",
        f"Answer: {_boxes([SAME, DIFFERENT] if is_pair(case) else of_a_record)}",
        f"Residence: {_boxes([code.name for code in codes if code.means in RESIDENCE])}",
        ("" if is_pair(case) else f"Other id {_BLANK} ") + f"Note {_BLANK * 2}",
    ]
    return f"<article><p><small>{label}</small></p>{households}{''.join(f'<p>{line}</p>' for line in lines)}</article>"


def _household(review: Review, side: int, row: int) -> str:
    """The person asked about is in bold."""
    records, (own, shared) = review.journal.records[side], review.household_columns
    columns = [each for each in own if each.columns[side]]
    values = ((each.name.replace("_", " "), shown(records.table, each.columns[side], row)) for each in shared)
    home = " · ".join(f"{name}: {value}" for name, value in values if value)
    rows = ["<tr>" + "".join(f"<th>{escape(name)}</th>" for name in ("id", *(each.name for each in columns))) + "</tr>"]
    for member in review.households[side].members(row).tolist():
        texts = [records.ids[member], *(shown(records.table, each.columns[side], member) for each in columns)]
        opening = '<tr class="asked">' if member == row else "<tr>"
        rows.append(opening + "".join(f"<td>{escape(text)}</td>" for text in texts) + "</tr>")
    return f"<p>{escape(records.table.name)} · {escape(home)}</p><table>{''.join(rows)}</table>"


def _boxes(names: list[str]) -> str:
    return " ".join(f"<span>☐ {escape(name)}</span>" for name in names)
