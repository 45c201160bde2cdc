"""Parquet files, through pyarrow."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.engine.records import arrow, limits, outline
from linkreview.engine.records.source import Source, Understood
from linkreview.engine.records.table import Column, Table


def read_parquet(path: Path, progress: Progress) -> Source:
    try:
        with path.open("rb") as file:
            parquet = pyarrow.parquet.ParquetFile(file)
            fields = [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]
            limits.check_size(path.name, parquet.metadata.num_rows, len(fields))
            if not parquet.metadata.num_rows:
                raise outline.NoRecords(path.name)
            cells = (parquet.read([name]).column(0) for name in fields)
            names = outline.column_names(fields, len(fields))
            columns = dict(zip(names, progress.map(arrow.to_column, cells), strict=True))
            columns = _range_indexes(parquet.schema_arrow.pandas_metadata or {}, parquet.metadata.num_rows) | columns
    except (pa.ArrowException, OverflowError):
        raise InputError(f"{path.name} is not a whole Parquet file. Get a new copy, or check its extension.") from None
    return Source(Table(path.name, columns), Understood())


def _range_indexes(about: dict[str, Any], rows: int) -> dict[str, Column]:
    """pandas does not store a named index of evenly spaced ids. It only notes where they start and stop."""
    notes = [note for note in about.get("index_columns", ()) if isinstance(note, dict) and note.get("name")]
    ranges = {str(note["name"]): range(note["start"], note["stop"], note["step"]) for note in notes}
    return {name: Column.of(map(str, numbers)) for name, numbers in ranges.items() if len(numbers) == rows}
