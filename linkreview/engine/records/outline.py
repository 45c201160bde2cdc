"""Which rows of a sheet or text file are the header and the records, and which are titles, totals and notes."""

import re
from collections import Counter
from collections.abc import Sequence

from linkreview.core.errors import InputError
from linkreview.engine.records.source import Skipped

Row = Sequence[str]
SAMPLE_ROWS = 200

_NOTE = re.compile(r"\W*(?:notes?|sources?|quelle|anmerkung|fuente|źródło)\s*:", re.IGNORECASE)
_FOOTER = re.compile(
    r"\W*(?:(?:grand |sub)?totals?|totaal|totale|totalt|gesamt|insgesamt|razem|celkem|toplam"
    r"|итого|всего|المجموع|[合总總][计計]"
    # These are also names, so no other word may follow them.
    r"|(?:sum|summe|count)(?=[\W\d]*$| of )"
    r"|n\s*=|end of|eof$|trailer$|generated|exported|printed|page \d|\d[\d,. ]* (?:rows?|records?))(?!\w)",
    re.IGNORECASE,
)
_COMMON_NAME = re.compile(r"(.*[_ ])?id|\w*[_ ]?name|sex|age|dob", re.IGNORECASE)
_UNIT = re.compile(r"[-=]+|\(\D*\)|\[\D*\]|years?|[dmy]{2,4}([-/.]?[dmy]{2,4}){1,2}", re.IGNORECASE)
_NUMBER_OR_DATE = re.compile(r"[+-]?\d[\d.,/: -]*")


class NoRecords(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} holds no records. Check that it is the right file, and which row is its header.")


def filled(row: Row) -> int:
    return len([cell for cell in row if cell.strip()])


def used_width(row: Row) -> int:
    return max((place + 1 for place, cell in enumerate(row) if cell.strip()), default=0)


def find_header(rows: Sequence[Row], header_row: int | None = None) -> tuple[int | None, int]:
    """The place of the header among the first rows, if there is one, and of the first row after it."""
    if header_row is not None:
        return (header_row - 1 if header_row else None), header_row
    counts = [filled(row) for row in rows]
    usual = sorted(count for count in counts if count)
    if not usual:
        return None, len(rows)
    # A header names nearly every column, so it is as full as the fuller records. Titles are not.
    typical = usual[len(usual) * 3 // 4]
    enough = [place for place, count in enumerate(counts) if count > max(typical * 0.6, typical > 1)]
    first = enough[0]
    for place in enough[1:20]:
        if _is_header_under(rows[first:place], rows[place], rows[place + 1 :]):
            first = place
    return (None, first) if looks_like_record(rows[first], rows[first + 1 :]) else (first, first + 1)


def _is_header_under(above: Sequence[Row], row: Row, below: Sequence[Row]) -> bool:
    """Whether the rows above are comments, or narrower lines such as `Region,North`, and this one names columns."""
    if any(_NUMBER_OR_DATE.fullmatch(cell.strip()) for cell in row):
        return False
    narrower = max(map(used_width, above)) < filled(row) and 2 * sum(len(r) >= len(row) for r in below) > len(below)
    comments = all(line[0].startswith("#") for line in above if line)
    return (narrower or comments) and looks_like_record(row, below) is False


def looks_like_record(row: Row, below: Sequence[Row]) -> bool | None:
    """Whether the row has a number or date wherever the rows below do.

    If they are all words, it is a record if most of its words recur under it, and otherwise None: there is no telling.
    """
    if any(_COMMON_NAME.fullmatch(cell.strip()) for cell in row):
        return False
    numeric = []
    for place, cell in enumerate(row):
        cells = [other[place].strip() for other in below if place < len(other) and other[place].strip()]
        if cell.strip() and cells and sum(bool(_NUMBER_OR_DATE.fullmatch(c)) for c in cells) > 0.8 * len(cells):
            numeric.append(bool(_NUMBER_OR_DATE.fullmatch(cell.strip())))
    if numeric:
        return all(numeric)
    others = [other for other in below if other != row]
    recurring = sum(
        bool(cell) and any(cell in other[place : place + 1] for other in others) for place, cell in enumerate(row)
    )
    return True if 2 * recurring > len(row) else None


def is_units(row: Row) -> bool:
    """A rule of dashes, or a row such as `(years)`, `dd/mm/yyyy`."""
    return filled(row) > 0 and all(_UNIT.fullmatch(cell) for cell in row if cell)


def count_footer(last_rows: Sequence[Row], width: int, footer_rows: int | None = None) -> int:
    """How many of the last rows are not records. A record that holds only an id is still a record."""
    footer = taken = 0
    for count, row in enumerate(reversed(last_rows), 1):
        if not filled(row):
            # Sparse rows that an empty row sets apart from the table are notes.
            footer = count if footer_rows is None or taken <= footer_rows else footer
            continue
        taken += 1
        if footer_rows is not None:
            if taken > footer_rows:
                break
            footer = count
        elif _is_total(row, width) or (len(row) == 1 < width and not row[0].strip().isalnum()):
            footer = count
        elif filled(row) > 1 or width < 3 or taken > 10 or re.fullmatch(r"\S*\d\S*", "".join(row).strip()):
            break
    return footer


def _is_total(row: Row, width: int) -> bool:
    label, *figures = (cell.strip() for cell in row if cell.strip())
    if not _FOOTER.match(label):
        return bool(_NOTE.match(label))
    return all(_NUMBER_OR_DATE.fullmatch(cell) for cell in figures) or (
        ":" in label and len(figures) == 1 and width > 2
    )


def skipped_around(above: int, last_record: int, footer: Sequence[Row]) -> tuple[Skipped, ...]:
    """In lines of the file. Empty lines at its very end are not worth a mention."""
    below = max((place + 1 for place, row in enumerate(footer) if filled(row)), default=0)
    both = (
        Skipped("above the table", above, 1, above),
        Skipped("below the table", below, last_record + 1, last_record + below),
    )
    return tuple(skipped for skipped in both if skipped.count)


def column_names(header: Row, width: int) -> list[str]:
    """Every column gets a name of its own: the second `age` is `age_2`, and an unnamed third column is `column_3`."""
    given = [" ".join(cell.replace("\ufeff", "").split()) for cell in header[:width]]
    given += [""] * (width - len(given))
    names: list[str] = []
    taken, seen = set(given), Counter[str]()
    for place, name in enumerate(given, 1):
        seen[name] += 1
        if not name or seen[name] > 1:
            name = f"{name}_{seen[name]}" if name else f"column_{place}"
            while name in taken:
                name += "_"
            taken.add(name)
        names.append(name)
    return names
