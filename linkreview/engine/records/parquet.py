"""Parquet files, through pyarrow."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.engine.records import arrow, limits, outline
from linkreview.engine.records.source import Source, Understood
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column, Table


def read_parquet(path: Path, progress: Progress) -> Source:
    try:
        with path.open("rb") as file:
            about = pyarrow.parquet.read_metadata(file)
            schema = about.schema.to_arrow_schema()
            places = [place for place, name in enumerate(schema.names) if not name.startswith("__index_level_")]
            limits.check_size(path.name, about.num_rows, len(places))
            unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            limits.check_unpacked(path.name, path.stat().st_size, unpacked)
            if not about.num_rows:
                raise outline.NoRecords(path.name)
            if any(b"pandas." in (field.metadata or {}).get(b"ARROW:extension:name", b"") for field in schema):
                import pandas.core.arrays.arrow.extension_types  # noqa: F401 - which teaches pyarrow its periods

            # As dictionaries, texts take their room once however often they are repeated.
            texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]

            # A nested column is stored as several leaves.
            leaves = list(accumulate((_leaves(field.type) for field in schema), initial=0))

            def column(place: int) -> Column:
                return arrow.to_column(_chunks(path, about, range(leaves[place], leaves[place + 1]), texts, progress))

            names = outline.column_names([schema.names[place] for place in places], len(places))
            columns = dict(zip(names, progress.map(column, places), strict=True))
            columns = _range_indexes(schema.pandas_metadata or {}, about.num_rows) | columns
    except (pa.ArrowException, OverflowError):
        raise InputError(f"{path.name} is not a whole Parquet file. Get a new copy, or check its extension.") from None
    return Source(Table(path.name, columns), Understood())


def _leaves(kind: pa.DataType) -> int:
    kind = kind.storage_type if isinstance(kind, pa.BaseExtensionType) else kind
    return sum(_leaves(kind.field(place).type) for place in range(kind.num_fields)) or 1


def _chunks(path: Path, about: Any, leaves: range, texts: list[str], progress: Progress) -> Iterator[pa.Array]:
    """One column, a group of rows at a time."""
    with path.open("rb") as file:
        reader = pyarrow.parquet.ParquetFile(file, metadata=about, read_dictionary=texts).reader
        for group in range(about.num_row_groups):
            progress.check()
            yield from reader.read_row_group(group, leaves, use_threads=False).column(0).chunks


def _range_indexes(about: dict[str, Any], rows: int) -> dict[str, Column]:
    """pandas does not store a named index of evenly spaced ids. It only notes where they start and stop."""
    notes = [note for note in about.get("index_columns", ()) if isinstance(note, dict) and note.get("name")]
    ranges = {str(note["name"]): range(note["start"], note["stop"], note["step"]) for note in notes}
    return {name: Column.of(Strings.of_numbers(np.asarray(ids))) for name, ids in ranges.items() if len(ids) == rows}
