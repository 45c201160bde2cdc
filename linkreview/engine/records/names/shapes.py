"""Whole names grouped by their shape, so that the rules for names run once for each shape and not for each name.

`Dr Anna K. Smith` and `Dr Maria L. Jones` have one shape. A word that the rules know, or that is written in an unusual
way, stands for itself. Any other counts only by its case, by a comma after it, and by what the caller says of it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from linkreview.core.arrays import Flags, Ints
from linkreview.engine.records.dictionary import Dictionary
from linkreview.engine.records.names.name_words import lexicon
from linkreview.engine.records.strings import STEP, Strings

MOST_WORDS = 6
_LONGEST_BYTES = 100
# Two or three capitals may be initials, and M may be Monsieur.
_USUAL_WORDS = (
    "[A-Z][a-z]{2,}",
    "[A-Z]{4,}",
    "[a-z]{3,}",
    "[A-LN-Z]",
    r"[A-LN-Z]\.",
    r"[\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Bengali}\p{Tamil}\p{Thai}]{3,}",
)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Batch:
    """`words` is (names, places): codes of words, and -1 past a name's end. A name that is `alone` has no shape."""

    names: Strings
    words: Ints
    alone: Flags


class NameWords:
    """`words` are the distinct words of some names, with any comma after them taken off."""

    def __init__(self, names: Strings) -> None:
        dictionary = Dictionary()
        self._batches = []
        for start in range(0, len(names), STEP):
            some = Strings.from_arrow(names.arrow().slice(start, STEP))
            split = pc.split_pattern(some.arrow(), " ")
            starts = np.frombuffer(split.buffers()[1], np.int32, len(some) + 1)
            self._batches.append((start, dictionary.encode(Strings.from_arrow(split.flatten())), np.diff(starts)))
        written = dictionary.values()
        has_comma = written.ending(b",")
        self._names, self.words = names, written.substituted(",$", "", has_comma)
        usual = _usual_forms(self.words)
        self._kinds = np.where(usual > 0, 2 * usual + has_comma, -1 - np.arange(len(usual)))

    def batches(self) -> Iterator[Batch]:
        for start, codes, counts in self._batches:
            names = Strings.from_arrow(self._names.arrow().slice(start, STEP))
            places = np.arange(min(counts.max(), MOST_WORDS))
            words = codes.take((counts.cumsum() - counts)[:, None] + places, mode="clip")
            words[places >= counts[:, None]] = -1
            yield Batch(names, words, (counts > MOST_WORDS) | (names.sizes() > _LONGEST_BYTES))

    def shapes(self, batch: Batch, *traits: Ints) -> tuple[list[int], Ints, Ints]:
        """The hashes of the distinct shapes, a name that has each, and each name's place among them.

        `traits` are laid out as `batch.words`. Names that are alone have the hash 0.
        """
        hashes = np.zeros(len(batch.words), np.uint64)
        for table in (self._kinds[batch.words], *traits):
            for place in range(MOST_WORDS):
                hashes = (hashes ^ hashes >> np.uint64(29)) * _MIXER + np.uint64(1)
                if place < table.shape[1]:
                    hashes += (table[:, place] * (batch.words[:, place] >= 0)).astype(np.uint64)
        hashes[batch.alone] = 0
        distinct, places = np.unique(hashes, return_inverse=True)
        examples = np.empty(len(distinct), np.int64)
        examples[places] = np.arange(len(places))
        return distinct.tolist(), examples, places


def _usual_forms(words: Strings) -> Ints:
    """For each word, which of the usual forms it has, counting from 1; 0 if it has none or is listed."""
    forms = np.zeros(len(words), np.int64)
    for number, pattern in enumerate(_USUAL_WORDS, 1):
        if not words.isascii():
            pattern = pattern.replace("[A-Z]", r"\p{Lu}").replace("[a-z]", r"\p{Ll}")
        forms[words.matching(f"^{pattern}$")] = number
    listed = [word + stop for each in lexicon().values() for word in each for stop in ("", ".")]
    return forms * (words.lower().places_in(Strings.of(listed)) < 0)
