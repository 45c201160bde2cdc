"""A pandas DataFrame as a table of text, for notebooks."""

from typing import Any

import numpy as np

from linkreview.core.settings.files import FileSettings
from linkreview.engine.records import outline
from linkreview.engine.records.numbers import as_text
from linkreview.engine.records.readers import finished
from linkreview.engine.records.source import Source, Understood
from linkreview.engine.records.table import Column, Table


def table_from_frame(frame: Any, name: str) -> Table:
    """A named index becomes a column; an unnamed one is left out."""
    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    names = outline.column_names([as_text(label) for label in frame.columns], frame.shape[1])
    return Table(name, {column: _column(frame.iloc[:, place]) for place, column in enumerate(names)})


def source_from_frame(frame: Any, name: str, file_settings: FileSettings) -> Source:
    return finished(Source(table_from_frame(frame, name), Understood(path=name)), file_settings)


def _column(series: Any) -> Column:
    if series.dtype == object:
        return Column.of(
            "" if gone else as_text(cell).strip() for cell, gone in zip(series, series.isna(), strict=True)
        )
    codes, values = series.factorize()
    if series.dtype == np.float32:
        values = np.asarray(values, np.float32).astype(str).astype(float)
    # A missing value has code -1, which is the blank at the end.
    texts = Column.of([as_text(value).strip() for value in values.tolist()] + [""] * bool((codes < 0).any()))
    return texts.at(codes)
