"""The one kernel that gives pairs of values their levels, for every kind of field.

A comparator's levels become a small table of tests, each saying where to go next. Working on the pairs that are
really compared, without the GIL, costs far less than tables of all distinct values against each other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.core.kernels import kernel
from linkreview.engine.compare.hashes import packed
from linkreview.engine.compare.levels import Check, Features, Level
from linkreview.engine.compare.words import Members, Words

# Edit distances use one machine word, so they read this many characters of a text.
LONGEST_EDITED = 63
NOT_YET = 0
Sides = tuple[Ints, Ints]
_START, _LENGTH, _LETTERS, _BAND = range(4)
_CHECK, _ONE, _OTHER, _IF_PASSED, _IF_FAILED = range(5)


class Matcher(NamedTuple):
    """A field's compiled comparator. Value 0 is the blank.

    `steps` is (tests, 5) and `limits` (tests,). `facts` is (values, features), with offsets into `characters` and,
    at `set_columns`, into `members`. `outcomes[level, band]` is the place of a comparator's level on the Scale.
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

    def write_levels(self, codes_a: Ints, codes_b: Ints, a: Ints, b: Ints, memo: Levels, result: Levels) -> None:
        """Levels of the values `codes_a[a]` and `codes_b[b]`. `memo` is a shared cache, (A's values, values)."""
        _match(self, (codes_a, codes_b), (a, b), memo, result)

    def take(self, values: Ints) -> "Matcher":
        """A matcher that knows these values alone, numbered in this order."""
        facts = self.facts[values]
        characters, facts[:, _START] = _runs(self.characters, facts[:, _START], facts[:, _LENGTH])
        members = self.members[:0]
        for column in self.set_columns:
            words, starts = _runs(self.members, facts[:, column + 1], facts[:, column + 2])
            members, facts[:, column + 1] = np.append(members, words), starts + len(members)
        numbers, vectors = (array[values] if len(array) else array for array in (self.numbers, self.vectors))
        return self._replace(facts=facts, characters=characters, members=members, numbers=numbers, vectors=vectors)


def build_matcher(levels: Sequence[Level], features: Features, bands: Ints, outcomes: Levels) -> Matcher:
    characters, starts = packed(features.text)
    lengths = np.diff(starts) - 1
    letters = np.zeros(len(lengths), np.int64)
    _mark_letters(characters, starts, letters)
    columns = [starts[:-1], lengths, letters, bands]
    place = {"": 0}
    for name, tag in features.tags.items():
        place[name] = len(columns)
        columns.append(tag)
    members: list[Ints] = [np.empty(0, np.int64)]
    for name, texts in features.sets.items():
        place[name] = len(columns)
        words, first, sizes, marks = _word_sets(texts, len(lengths))
        columns += [marks, first + sum(map(len, members)), sizes]
        members.append(words)

    steps: list[list[int]] = []
    limits = []
    for number, level in enumerate(levels):
        for way in level.ways:
            next_way = len(steps) + len(way)
            for test in way:
                onward = len(steps) + 1 if len(steps) + 1 < next_way else -1 - number
                otherwise = next_way
                passed, failed = (onward, otherwise) if test.wanted else (otherwise, onward)
                steps.append([test.check, place[test.one], place[test.other], passed, failed])
                limits.append(test.limit)
    table = np.array(steps, np.int64)
    jumps = table[:, _IF_PASSED:]
    jumps[jumps == len(table)] = -len(levels)
    return Matcher(
        table,
        np.array(limits, np.float64),
        np.stack(columns, axis=1).astype(np.int64, copy=False),
        characters,
        np.concatenate(members),
        np.empty(0) if features.numbers is None else np.array(features.numbers, np.float64),
        np.empty((0, 0), np.float32) if features.vectors is None else np.array(features.vectors, np.float32),
        outcomes,
        np.array([place[name] for name in features.sets], np.int64),
    )


