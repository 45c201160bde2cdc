"""The kernels that give pairs of values their levels, for every kind of field. Matcher describes their arrays."""

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.core.kernels import kernel
from linkreview.engine.compare.levels import Check

# Edit distances use one machine word, so they read this many characters of a text.
LONGEST_EDITED = 63
# The first columns of the facts. The length's lowest bits hold the value's frequency band.
START, LENGTH, _LETTERS, _MORE_LETTERS = range(4)
BAND_BITS = 3
_CHECK, _ONE, _OTHER, _IF_PASSED, _IF_FAILED = range(5)
_BLOCK = 128
_BYTES = np.arange(256)
_FIRST_BIT, _SECOND_BIT = 1 << np.where(_BYTES < 97, _BYTES - 22, _BYTES - 97) % 36, 1 << 36 + _BYTES % 27

Sides = tuple[Ints, Ints]


def letters_of(characters: Ints, offsets: Ints) -> Ints:
    """For each text, a bit for each character's first appearance and another for its second."""
    letters = np.zeros(len(offsets) - 1, np.int64)
    _mark_letters(characters, offsets, letters)
    return letters


@kernel
def _mark_letters(characters: Ints, offsets: Ints, letters: Ints) -> None:
    for text in range(len(letters)):
        seen = 0
        for place in range(offsets[text], min(offsets[text + 1], offsets[text] + LONGEST_EDITED)):
            character = characters[np.uint64(place)]
            seen |= _SECOND_BIT[character] if seen & _FIRST_BIT[character] else _FIRST_BIT[character]
        letters[text] = seen


@kernel
def look_up(identical: Levels, codes: Sides, rows: Sides, memo: Levels, result: Levels, left: Ints) -> int:
    """Give their levels to pairs that are blank, identical or remembered. The memo holds a level plus 1, or else 0.

    The others are counted, and listed in `left` as their two values and their place. No branch waits for a value, so
    the processor fetches many at once.
    """
    (codes_a, codes_b), (a, b), count = codes, rows, 0
    for pair in range(len(result)):
        left[pair, 0], left[pair, 1] = codes_a[np.uint32(a[pair])], codes_b[np.uint32(b[pair])]
    for pair in range(len(result)):
        x, y = left[pair, 0], left[pair, 1]
        is_open = (x != y) & (x != 0) & (y != 0)
        level = identical[np.uint32(x * (x == y))] * ((x == y) & (x != 0))
        if x < len(memo):
            known = memo[x, y] * is_open
            level, is_open = level + known - (known > 0), is_open & (known == 0)
        result[pair] = level
        left[np.uint64(count), 0], left[np.uint64(count), 1], left[np.uint64(count), 2] = x, y, pair
        count += is_open
    return count


