"""A spreadsheet runs some CSV cells as formulas. An apostrophe in front keeps them text, and is undone on reading."""

import re

# A cell that starts with apostrophes already gets one more, so that undoing is exact.
_RISKY = re.compile(r"'*[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_GUARDED_NUMBER = re.compile(r'="(\d+)"')


def escaped(cell: str) -> str:
    return f"'{cell}" if _RISKY.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell


def unescaped(cell: str) -> str:
    """Also undoes `="007"`, with which other programs guard leading zeros."""
    if cell.startswith("'") and _RISKY.match(cell):
        return cell[1:]
    number = _GUARDED_NUMBER.fullmatch(cell)
    return number[1] if number else cell
