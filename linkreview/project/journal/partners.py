"""Each record's partner, kept so that the records that have none cost nothing."""

from typing import Any

import numpy as np

from linkreview.project.journal.decisions import NO_ROW


class Partners:
    """Indexed as an array that starts full of NO_ROW. The system gives zeros no memory until they are written to."""

    def __init__(self, size: int) -> None:
        self._past_none = np.zeros(size, np.int32)

    def __getitem__(self, rows: Any) -> Any:
        return self._past_none[rows] + np.int32(NO_ROW)

    def __setitem__(self, rows: Any, partners: Any) -> None:
        self._past_none[rows] = partners - NO_ROW
