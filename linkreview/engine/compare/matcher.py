"""A field's comparator in compiled form: its levels as a table of tests, and its values' features as one of facts.

Working on the pairs that are really compared, without the GIL, costs far less than tables of all distinct values
against each other.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels, run_places
from linkreview.core.errors import InputError
from linkreview.engine.compare.levels import Features, Level
from linkreview.engine.compare.match_kernels import BAND_BITS, LENGTH, START, letters_of, look_up, run_tests
from linkreview.engine.compare.words import Members

NO_MEMO: Levels = np.zeros((0, 0), np.uint8)


class Matcher(NamedTuple):
    """Value 0 is the blank.

    `steps` is (tests, 5) and `limits` (tests,). `facts` is (values, features), with offsets into `characters` and
    `members`; the sets start at `set_columns`. `outcomes[level, band]` is the place of a comparator's level on the
    Scale, and `identical` each value's place against itself (but for the blank's).

    A set has three columns: bits that sum it up, where its members start, and their number.
    Facts and members keep 32 bits of a hash, so two that differ are taken to agree once in 4 billion times.
    """

    steps: Ints
    limits: Floats
    facts: Ints
    characters: Ints
    members: Ints
    numbers: Floats
    vectors: Floats
    outcomes: Levels
    set_columns: Ints
    identical: Levels

    def write_levels(self, codes_a: Ints, codes_b: Ints, a: Ints, b: Ints, memo: Levels, result: Levels) -> None:
        """Levels of the values `codes_a[a]` and `codes_b[b]`. `memo` is a shared cache, (A's values, values)."""
        left = np.empty((len(result), 3), np.uint32)
        if count := look_up(self.identical, (codes_a, codes_b), (a, b), memo, result, left):
            run_tests(*self[:-2], left[:count], memo, result)

    def take(self, values: Ints) -> "Matcher":
        """A matcher that knows these values alone, numbered in this order."""
        facts = self.facts.take(values, 0)
        characters, facts[:, START] = _runs(self.characters, facts[:, START], facts[:, LENGTH] >> BAND_BITS)
        members = self.members[:0]
        for column in self.set_columns:
            words, starts = _runs(self.members, facts[:, column + 1], facts[:, column + 2])
            members, facts[:, column + 1] = np.append(members, words), starts + len(members)
        numbers, vectors = (array[values] if len(array) else array for array in (self.numbers, self.vectors))
        return self._replace(
            facts=facts,
            characters=characters,
            members=members,
            numbers=numbers,
            vectors=vectors,
            identical=self.identical[values],
        )


def build_matcher(levels: Sequence[Level], features: Features, bands: Ints, outcomes: Levels) -> Matcher:
    characters, offsets = features.text.strings().buffers()
    letters = letters_of(characters, offsets)
    columns = [offsets[:-1], np.diff(offsets) << BAND_BITS | bands, letters, letters >> 32]
    place = {"": 0}
    for name, tag in features.tags.items():
        place[name] = len(columns)
        columns.append(tag)
    members: list[Ints] = [np.empty(0, np.uint32)]
    for name, sets in features.sets.items():
        place[name] = len(columns)
        words, first, sizes, marks = _word_sets(sets, len(bands))
        columns += [marks, first + sum(map(len, members)), sizes]
        members.append(words)
    matcher = Matcher(
        *_steps(levels, place),
        np.ascontiguousarray(np.array(columns, np.int32).T),
        characters,
        np.concatenate(members),
        np.empty(0) if features.numbers is None else np.array(features.numbers, np.float64),
        np.empty((0, 0), np.float32) if features.vectors is None else np.array(features.vectors, np.float32),
        outcomes,
        np.array([place[name] for name in features.sets], np.int64),
        np.empty(len(bands), np.uint8),
    )
    each_with_itself = np.arange(len(bands), dtype=np.uint32).repeat(3).reshape(-1, 3)
    run_tests(*matcher[:-2], each_with_itself, NO_MEMO, matcher.identical)
    return matcher


def joined_matchers(parts: Iterable[Matcher], size: int, name: str) -> Matcher:
    """One for the `size` values of several, one part's after another's."""
    kept: list[Matcher] = []
    done = characters = members = 0
    for part in parts:
        if len(part.facts) == size:
            return part
        if not kept:
            facts = np.empty((size, part.facts.shape[1]), np.int32)
        own = facts[done : done + len(part.facts)]
        own[:] = part.facts
        own[:, START] += characters
        own[:, part.set_columns + 1] += members
        done, characters, members = done + len(own), characters + len(part.characters), members + len(part.members)
        if max(characters, members) > np.iinfo(np.int32).max:
            raise InputError(f"The different values of field '{name}' come to over 2 GB of text. Compare less of it.")
        kept.append(part._replace(facts=facts))
    by_value = ("characters", "members", "numbers", "vectors", "identical")
    return kept[0]._replace(**{own: np.concatenate([getattr(part, own) for part in kept]) for own in by_value})


def _steps(levels: Sequence[Level], place: dict[str, int]) -> tuple[Ints, Floats]:
    """Each test with the columns that it reads and the steps that follow it. Level i is step i after the last."""
    count = sum(len(way) for level in levels for way in level.ways)
    steps: list[list[int]] = []
    limits = []
    for number, level in enumerate(levels):
        for way in level.ways:
            next_way = len(steps) + len(way)
            otherwise = next_way if next_way < count else count + len(levels) - 1
            for test in way:
                onward = len(steps) + 1 if len(steps) + 1 < next_way else count + number
                passed, failed = (onward, otherwise) if test.wanted else (otherwise, onward)
                steps.append([test.check, place[test.one], place[test.other], passed, failed])
                limits.append(test.limit)
    return np.array(steps, np.int32), np.array(limits, np.float64)


def _word_sets(sets: Members, count: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Each text's distinct words as sorted hashes; where they start; how many; and a word of bits that sums them up."""
    # The owner goes in the high bits, so one plain sort orders the words within each text.
    both = np.sort((sets.owners << 32 | sets.hashes & 0xFFFFFFFF)[sets.hashes != 0])
    both = both[np.diff(both, prepend=-1) != 0]
    sizes = np.bincount(both >> 32, minlength=count)
    marks, firsts = np.zeros(count, np.int64), np.cumsum(sizes) - sizes
    marks[sizes > 0] = np.bitwise_or.reduceat(1 << (both & 31), firsts[sizes > 0])
    return both.astype(np.uint32), firsts, sizes, marks


def _runs(items: Ints, starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """These runs of items laid end to end, and where each now starts."""
    return items[run_places(starts, sizes)], np.cumsum(sizes) - sizes
