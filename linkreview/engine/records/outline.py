"""Which rows of a sheet or text file are the header and the records, and which are titles, totals and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from linkreview.core.errors import InputError
from linkreview.engine.records.source import Skipped

Row = Sequence[str]
SAMPLE_ROWS = 200

_NOTE = re.compile(r"\W*(?:notes?|sources?|quelle|anmerkung|fuente|źródło)\s*:", re.IGNORECASE)
TOTAL_WORDS = (
    "(?:grand |sub[- ]?|sous[- ])?totals?|(?:sub)?totaal|(?:sub)?totale|totalt|gesamt(?:summe)?|insgesamt|zwischensumme"
    "|razem|celkem|(?:ara )?toplam|итого|всего|المجموع|[合总總小][计計]"
)
_TOTAL = re.compile(rf"\W*(?:{TOTAL_WORDS})\W*", re.IGNORECASE)
_TOTAL_OF = re.compile(rf"\W*(?:{TOTAL_WORDS})\W.*|.*\W(?:{TOTAL_WORDS})\W*", re.IGNORECASE)
_FOOTER = re.compile(
    rf"\W*(?:{TOTAL_WORDS}"
    # These are also names, so no other word may follow them.
    r"|(?:sum|summe|count)(?=[\W\d]*$| of )"
    r"|n\s*=|end of|eof$|trailer$|generated|exported|printed|page \d|\d[\d,. ]* (?:rows?|records?))(?!\w)",
    re.IGNORECASE,
)
_ID_HEADING = re.compile(r"(.*[_ ])?id([_ ]?\w)?", re.IGNORECASE)
_PERSONAL_HEADING = re.compile(
    r"((first|given|middle|last|family|full|fore|sur|vor|nach|familien)[_ ]?)?name|(pr[eé])?nom|nombres?|apellidos?"
    r"|(cog|sobre)?nome|(voor|achter)?naam|imi[eę]|nazwisko|имя|фамилия|soyad[ıi]?|姓名|氏名|الاسم"
    r"|sex[eo]?|gender|geschlecht|geslacht|sesso|age|alter|edad|idade|leeftijd"
    r"|dob|born|.*(birth|geburt|geboorte|naissance|nacimiento|nascita).*",
    re.IGNORECASE,
)
_DIGIT, _WORD = re.compile(r"\d+"), re.compile(r"[^\W\d]+")
_SHAPES = str.maketrans(digits + ascii_lowercase + ascii_uppercase, "9" * 10 + "a" * 26 + "A" * 26)
# A heading or a value is short. The rest of a long cell would only take time.
_LOOKED_AT = 100
_UNIT = re.compile(r"[-=]+|\(\D*\)|\[\D*\]|years?|[dmy]{2,4}([-/.]?[dmy]{2,4}){1,2}", re.IGNORECASE)
_NUMBER_OR_DATE = re.compile(r"[+-]?\d[\d.,/: -]*")


class NoRecords(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} holds no records. Check that it is the right file, and which row is its header.")


class Header(NamedTuple):
    """`place` is the header's among the rows, if there is one, and `first` that of the row after it."""

    place: int | None
    first: int
    cells: list[str]


class Likeness(NamedTuple):
    """How many of a row's cells are `like` the values under them, and how many are `unlike`. Many say neither."""

    like: float
    unlike: float

    @property
    def is_record(self) -> bool:
        return self.like > self.unlike

    @property
    def names_columns(self) -> bool:
        return self.unlike > self.like


def filled(row: Row) -> int:
    return len(list(filter(str.strip, row)))


def used_width(row: Row) -> int:
    return max((place + 1 for place, cell in enumerate(row) if cell.strip()), default=0)


