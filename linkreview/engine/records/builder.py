"""Columns that are built a block of rows at a time, so that the cells of a whole file are never in memory."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import pyarrow as pa

from linkreview.core.arrays import Ints
from linkreview.core.progress import Progress
from linkreview.engine.records.dictionary import Dictionary, with_room
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column

Block = TypeVar("Block")


class ColumnBuilder:
    def __init__(self) -> None:
        self._dictionary = Dictionary()
        self._codes, self._rows = np.empty(0, np.int32), 0

    def add(self, texts: Strings, places: Ints | None = None) -> None:
        """The next rows hold these texts, or those in these places."""
        codes = self._dictionary.encode(texts)
        codes = codes if places is None else codes[places]
        self._codes = with_room(self._codes, self._rows, len(codes))
        self._codes[self._rows : self._rows + len(codes)] = codes
        self._rows += len(codes)

    def column(self) -> Column:
        self._codes.resize(self._rows, refcheck=False)
        return Column(self._codes, self._dictionary.values())


def build_columns(
    blocks: Iterable[Block],
    width: int,
    cells: Callable[[Block, int], pa.ChunkedArray | pa.Array],
    progress: Progress,
) -> list[Column]:
    """`cells(block, place)` are those of one column. Threads encode each block while the next is being made."""
    builders = [ColumnBuilder() for _ in range(width)]

    def add(block: Block, places: range) -> None:
        for place in places:
            builders[place].add(Strings.from_arrow(cells(block, place)))

    shares = [range(first, width, progress.workers) for first in range(min(progress.workers, width))]
    with ThreadPoolExecutor(len(shares)) as pool:
        running: list[Future[None]] = []
        for block in blocks:
            for task in running:
                task.result()
            running = [pool.submit(add, block, share) for share in shares]
        for task in running:
            task.result()
    return [builder.column() for builder in builders]
