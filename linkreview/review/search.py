"""Free-text search of one file, over every column and without regard to case, accents or punctuation."""

import numpy as np
from numpy.typing import NDArray

from linkreview.core.arrays import Flags, Ints, highest, stretches
from linkreview.core.progress import Progress
from linkreview.engine.compare.clean_text import clean
from linkreview.engine.records.table import Table
from linkreview.review.word_index import WHOLE_WORD, word_index

_MOST_WORDS = 12
_ROWS_AT_ONCE = 1 << 18
# Matching one more word outweighs any closeness and rarity.
_FOR_A_WORD = 1000


def query_words(text: str) -> list[str]:
    return list(dict.fromkeys(clean([text])[0].split()))[:_MOST_WORDS]


class SearchIndex:
    """Only the columns that hold a word are gone through for it, and so read from the project."""

    def __init__(self, table: Table, progress: Progress) -> None:
        self._rows, columns = len(table), list(table.columns.values())
        self._steps = stretches(self._rows, _ROWS_AT_ONCE) or [slice(0, 0)]
        indexes = progress.map(lambda column: word_index(column.values, progress), columns)
        self._columns = list(zip(columns, indexes, strict=True))

    def holding(self, word: str) -> Flags:
        """The rows with a word that starts so."""
        return self._quality(word, False, Progress()) > 0

    def search(self, text: str, limit: int, progress: Progress | None = None) -> Ints:
        """The best rows first: those that match the most words, then the closest and rarest. Typos are forgiven."""
        progress, words = progress or Progress(), []
        for word in query_words(text):
            quality = self._quality(word, True, progress)
            rarity = np.log1p(self._rows / (1 + np.count_nonzero(quality)))
            worth = _FOR_A_WORD + rarity * np.arange(1, WHOLE_WORD + 1) / WHOLE_WORD
            words.append((quality, np.append(0, worth).astype(np.float32)))

        def best(rows: slice) -> tuple[Ints, NDArray[np.float32]]:
            score = np.zeros(rows.stop - rows.start, np.float32)
            for quality, worth in words:
                score += worth.take(quality[rows])
            kept = np.sort(highest(score, limit, np.flatnonzero(score)))
            return kept + rows.start, score[kept]

        rows, scores = map(np.concatenate, zip(*progress.map(best, self._steps), strict=True))
        return rows[highest(scores, limit, np.arange(len(rows)))]

    def _quality(self, word: str, misspelt: bool, progress: Progress) -> Ints:
        """How well each row matches, from 0 to WHOLE_WORD."""

        def matched(place: int) -> tuple[Ints, Ints] | None:
            column, index = self._columns[place]
            by_value = index.match(word, misspelt)
            return None if by_value is None else (by_value, column.codes)

        columns = list(filter(None, progress.map(matched, range(len(self._columns)))))
        quality = np.zeros(self._rows, np.uint8)

        def fill(rows: slice) -> None:
            for by_value, codes in columns:
                np.maximum(quality[rows], by_value.take(codes[rows]), out=quality[rows])

        list(progress.map(fill, self._steps))
        return quality
