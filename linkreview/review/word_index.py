"""Which of a column's distinct values hold a word, and how well: each is graded from 0 to WHOLE_WORD."""

import numpy as np
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA

from linkreview.core.arrays import Ints
from linkreview.core.kernels import kernel
from linkreview.core.progress import Progress
from linkreview.engine.compare.clean_text import cleaned
from linkreview.engine.compare.spans import Spans, batches
from linkreview.engine.records.arrow import to_numpy
from linkreview.engine.records.dictionary import Dictionary
from linkreview.engine.records.strings import Strings

WHOLE_WORD, _START_OF_WORD, _MISSPELT = 5, 4, 3
_SHORTEST_MISSPELT, _SHORTEST_CODE = 4, 5
# With more values than this, a column of codes is scanned and not indexed. It is known by so many of its values.
MOST_CODES_INDEXED, _RUNS, _RUN = 500_000, 16, 64


class Words:
    """The distinct words of a column, and the values that hold each."""

    def __init__(self, values: Strings, progress: Progress) -> None:
        dictionary, word_of, value_of = Dictionary(), [], []
        for places, texts in batches(values):
            progress.check()
            split = pc.ascii_split_whitespace(cleaned(Spans.of(texts)).strings().arrow())
            word_of.append(dictionary.encode(Strings.from_arrow(pc.list_flatten(split))))
            value_of.append(to_numpy(pc.list_parent_indices(split), np.int64).astype(np.int32) + places.start)
        self._size, self._words = len(values), dictionary.values()
        self._word_of, self._value_of = np.concatenate(word_of), np.concatenate(value_of)
        self._spelt = np.flatnonzero(self._words.matching("^[a-z]+$"))
        self._spellings = self._words.take(self._spelt).tolist()

    def match(self, word: str, misspelt: bool) -> Ints | None:
        """None if no value matches."""
        quality = _starts_of_words(self._words, word)
        if misspelt and word.isalpha() and len(word) >= _SHORTEST_MISSPELT:
            edits = 1 if len(word) < 8 else 2
            distances = process.cdist([word], self._spellings, scorer=OSA.distance, score_cutoff=edits)[0]
            near = self._spelt[distances <= edits]
            quality[near] = np.maximum(quality[near], _MISSPELT)
        if not quality.any():
            return None
        found, by_value = np.flatnonzero(quality[self._word_of]), np.zeros(self._size, np.uint8)
        np.maximum.at(by_value, self._value_of[found], quality[self._word_of[found]])
        return by_value


class Codes:
    """A census's ids or household numbers, whose index would be as large as they are. No name is looked for in them."""

    def __init__(self, values: Strings) -> None:
        self._values = values

    def match(self, word: str, misspelt: bool) -> Ints | None:
        # A house number or a postcode's first half would only find the ids that begin so by chance.
        if word.isalpha() or len(word) < _SHORTEST_CODE:
            return None
        quality = _starts_of_words(self._values, word)
        return quality if quality.any() else None


def word_index(values: Strings, progress: Progress) -> Words | Codes:
    if len(values) > MOST_CODES_INDEXED:
        sample = values.take((np.arange(_RUNS)[:, None] * (len(values) // _RUNS) + np.arange(_RUN)).ravel())
        if (sample.matching(r"^[[:graph:]]*\d[[:graph:]]*$") | (sample == "")).all():
            return Codes(values)
    return Words(values, progress)


def _starts_of_words(texts: Strings, word: str) -> Ints:
    quality = np.zeros(len(texts), np.uint8)
    _grade(*texts.buffers(), np.array(list(word.encode()), np.uint8), quality)
    return quality


@kernel
def _grade(data: Ints, offsets: Ints, word: Ints, quality: Ints) -> None:
    """Grades each ASCII text by the best of its words, which are runs of letters and digits in either case."""
    for text in range(len(quality)):
        same = 0  # how much of the word in hand is like the one wanted, or -1 once it has differed
        for place in range(offsets[text], offsets[text + 1] + 1):
            byte = data[np.uint64(place)] if place < offsets[text + 1] else np.uint8(0)
            if 48 <= byte <= 57 or 97 <= byte | 32 <= 122:
                same = same + 1 if same >= len(word) or (same >= 0 and byte | 32 == word[same]) else -1
                continue
            if same >= len(word):
                quality[text] = max(quality[text], WHOLE_WORD if same == len(word) else _START_OF_WORD)
            same = 0