def find_header(rows: Sequence[Row], header_row: int | None = None) -> Header:
    """Among the first rows. `header_row` counts from 1, and is 0 if there is none."""
    if header_row == 0 or (header_row or 0) > len(rows):
        return Header(None, header_row or 0, [])
    if header_row:
        return _two_rows(rows, header_row - 1) or Header(header_row - 1, header_row, list(rows[header_row - 1]))
    counts = [filled(row) for row in rows]
    usual = sorted(count for count in counts if count)
    if not usual:
        return Header(None, len(rows), [])
    # A header names nearly every column, so it is as full as the fuller records. Titles are not.
    typical = usual[len(usual) * 3 // 4]
    enough = [place for place, count in enumerate(counts) if count > max(typical * 0.6, typical > 1)]
    first = enough[0]
    for place in enough[1:20]:
        if _is_header_under(rows[first:place], rows[place], rows[place + 1 :]):
            first = place
    is_record = likeness(rows[first], rows[first + 1 :]).is_record
    for upper in (first - 2, first - 1) if is_record else (first - 1, first):
        if header := _two_rows(rows, upper, lower_may_be_full=upper == first):
            return header
    if not is_record:
        return Header(first, first + 1, list(rows[first]))
    # With no header, the sparse rows above may be records too.
    above = (place for place in range(first) if len(rows[place]) == len(rows[first]))
    return Header(None, next((place for place in above if likeness(rows[place], rows[first:]).like >= 1), first), [])


def _is_header_under(above: Sequence[Row], row: Row, below: Sequence[Row]) -> bool:
    """Whether the rows above are comments, or narrower lines such as `Region,North`, and this one names columns."""
    if any(_NUMBER_OR_DATE.fullmatch(cell.strip()) for cell in row):
        return False
    narrower = max(map(used_width, above)) < filled(row) and 2 * sum(len(r) >= len(row) for r in below) > len(below)
    comments = all(line[0].startswith("#") for line in above if filled(line))
    return (narrower or comments) and likeness(row, below).names_columns


def _two_rows(rows: Sequence[Row], place: int, lower_may_be_full: bool = True) -> Header | None:
    """A header of merged cells, such as `Birth` over `Date` and `Place`: each row fills gaps in the other."""
    if not 0 <= place < len(rows) - 2 or filled(rows[place]) < 2:
        return None
    pairs = [(upper.strip(), lower.strip()) for upper, lower in zip_longest(*rows[place : place + 2], fillvalue="")]
    spanned = any(before[0] and before[1] and not upper and lower for before, (upper, lower) in pairwise(pairs))
    if not spanned or likeness(rows[place], rows[place + 2 :]).is_record:
        return None
    like, unlike = likeness(rows[place + 1], rows[place + 2 :])
    if like or not (any(upper and not lower for upper, lower in pairs) or (lower_may_be_full and unlike)):
        return None
    cells, group = [], ""
    for upper, lower in pairs:
        group = upper or (group if lower else "")
        cells.append(lower if group.casefold() in lower.casefold() else f"{group} {lower}".strip())
    return Header(place, place + 2, cells)


def likeness(row: Row, below: Sequence[Row]) -> Likeness:
    """A record's values recur under it, or have the shape of those there. A heading is words over numbers or codes."""
    like = unlike = 0.0
    others = [other for other in below if other != row and filled(other) > (len(row) > 2) and not is_subtotal(other)]
    for place, cell in enumerate(cell.strip()[:_LOOKED_AT] for cell in row):
        cells = [text for other in others if place < len(other) and (text := other[place].strip()[:_LOOKED_AT])]
        if not cell:
            continue
        if cell in cells or (not _NUMBER_OR_DATE.fullmatch(cell) and _stem(cell) in map(_stem, cells)):
            like += 1
        elif _ID_HEADING.fullmatch(cell):
            unlike += 2
        elif _PERSONAL_HEADING.fullmatch(cell):
            unlike += 1.5  # less, as Age and Born are also names
        elif sum(bool(_DIGIT.search(text)) for text in cells) <= 0.8 * len(cells):
            # A column of a few codes would have shown this one again.
            unlike += 0.5 * (0 < 10 * len(set(cells)) <= len(cells))
        elif not _DIGIT.search(cell):
            unlike += 1
        elif _shape(cell) in map(_shape, cells):
            like += 1
        elif _NUMBER_OR_DATE.fullmatch(cell) or cell[0].isdigit():
            like += 0.5
        else:
            unlike += 0.5 * all(map(_NUMBER_OR_DATE.fullmatch, cells))
    return Likeness(like, unlike)


def _stem(cell: str) -> str:
    """`id9` for both `id1` and `id250`."""
    return _DIGIT.sub("9", cell)


def _shape(cell: str) -> str:
    """`A999` for `B041`, and `99 a a` for `12 High Street`."""
    return (_WORD.sub("a", cell) if " " in cell else cell).translate(_SHAPES)


def is_about_people(header: Row) -> bool:
    return sum(bool(_PERSONAL_HEADING.fullmatch(cell.strip()[:_LOOKED_AT])) for cell in header) > 1


def count_labels(rows: Sequence[Row]) -> int:
    """How many of the rows under a header still describe the columns, with labels or units."""
    count = 0
    while count < min(len(rows) - 1, 3):
        like, unlike = likeness(rows[count], rows[count + 1 :])
        if not (_is_units(rows[count]) or (not like and unlike >= 2)):
            break
        count += 1
    return count


def _is_units(row: Row) -> bool:
    """A rule of dashes, or a row such as `(years)`, `dd/mm/yyyy`."""
    return filled(row) > 0 and all(_UNIT.fullmatch(cell) for cell in row if cell)


def count_footer(last_rows: Sequence[Row], width: int, footer_rows: int | None) -> int:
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
        elif is_subtotal(row) or _is_total(row, width) or (len(row) == 1 < width and not row[0].strip().isalnum()):
            footer = count
        elif filled(row) > 1 or width < 3 or taken > 10 or re.fullmatch(r"\S*\d\S*", "".join(row).strip()):
            break
    return footer


def is_subtotal(row: Row) -> bool:
    """Whether the row is a total wherever it stands: `Subtotal,298`, `North total,,298` or `Total,600,persons`."""
    label, *rest = [cell[:_LOOKED_AT] for cell in map(str.strip, row) if cell] or [""]
    is_total = _TOTAL.fullmatch(label)
    if not (is_total or _TOTAL_OF.fullmatch(label)):
        return False
    figures = [bool(_NUMBER_OR_DATE.fullmatch(cell)) for cell in rest]
    if is_total:
        # One word may follow the figures, or come before them in a row with gaps: `Subtotal,North,,298`.
        return figures.count(False) <= 1 and (all(figures[:1]) or (any(figures) and len(rest) + 1 < len(row)))
    return any(figures) and all(figures) and len(rest) + 1 < len(row)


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
