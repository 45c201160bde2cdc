"""Each reader and writer on a generated census. Arguments: the rows of CSV and Parquet, and of the slower formats."""

import gzip
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from linkreview.core.settings.files import FileSettings, FixedColumn, Reading
from linkreview.engine.records.dates import read_dates
from linkreview.engine.records.prepare import prepare
from linkreview.engine.records.readers import read_table
from linkreview.example import Recipe, generate
from tests.tables import write_table


def timed(what, work, *arguments):
    """The pause is the longest that another thread, such as the window's, had to wait."""
    started, cpu, pause = time.perf_counter(), time.process_time(), 0.0
    with ThreadPoolExecutor(1) as pool:
        last = time.perf_counter()
        running = pool.submit(work, *arguments)
        while not running.done():
            time.sleep(0.005)
            pause, last = max(pause, time.perf_counter() - last), time.perf_counter()
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    print(f"{what:<44}{seconds:7.2f} s{cpu:7.2f} s CPU   longest pause {1000 * pause:5.0f} ms")
    return running.result()


def fixed_width(table, path):
    widths = [int(column.values.lengths().max()) for column in table.columns.values()]
    cells = [
        c.mapped(v.ljust(w) for v in c.values).cells() for c, w in zip(table.columns.values(), widths, strict=True)
    ]
    path.write_text("\n".join(map("".join, zip(*cells, strict=True))), encoding="utf-8")
    starts = np.cumsum([1, *widths]).tolist()
    return FileSettings(reading=Reading(layout=tuple(map(FixedColumn, table.columns, starts, widths))))


def main(argv: list[str]) -> None:
    rows = int(argv[0]) if argv else 1_000_000
    fewer = int(argv[1]) if argv[1:] else 100_000
    whole = generate(Recipe(size_a=rows, size_b=100)).a
    part = whole.take(np.arange(min(fewer, rows)))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for extension, table in (("csv", whole), ("parquet", whole), ("xlsx", part), ("dta", part), ("sav", part)):
            path = folder / f"a.{extension}"
            timed(f"write {len(table):,} rows, {extension}", write_table, path, table.columns)
            timed(f"read {len(table):,} rows, {extension}", read_table, path)
        text = (folder / "a.csv").read_text(encoding="utf-8")
        for what, content in (
            ("gzipped csv", gzip.compress(text.encode(), 1)),
            ("Windows-1252 csv", (text + "Total: é\n").replace("\n", "\r\n").encode("cp1252", "replace")),
            ("csv with a cell of two lines", (text + 'x,x,"x\nx"' + ",x" * (len(whole.columns) - 3)).encode()),
        ):
            (folder / "b.csv").write_bytes(content)
            timed(f"read {rows:,} rows, {what}", read_table, folder / "b.csv")
        timed(f"read {rows:,} rows, fixed width", read_table, folder / "a.dat", fixed_width(whole, folder / "a.dat"))
    records = timed(f"prepare {rows:,} rows", prepare, whole, FileSettings(id=("id",)))
    timed(f"fingerprint {rows:,} rows", lambda: records.fingerprints)
    timed(f"look up an id among {rows:,}", records.rows_of, ["x"])
    days = [(date(1910, 1, 1) + timedelta(day)).strftime("%d/%m/%Y") for day in range(40_000)]
    timed("read 40,000 different dates", read_dates, days)