@kernel
def _bits_set(word: int) -> int:
    word -= (word >> 1) & 0x5555555555555555
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333)
    return (((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101) >> 56


@kernel
def run_tests(
    steps: Ints,
    limits: Floats,
    facts: Ints,
    characters: Ints,
    members: Ints,
    numbers: Floats,
    vectors: Floats,
    outcomes: Levels,
    pairs: Ints,
    memo: Levels,
    result: Levels,
) -> None:
    """Give their levels to `pairs`, which are as `look_up` lists them.

    A block of pairs goes through the steps together. Each step is first put to the whole block, in a loop that the
    compiler turns into vector instructions; texts and sets are then read only for the pairs that are still in doubt.
    It is one function, because numba counts references to every array that it passes on.
    """
    width, places = facts.shape[1], np.empty(256, np.int64)
    places[:] = 0
    scratch = np.empty((2 * width + 6, _BLOCK), np.int32)
    of_x, of_y = scratch[:width], scratch[width : 2 * width]
    at, passed, longer, edits, is_exact, nested = (
        scratch[-1],
        scratch[-2],
        scratch[-3],
        scratch[-4],
        scratch[-5],
        scratch[-6],
    )
    for first in range(0, len(pairs), _BLOCK):
        block = pairs[first : first + _BLOCK]
        size = len(block)
        for i in range(size):
            at[i] = (
                facts[block[i, 0], 0]
                + facts[block[i, 1], 0]
                + facts[block[i, 0], width - 1]
                + facts[block[i, 1], width - 1]
            )
        for column in range(width):
            for i in range(size):
                of_x[column, i], of_y[column, i] = facts[block[i, 0], column], facts[block[i, 1], column]
        for i in range(size):
            length_x = min(of_x[LENGTH, i] >> BAND_BITS, LONGEST_EDITED)
            length_y = min(of_y[LENGTH, i] >> BAND_BITS, LONGEST_EDITED)
            letters_x = of_x[_MORE_LETTERS, i] << 32 | of_x[_LETTERS, i] & 0xFFFFFFFF
            letters_y = of_y[_MORE_LETTERS, i] << 32 | of_y[_LETTERS, i] & 0xFFFFFFFF
            only_x, only_y = _bits_set(letters_x & ~letters_y), _bits_set(letters_y & ~letters_x)
            edits[i] = max(only_x, only_y, abs(length_x - length_y))  # a lower bound, until it is worked out
            longer[i], nested[i], is_exact[i], at[i] = max(length_x, length_y), min(only_x, only_y) == 0, False, 0

        step = 0
        while step < len(steps):
            check, limit = steps[step, _CHECK], limits[step]
            one, other = np.uint32(steps[step, _ONE]), np.uint32(steps[step, _OTHER])
            in_doubt = 0
            if check == Check.TAGS_MEET:
                for i in range(size):
                    x, y = of_x[one, i], of_y[one, i]
                    passed[i] = (x == of_y[other, i]) & (x != 0) | (y == of_x[other, i]) & (y != 0)
            elif check == Check.BOTH_HAVE:
                for i in range(size):
                    passed[i] = (of_x[one, i] != 0) & (of_y[one, i] != 0)
            elif check == Check.IDENTICAL:
                for i in range(size):
                    passed[i] = block[i, 0] == block[i, 1]
            elif check <= Check.LEVENSHTEIN_SHARE.value:
                fixed, share = (limit, 0.0) if check == Check.EDITS else (1e-9, limit)
                for i in range(size):
                    passed[i] = (at[i] == step) & (edits[i] <= fixed + share * longer[i])
                    in_doubt += passed[i] & ~is_exact[i]
                swaps = 0 if check == Check.LEVENSHTEIN_SHARE else -1
                for i in range(size if in_doubt else 0):
                    if passed[i] & ~is_exact[i]:
                        # Hyyrö's (2003) bit-parallel distance.
                        start_x, length_x = of_x[START, i], min(of_x[LENGTH, i] >> BAND_BITS, LONGEST_EDITED)
                        start_y, length_y = of_y[START, i], min(of_y[LENGTH, i] >> BAND_BITS, LONGEST_EDITED)
                        for k in range(length_x):
                            places[characters[np.uint64(start_x + k)]] |= 1 << k
                        up, down, diagonal, before = -1, 0, 0, 0
                        for k in range(length_y):
                            here = places[characters[np.uint64(start_y + k)]]
                            swapped = ((~diagonal & here) << 1) & before & swaps
                            diagonal = (((here & up) + up) ^ up) | here | down | swapped
                            more = ((down | ~(diagonal | up)) << 1) | 1
                            up = ((diagonal & up) << 1) | ~(diagonal | more)
                            down = more & diagonal
                            before = here
                        for k in range(length_x):
                            places[characters[np.uint64(start_x + k)]] = 0
                        used = (1 << length_x) - 1
                        edits[i], is_exact[i] = length_y + _bits_set(up & used) - _bits_set(down & used), True
                        passed[i] = edits[i] <= fixed + share * longer[i]
            elif check == Check.CONTAINS:
                for i in range(size):
                    passed[i] = nested[i]
                    if nested[i] and at[i] == step:
                        start_x, length_x = of_x[START, i], of_x[LENGTH, i] >> BAND_BITS
                        start_y, length_y = of_y[START, i], of_y[LENGTH, i] >> BAND_BITS
                        shorter, starts, ends = min(length_x, length_y), True, True
                        for k in range(shorter):
                            starts &= characters[np.uint64(start_x + k)] == characters[np.uint64(start_y + k)]
                            ends &= (
                                characters[np.uint64(start_x + length_x - 1 - k)]
                                == characters[np.uint64(start_y + length_y - 1 - k)]
                            )
                        passed[i] = (starts or ends) and shorter >= limit
            elif check == Check.DIFFERENCE:
                for i in range(size):
                    passed[i] = abs(numbers[block[i, 0]] - numbers[block[i, 1]]) <= limit * (1 + 1e-9)
            elif check == Check.COSINE:
                for i in range(size):
                    product = 0.0
                    for k in range(vectors.shape[1] if at[i] == step else 0):
                        product += vectors[block[i, 0], k] * vectors[block[i, 1], k]
                    passed[i] = product >= limit
            elif check == Check.HOLDS:
                for i in range(size):
                    tag_x, tag_y, passed[i] = of_x[other, i], of_y[other, i], False
                    if (of_x[one, i] >> (tag_y & 31) | of_y[one, i] >> (tag_x & 31)) & (at[i] == step):
                        for k in range(of_x[one + 1, i], of_x[one + 1, i] + of_x[one + 2, i]):
                            passed[i] |= members[np.uint64(k)] == np.uint32(tag_y)
                        for k in range(of_y[one + 1, i], of_y[one + 1, i] + of_y[one + 2, i]):
                            passed[i] |= members[np.uint64(k)] == np.uint32(tag_x)
            else:
                firsts, sizes = np.uint32(one + 1), np.uint32(one + 2)
                for i in range(size):
                    # Each bit that only one set has is a member that is not shared.
                    marks_x, marks_y = of_x[one, i] & 0xFFFFFFFF, of_y[one, i] & 0xFFFFFFFF
                    size_x, size_y = of_x[sizes, i], of_y[sizes, i]
                    most = min(size_x - _bits_set(marks_x & ~marks_y), size_y - _bits_set(marks_y & ~marks_x))
                    whole = min(size_x, size_y) if check == Check.SHARE_OF_SMALLER else max(size_x, size_y)
                    passed[i] = (at[i] == step) & (marks_x & marks_y != 0) & (most + 1e-9 >= limit * whole)
                    in_doubt += passed[i]
                for i in range(size if in_doubt else 0):
                    if passed[i]:
                        j, size_x, k, size_y = of_x[firsts, i], of_x[sizes, i], of_y[firsts, i], of_y[sizes, i]
                        end_x, end_y, shared = j + size_x, k + size_y, 0
                        while j < end_x and k < end_y:
                            word_x, word_y = members[np.uint64(j)], members[np.uint64(k)]
                            shared += word_x == word_y
                            j += word_x <= word_y
                            k += word_y <= word_x
                        whole = min(size_x, size_y) if check == Check.SHARE_OF_SMALLER else max(size_x, size_y)
                        passed[i] = shared > 0 and shared + 1e-9 >= limit * whole
            if_passed, if_failed, earliest = steps[step, _IF_PASSED], steps[step, _IF_FAILED], np.int32(len(steps))
            for i in range(size):
                onward = if_passed if passed[i] else if_failed
                at[i] = onward if at[i] == step else at[i]
                earliest = min(earliest, at[i])
            step = int(earliest)

        for i in range(size):
            band = max(of_x[LENGTH, i] & (1 << BAND_BITS) - 1, of_y[LENGTH, i] & (1 << BAND_BITS) - 1)
            result[block[i, 2]] = outcome = outcomes[at[i] - len(steps), band]
            if block[i, 0] < len(memo):
                memo[block[i, 0], block[i, 1]] = outcome + 1
