"""A table in each format that can be written. Text stays text, and the same table gives the same bytes."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.engine.records.formulas import escaped
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column
from linkreview.results.writers.cells import Columns, Typed, as_texts, batches, row_count, side_by_side, typed

Writer = Callable[[Path, str, Columns, Progress], None]

_NEEDS_QUOTES = b',"\n\r'
_RESERVED = re.compile(
    r"_all|_b|_coef|_cons|_n|_pi|_pred|_rc|_se|_skip|byte|double|float|if|in|int|long|str\d+|strl|using|with"
    r"|all|and|by|eq|ge|gt|le|lt|ne|not|or|to",
    re.IGNORECASE,
)


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"{path}: the name must end in one of {', '.join(WRITERS)}, which sets the format.")
    return WRITERS[path.suffix.lower()]


def _write_csv(path: Path, name: str, columns: Columns, progress: Progress) -> None:
    table = typed(columns)
    with path.open("wb") as file:
        file.write(_csv_lines(typed({column: [column] for column in table}), range(1)))
        file.writelines(progress.map(partial(_csv_lines, table), batches(table, name, progress)))


def _csv_lines(table: Typed, rows: range) -> bytes:
    pieces: list[Strings | str] = []
    for cells in table.values():
        texts = as_texts(cells, rows)
        pieces += [_guarded(texts) if isinstance(cells, Column) else texts, ","]
    return side_by_side(*pieces[:-1], "\n").data.tobytes()


def _guarded(texts: Strings) -> Strings:
    """Kept from being taken for formulas, and quoted where they must be."""
    risky = texts.starting(b"'=+-@\t\r")
    texts = texts.replaced(risky, map(escaped, texts[risky]))
    whole = texts.data.tobytes()
    if not any(mark in whole for mark in _NEEDS_QUOTES):
        return texts
    quoted = texts.matching(f"[{_NEEDS_QUOTES.decode()}]")
    texts = texts.substituted('"', '""', texts.holding('"'))
    return texts.replaced(quoted, side_by_side('"', texts.take(np.flatnonzero(quoted)), '"'))


def _write_excel(path: Path, name: str, columns: Columns, progress: Progress) -> None:
    from linkreview.results.writers.workbook import write_workbook

    write_workbook(path, name, columns, progress)


def _write_parquet(path: Path, name: str, columns: Columns, progress: Progress) -> None:
    import pyarrow.parquet

    progress.report(f"Writing {name}")
    table = typed(columns)
    arrays = {
        column: as_texts(cells, range(row_count(table))).arrow().cast(pa.string())
        if isinstance(cells, Column)
        else pa.array(cells, from_pandas=True)
        for column, cells in table.items()
    }
    with path.open("wb") as file:
        pyarrow.parquet.write_table(pa.table(arrays), file)


def _variable_names(columns: Columns) -> list[str]:
    """Names that both Stata and SPSS take. The real names become the variables' labels."""
    from anyascii import anyascii

    names: dict[str, str] = {}
    for column in columns:
        stem = re.sub(r"\W", "_", anyascii(column))
        stem = stem if stem[:1].isalpha() and not _RESERVED.fullmatch(stem) else f"v_{stem}"
        name, copy = stem[:32], 1
        while name.lower() in names:
            copy += 1
            name = f"{stem[:27]}_{copy}"
        names[name.lower()] = name
    return list(names.values())


def _write_statistical(extension: str, path: Path, name: str, columns: Columns, progress: Progress) -> None:
    import pandas as pd
    import pyreadstat

    progress.report(f"Writing {name}")
    arrays = (cells.cells() if isinstance(cells, Column) else cells for cells in typed(columns).values())
    frame = pd.DataFrame(dict(zip(_variable_names(columns), arrays, strict=True)))
    labels = [column[:80] for column in columns]
    # Stata 14's format, 118, opens in every edition. The default, 119, opens only in Stata/MP.
    version = {"version": 14} if extension == "dta" else {}
    try:
        getattr(pyreadstat, f"write_{extension}")(frame, path, column_labels=labels, **version)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"{name} cannot be written: {error}. Check the disk's free space, or use .csv.") from None
    _fix_time_stamp(path)


def _fix_time_stamp(path: Path) -> None:
    with path.open("r+b") as file:
        header = file.read(256)
        header = re.sub(rb"[ \d]\d \w{3} \d{4} \d\d:\d\d(?=</timestamp>)", b"01 Jan 2000 00:00", header, count=1)
        if header.startswith(b"$FL"):
            header = header[:92] + b"01 Jan 0000:00:00" + header[109:]
        file.seek(0)
        file.write(header)


WRITERS: dict[str, Writer] = {
    ".csv": _write_csv,
    ".xlsx": _write_excel,
    ".parquet": _write_parquet,
    ".dta": partial(_write_statistical, "dta"),
    ".sav": partial(_write_statistical, "sav"),
}