def _word_sets(sets: Sequence[str] | Members, count: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Each text's distinct words as sorted hashes; where they start; how many; and a word of bits that sums them up."""
    members = sets if isinstance(sets, Members) else Words(sets)
    owners, words = members.owners, members.hashes
    # The owner goes in the high bits, so one plain sort orders the words within each text.
    both = np.sort((owners << 36 | words & (1 << 36) - 1)[words != 0])
    both = both[np.diff(both, prepend=-1) != 0]
    owners, words = both >> 36, both & (1 << 36) - 1
    sizes = np.bincount(owners, minlength=count)
    marks = np.zeros(count, np.int64)
    firsts = np.cumsum(sizes) - sizes
    marks[sizes > 0] = np.bitwise_or.reduceat(1 << words % 63, firsts[sizes > 0])
    return words, firsts, sizes, marks


def _runs(items: Ints, starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """These runs of items laid end to end, and where each now starts."""
    new_starts = np.cumsum(sizes) - sizes
    return items[np.repeat(starts - new_starts, sizes) + np.arange(sizes.sum())], new_starts


@kernel
def _mark_letters(characters: Ints, starts: Ints, letters: Ints) -> None:
    """A bit for each character's first appearance and another for its second."""
    for text in range(len(letters)):
        for place in range(starts[text], min(starts[text + 1] - 1, starts[text] + LONGEST_EDITED)):
            character = characters[place]
            bit = 1 << ((character - 22 if character < 97 else character - 97) % 36)
            letters[text] |= 1 << (36 + character % 27) if letters[text] & bit else bit


@kernel
def _bits_set(word: int) -> int:
    word -= (word >> 1) & 0x5555555555555555
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333)
    return (((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101) >> 56


@kernel
def _match(matcher: Matcher, codes: Sides, rows: Sides, memo: Levels, result: Levels) -> None:
    """One function, because numba counts references to every array that it passes on, which would double the time."""
    steps, limits, facts, characters, members, numbers, vectors, outcomes, _ = matcher
    (codes_a, codes_b), (a, b), places = codes, rows, np.zeros(256, np.int64)
    for pair in range(len(result)):
        if pair % 64 == 0 and len(memo) == 0:
            # Reading ahead in a tight loop lets the processor fetch many values at once, not one after another.
            for ahead in range(pair, min(pair + 64, len(result))):
                x, y = np.uint32(codes_a[np.uint32(a[ahead])]), np.uint32(codes_b[np.uint32(b[ahead])])
                result[ahead] = facts[x, 0] + facts[y, 0] + facts[x, facts.shape[1] - 1] + facts[y, facts.shape[1] - 1]
        x = np.uint32(codes_a[np.uint32(a[pair])])
        y = np.uint32(codes_b[np.uint32(b[pair])])
        remembering = x < len(memo)
        if remembering and memo[x, y] != NOT_YET:
            result[pair] = memo[x, y] - 1
            continue
        outcome = 0
        if x != 0 and y != 0:
            start_x, start_y = facts[x, _START], facts[y, _START]
            length_x, length_y = min(facts[x, _LENGTH], LONGEST_EDITED), min(facts[y, _LENGTH], LONGEST_EDITED)
            letters_x, letters_y = facts[x, _LETTERS], facts[y, _LETTERS]
            only_x, only_y = _bits_set(letters_x & ~letters_y), _bits_set(letters_y & ~letters_x)
            edits = max(only_x, only_y, abs(length_x - length_y))  # a lower bound, until it is worked out
            edits_are_exact = False
            step = 0
            while step >= 0:
                row = np.uint32(step)
                check, limit = steps[row, _CHECK], limits[row]
                one, other = np.uint32(steps[row, _ONE]), np.uint32(steps[row, _OTHER])
                if check == Check.TAGS_MEET:
                    passed = (facts[x, one] == facts[y, other] and facts[x, one] != 0) or (
                        facts[y, one] == facts[x, other] and facts[y, one] != 0
                    )
                elif check == Check.IDENTICAL:
                    passed = x == y
                elif check == Check.BOTH_HAVE:
                    passed = facts[x, one] != 0 and facts[y, one] != 0
                elif check <= Check.LEVENSHTEIN_SHARE.value:
                    allowed = limit if check == Check.EDITS else limit * max(length_x, length_y) + 1e-9
                    if edits <= allowed and not edits_are_exact:
                        # Hyyrö's (2003) bit-parallel distance.
                        for i in range(length_x):
                            places[characters[np.uint64(start_x + i)]] |= 1 << i
                        swaps = 0 if check == Check.LEVENSHTEIN_SHARE else -1
                        up, down, diagonal, before = -1, 0, 0, 0
                        for i in range(length_y):
                            here = places[characters[np.uint64(start_y + i)]]
                            swapped = ((~diagonal & here) << 1) & before & swaps
                            diagonal = (((here & up) + up) ^ up) | here | down | swapped
                            more = ((down | ~(diagonal | up)) << 1) | 1
                            up = ((diagonal & up) << 1) | ~(diagonal | more)
                            down = more & diagonal
                            before = here
                        for i in range(length_x):
                            places[characters[np.uint64(start_x + i)]] = 0
                        used = (1 << length_x) - 1
                        edits = length_y + _bits_set(up & used) - _bits_set(down & used)
                        edits_are_exact = True
                    passed = edits <= allowed
                elif check == Check.CONTAINS:
                    shorter = min(facts[x, _LENGTH], facts[y, _LENGTH])
                    passed = shorter >= limit and min(only_x, only_y) == 0
                    if passed:
                        starts, ends = True, True
                        end_x, end_y = start_x + facts[x, _LENGTH] - 1, start_y + facts[y, _LENGTH] - 1
                        for i in range(shorter):
                            starts &= characters[start_x + i] == characters[start_y + i]
                            ends &= characters[end_x - i] == characters[end_y - i]
                        passed = starts or ends
                elif check == Check.DIFFERENCE:
                    passed = abs(numbers[x] - numbers[y]) <= limit * (1 + 1e-9)
                elif check == Check.COSINE:
                    product = 0.0
                    for i in range(vectors.shape[1]):
                        product += vectors[x, i] * vectors[y, i]
                    passed = product >= limit
                else:
                    passed = facts[x, one] & facts[y, one] != 0
                    if passed:
                        i, size_x = facts[x, one + 1], facts[x, one + 2]
                        j, size_y = facts[y, one + 1], facts[y, one + 2]
                        end_x, end_y, shared = i + size_x, j + size_y, 0
                        while i < end_x and j < end_y:
                            word_x, word_y = members[np.uint64(i)], members[np.uint64(j)]
                            shared += word_x == word_y
                            i += word_x <= word_y
                            j += word_y <= word_x
                        whole = min(size_x, size_y) if check == Check.SHARE_OF_SMALLER else max(size_x, size_y)
                        passed = shared > 0 and shared + 1e-9 >= limit * whole
                step = steps[row, _IF_PASSED] if passed else steps[row, _IF_FAILED]
            outcome = outcomes[-1 - step, max(facts[x, _BAND], facts[y, _BAND])]
        result[pair] = outcome
        if remembering:
            memo[x, y] = outcome + 1
