"""Free-text search of one file, over every column and without regard to case, accents or punctuation."""

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from linkreview.core.arrays import Flags, Floats, Ints, Texts
from linkreview.core.progress import Progress
from linkreview.engine.compare.clean_text import clean
from linkreview.engine.records.table import Table

_MOST_WORDS = 12
_CHUNK = 5_000
_SHORTEST_MISSPELT = 4
_WHOLE_WORD, _START_OF_WORD, _MISSPELT = 1.0, 0.8, 0.6


def query_words(text: str) -> list[str]:
    return list(dict.fromkeys(clean([text])[0].split()))[:_MOST_WORDS]


class _Words:
    """The distinct words of a column, in order, and the values that hold each."""

    def __init__(self, values: Texts, progress: Progress) -> None:
        import pyarrow as pa
        import pyarrow.compute as pc

        # In chunks, so that the window gets its turn between them.
        chunks = [pa.array([], pa.large_string())]
        for start in range(0, len(values), _CHUNK):
            progress.check()
            chunks.append(pa.array(clean(values[start : start + _CHUNK]), pa.large_string()))
        split = pc.ascii_split_whitespace(pa.concat_arrays(chunks))
        encoded = pc.dictionary_encode(pc.list_flatten(split))
        self.size = len(values)
        self.words = encoded.dictionary
        self.word_of = encoded.indices.to_numpy()
        self.value_of = pc.list_parent_indices(split).to_numpy()
        self.spelt = np.flatnonzero(pc.ascii_is_alpha(self.words).to_numpy(zero_copy_only=False))
        self.spellings = self.words.take(self.spelt).to_pylist()

    def match(self, word: str, misspelt: bool) -> Floats | None:
        """How well each value of the column matches; None if none does."""
        import pyarrow.compute as pc

        quality = np.zeros(len(self.words), np.float32)
        if misspelt and word.isalpha() and len(word) >= _SHORTEST_MISSPELT:
            edits = 1 if len(word) < 8 else 2
            distances = process.cdist([word], self.spellings, scorer=OSA.distance, score_cutoff=edits)[0]
            quality[self.spelt[distances <= edits]] = _MISSPELT
        for test, score in ((pc.starts_with, _START_OF_WORD), (pc.equal, _WHOLE_WORD)):
            quality[pc.indices_nonzero(test(self.words, word)).to_numpy()] = score
        if not quality.any():
            return None
        found = np.flatnonzero(quality[self.word_of])
        by_value = np.zeros(self.size, np.float32)
        np.maximum.at(by_value, self.value_of[found], quality[self.word_of[found]])
        return by_value


class SearchIndex:
    def __init__(self, table: Table, progress: Progress) -> None:
        self._rows = len(table)
        self._columns = [(column.codes, _Words(column.values.texts(), progress)) for column in table.columns.values()]

    def holding(self, word: str) -> Flags:
        """The rows with a word that starts so."""
        return self._quality(word, misspelt=False) > 0

    def search(self, text: str, limit: int) -> Ints:
        """The best rows first: those that match the most words, then the closest and rarest. Typos are forgiven."""
        score = np.zeros(self._rows, np.float32)
        for word in query_words(text):
            quality = self._quality(word, misspelt=True)
            rarity = np.log1p(self._rows / (1 + np.count_nonzero(quality)))
            score += np.float32(1000) * (quality > 0) + np.float32(rarity) * quality
        return highest(score, limit, np.flatnonzero(score))

    def _quality(self, word: str, misspelt: bool) -> Floats:
        quality = np.zeros(self._rows, np.float32)
        for codes, words in self._columns:
            if (by_value := words.match(word, misspelt)) is not None:
                np.maximum(quality, by_value[codes], out=quality)
        return quality


def highest(score: Floats | Ints, limit: int, among: Ints) -> Ints:
    """The `limit` positions of `among` with the highest scores, best first."""
    if len(among) > limit:
        among = np.sort(among[np.argpartition(-score[among], limit)[:limit]])
    return among[np.argsort(-score[among], kind="stable")]
