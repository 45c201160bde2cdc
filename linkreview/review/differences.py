"""Two records side by side: a line for each field and each other column, with the differences marked and named."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from linkreview.engine.compare.levels import Agreement
from linkreview.engine.records.table import Table
from linkreview.project.journal.decisions import NO_ROW, Subject
from linkreview.review.evidence import FieldGuide

LONGEST_SHOWN = 300
Spans = tuple[tuple[int, int], ...]


class FieldLine(NamedTuple):
    """`texts` and `marks` are for A and for B. A column that was not compared has no `agreement`."""

    name: str
    texts: tuple[str, str]
    marks: tuple[Spans, Spans] = ((), ())
    finding: str = ""
    agreement: Agreement | None = None
    weight: float | None = None


def shown(table: Table, columns: Sequence[str], row: int) -> str:
    """The cells as typed, on one line. A dash keeps the place of a blank, so a day is not taken for a month."""
    cells = [] if row == NO_ROW else [table[name][row][: LONGEST_SHOWN + 1] for name in columns]
    is_date = len(cells) == 3 and all(cell.isdecimal() for cell in cells if cell)
    text = ("/" if is_date else " ").join(cell or "–" for cell in cells) if any(cells) else ""
    return " ".join(text[:LONGEST_SHOWN].split()) + ("…" if len(text) > LONGEST_SHOWN else "")


def summary(tables: Sequence[Table], fields: Sequence[FieldGuide], side: int, row: int) -> str:
    """A record in a line: the values that are compared."""
    return " · ".join(filter(None, {x.columns[side]: value_of(tables[side], x, side, row) for x in fields}.values()))


def value_of(table: Table, field: FieldGuide, side: int, row: int) -> str:
    """The field's main columns, or if they are blank its first alternative that is not."""
    return next(
        filter(None, (shown(table, names, row) for names in (field.columns[side], *field.alternatives[side]))), ""
    )


def marked(a: str, b: str) -> tuple[Spans, Spans]:
    """The stretches of each text that the other lacks, whatever their case."""
    edits = [edit for edit in Levenshtein.opcodes(_folded(a), _folded(b)) if edit.tag != "equal"]
    return (
        tuple((edit.src_start, edit.src_end) for edit in edits if edit.src_end > edit.src_start),
        tuple((edit.dest_start, edit.dest_end) for edit in edits if edit.dest_end > edit.dest_start),
    )


def field_lines(
    tables: Sequence[Table],
    fields: Sequence[FieldGuide],
    subject: Subject,
    levels: Sequence[int] | None,
    weights: Sequence[float] | None = None,
    used: Sequence[Sequence[int]] | None = None,
) -> list[FieldLine]:
    """`levels`, `weights` and the groups of columns that were `used` are the pair's, by field. A record has none."""
    lines = []
    for i, field in enumerate(fields):
        groups = used[i] if used and levels and field.agreement[levels[i]] != Agreement.MISSING else (0, 0)
        columns = [(field.columns[side], *field.alternatives[side])[groups[side]] for side in (0, 1)]
        a, b = (shown(*each) for each in zip(tables, columns, subject, strict=True))
        if levels is None:
            lines.append(FieldLine(field.name, (a, b), agreement=Agreement.MISSING))
            continue
        agreement, finding = field.agreement[levels[i]], field.level_names[levels[i]]
        marks = (
            marked(a, b) if agreement == Agreement.CLOSE and not (any(groups) and field.kind == "date") else ((), ())
        )
        # Letters that differ all over, as in swapped names or a nickname, are clearer named than marked.
        if sum(end - start for spans in marks for start, end in spans) > 0.6 * (len(a) + len(b)):
            marks = (), ()
        if any(groups):
            others = {side: " ".join(columns[side]).replace("_", " ") for side in (0, 1) if groups[side]}
            named = [f"{name} in {'AB'[side]}" for side, name in others.items()]
            finding += ", by " + (others[0] if others.get(0) == others.get(1) else " and ".join(named))
            # The main columns stay in view, after the values that counted.
            main = [shown(tables[side], field.columns[side], subject[side]) * (side in others) for side in (0, 1)]
            a, b = (text + f" ({field.name}: {own})" * bool(own) for text, own in zip((a, b), main, strict=True))
        lines.append(FieldLine(field.name, (a, b), marks, finding, agreement, None if weights is None else weights[i]))
    return lines


def other_lines(tables: Sequence[Table], fields: Sequence[FieldGuide], subject: Subject) -> list[FieldLine]:
    """The columns that were not compared. Those with the same name in both files share a line."""
    others = [
        [
            name
            for name in table.columns
            if not any(name in (*field.columns[side], *field.restated(side)) for field in fields)
        ]
        for side, table in enumerate(tables)
    ]
    lines = []
    for name in dict.fromkeys([*others[0], *others[1]]):
        a, b = (shown(tables[side], [name], subject[side]) if name in others[side] else "" for side in (0, 1))
        lines.append(FieldLine(name, (a, b)))
    return lines


def _folded(text: str) -> str:
    """Lower case of the same length, so that places in it are places in the text."""
    return "".join(letter.lower()[0] for letter in text)
