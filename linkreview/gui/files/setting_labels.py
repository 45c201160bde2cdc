"""What was understood about a file or a column, in words."""

from linkreview.engine.records.column_profiles import Profile
from linkreview.engine.records.delimited import SEPARATORS
from linkreview.engine.records.readers import FORMAT_NAMES
from linkreview.engine.records.source import Understood

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "windows-1252": "Western (Windows-1252)",
    "windows-1250": "Central European (Windows-1250)",
    "windows-1251": "Cyrillic (Windows-1251)",
    "windows-1253": "Greek (Windows-1253)",
    "windows-1254": "Turkish (Windows-1254)",
    "windows-1255": "Hebrew (Windows-1255)",
    "windows-1256": "Arabic (Windows-1256)",
    "windows-1257": "Baltic (Windows-1257)",
    "iso-8859-2": "Central European (ISO-8859-2)",
    "iso-8859-15": "Western (ISO-8859-15)",
    "macroman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "gb18030": "Chinese (GB18030)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
}


def encoding_name(encoding: str) -> str:
    return ENCODINGS.get(encoding.removesuffix("-sig"), encoding.upper())


def separator_name(separator: str) -> str:
    return SEPARATORS.get(separator, "Space" if separator == " " else separator)


def how_read(understood: Understood) -> str:
    parts = [FORMAT_NAMES[understood.format]] if understood.format else []
    if understood.separator:
        parts = [f"{separator_name(understood.separator)}-separated"]
    if understood.encoding:
        parts.append(encoding_name(understood.encoding))
    if understood.sheet:
        parts.append(f"sheet ‘{understood.sheet}’")
    if understood.header_row not in (None, 1):
        parts.append(f"header on line {understood.header_row}" if understood.header_row else "no header")
    if skipped := sum(rows.count for rows in understood.skipped):
        parts.append(f"{skipped:,} skipped")
    return ", ".join(parts)


def filled(profile: Profile) -> str:
    """Never rounded to 100% or 0%, which would hide a few blanks or values."""
    percent = round(100 * profile.completeness)
    return f"{min(max(percent, 1), 99) if 0 < profile.filled < profile.rows else percent}%"


def commonest(profile: Profile, most: int = 3) -> str:
    return ", ".join(value[:40] for value, _ in profile.commonest[:most])


def commonest_with_counts(profile: Profile) -> str:
    return ", ".join(f"{value[:40]} ({count:,})" for value, count in profile.commonest[:5]) or "nothing"
