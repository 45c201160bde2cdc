"""Each limit in docs/formats.md is refused quickly, in a process that may take no more than 2 GB."""

import gzip
import json
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

from linkreview.engine.records import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")

SCRIPT = """
import json, pathlib, resource, sys, time
resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
import numpy as np
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.engine.records.readers import read_table
from linkreview.results.writers.table_formats import WRITERS

def write(columns):
    return lambda: WRITERS[".xlsx"](pathlib.Path("out.xlsx"), "out.xlsx", columns, Progress())

jobs = {path.name: lambda path=path: read_table(path) for path in pathlib.Path().iterdir()}
jobs |= {"rows for Excel": write({"n": np.zeros(1_048_576)}), "cell for Excel": write({"n": ["x" * 32_768]})}
found = {}
for name, job in jobs.items():
    started = time.process_time()
    try:
        job()
    except InputError as error:
        found[name] = str(error), time.process_time() - started
print(json.dumps(found))
"""
WIDE = [f"c{number}" for number in range(limits.COLUMNS + 1)]
LONG = "x" * (limits.CELL_LENGTH + 1)
REFUSALS = {
    "rows.csv.gz": "more rows than the limit",
    "rows.fwf.gz": "more rows than the limit",
    "rows.parquet": "more rows than the limit",
    "rows.dta": "more rows than the limit",
    "columns.csv": "2,001 columns",
    "columns.xlsx": "2,001 columns",
    "columns.parquet": "2,001 columns",
    "columns.sav": "2,001 columns",
    "one wide line.csv": "line 500,002 has 1,999 cells",
    "cell.csv": "a cell is longer",
    "cell.parquet": "a cell is longer",
    "open quote.csv": "line 2 opens a quotation mark",
    "line.fwf": "a line of over 100,000 characters",
    "huge.csv": "holds more than 16,384 MB",
    "packed.csv.gz": "holds more than 256 MB",
    "packed.xlsx": "holds more than 256 MB",
    "stray.xlsx": "reaches row 1,048,576 and column 26",
    "far stray.xlsx": "reaches row 1,048,576 and column 90",
    "rows for Excel": "Excel holds 1,048,575",
    "cell for Excel": "longer than Excel's 32,767",
}


def workbook(path, cells):
    book = openpyxl.Workbook()
    for (row, column), value in cells.items():
        book.active.cell(row, column, value)
    book.save(path)


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    # Gzip files may be joined end to end, so gigabytes take no time to make.
    for name in ("rows.csv.gz", "rows.fwf.gz"):
        (folder / name).write_bytes(gzip.compress(b"1\n" * 10**6, 1) * 1500)
    (folder / "packed.csv.gz").write_bytes(gzip.compress(b"x" * 2**22) * 2000)
    with (folder / "huge.csv").open("wb") as sparse:
        sparse.truncate(limits.TEXT_BYTES + 1)
    (folder / "columns.csv").write_text(",".join(WIDE) + "\n1\n")
    (folder / "one wide line.csv").write_text("id,name\n" + "1,Ann\n" * 500_000 + "," * 1998 + "x\n")
    (folder / "cell.csv").write_text(f"id,name\n1,{LONG * 10}\n")
    (folder / "open quote.csv").write_text('id,name\n1,"Ann\n' + "2,Robert Smith\n" * 700_000)
    (folder / "line.fwf").write_text(LONG)

    million = pa.table({"n": pa.nulls(10**7)})
    with pyarrow.parquet.ParquetWriter(folder / "rows.parquet", million.schema) as writer:
        for _ in range(11):
            writer.write_table(million)
    pyarrow.parquet.write_table(pa.table(dict.fromkeys(WIDE, pa.array([1]))), folder / "columns.parquet")
    repeated = pa.table({"note": pa.DictionaryArray.from_arrays([0] * 10_000, [LONG])})
    pyarrow.parquet.write_table(repeated, folder / "cell.parquet", store_schema=False, dictionary_pagesize_limit=2**22)

    pyreadstat.write_sav(pd.DataFrame([[1.0] * len(WIDE)], columns=WIDE), folder / "columns.sav")
    pyreadstat.write_dta(pd.DataFrame({"n": [1.0]}), folder / "rows.dta", version=14)
    one, many = (b"<N>" + count.to_bytes(8, "little") for count in (1, limits.ROWS + 1))
    (folder / "rows.dta").write_bytes((folder / "rows.dta").read_bytes().replace(one, many))

    workbook(folder / "columns.xlsx", {(1, place): name for place, name in enumerate(WIDE, 1)})
    workbook(folder / "stray.xlsx", {(1, 1): "id", (2, 1): 1, (1_048_576, 26): "x"})
    workbook(folder / "far stray.xlsx", {(1, 1): "id", (2, 90): 1, (1_048_576, 1): "x"})
    workbook(folder / "packed.xlsx", {(1, 1): "id"})
    with zipfile.ZipFile(folder / "packed.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "")
        archive.filelist[-1].file_size = 2**30

    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=folder, capture_output=True, text=True, check=True)
    (folder / "huge.csv").unlink()
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", REFUSALS)
def test_input_past_a_limit_is_refused_within_seconds(refusals, name):
    message, seconds = refusals[name]
    assert REFUSALS[name] in message
    assert seconds < 5
