"""The kernels that give pairs of values their levels, for every kind of field. Matcher describes their arrays."""

import numpy as np

from linkreview.core.arrays import Floats, Ints, Levels
from linkreview.core.kernels import kernel, subkernel
from linkreview.engine.compare.crossings import Sides
from linkreview.engine.compare.levels import Check

# Edit distances use one machine word, so they read this many characters of a text.
LONGEST_EDITED = 63
# The first columns of the facts. The length's lowest bits hold the value's frequency band.
START, LENGTH, _LETTERS, _MORE_LETTERS = range(4)
BAND_BITS = 3
_CHECK, _ONE, _OTHER, _IF_PASSED, _IF_FAILED = range(5)
_BLOCK = 128
# What is known of each pair of a block. Its edits are a lower bound until they are exact.
_STEP, _PASSED, _EDITS, _EXACT, _LONGER, _NESTED = range(6)
_BYTES = np.arange(256)
_FIRST_BIT, _SECOND_BIT = 1 << np.where(_BYTES < 97, _BYTES - 22, _BYTES - 97) % 36, 1 << 36 + _BYTES % 27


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


@subkernel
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

    A block of pairs goes through the steps together, with its two values' facts in `x` and `y` as (facts, pairs).
    Each step is put to the whole block in a loop that the compiler turns into vector instructions. Texts and sets are
    read only for the pairs that are at that step and still in doubt.
    """
    width, places = facts.shape[1], np.empty(256, np.int64)
    x, y = np.empty((width, _BLOCK), np.int32), np.empty((width, _BLOCK), np.int32)
    state = np.empty((_NESTED + 1, _BLOCK), np.int32)
    for character in range(256):
        places[character] = 0
    for first in range(0, len(pairs), _BLOCK):
        block = pairs[first : first + _BLOCK]
        size = len(block)
        # The first and last columns come first, so that the processor fetches every pair's rows at once.
        for column in range(-1, width - 1):
            own = np.uint32(column % width)
            for i in range(size):
                x[own, i], y[own, i] = facts[block[i, 0], own], facts[block[i, 1], own]
        _start(x, y, state, size)
        # With a plain 0, numba would compile each test a second time for that constant.
        step = size - size
        while step < len(steps):
            check, limit = steps[step, _CHECK], limits[step]
            one, other = np.uint32(steps[step, _ONE]), np.uint32(steps[step, _OTHER])
            if check == Check.TAGS_MEET:
                for i in range(size):
                    forth, back = x[one, i] == y[other, i], y[one, i] == x[other, i]
                    state[_PASSED, i] = forth & (x[one, i] != 0) | back & (y[one, i] != 0)
            elif check == Check.BOTH_HAVE:
                for i in range(size):
                    state[_PASSED, i] = (x[one, i] != 0) & (y[one, i] != 0)
            elif check == Check.IDENTICAL:
                for i in range(size):
                    state[_PASSED, i] = block[i, 0] == block[i, 1]
            elif check == Check.DIFFERENCE:
                for i in range(size):
                    state[_PASSED, i] = abs(numbers[block[i, 0]] - numbers[block[i, 1]]) <= limit * (1 + 1e-9)
            elif check == Check.COSINE:
                for i in range(size):
                    product = 0.0
                    for k in range(vectors.shape[1] if state[_STEP, i] == step else 0):
                        product += vectors[block[i, 0], k] * vectors[block[i, 1], k]
                    state[_PASSED, i] = product >= limit
            elif check <= Check.LEVENSHTEIN_SHARE.value:
                _test_edits(x, y, state, size, step, check, limit, characters, places)
            elif check == Check.CONTAINS:
                _test_containing(x, y, state, size, step, limit, characters)
            elif check == Check.HOLDS:
                _test_holding(x, y, state, size, step, one, other, members)
            else:
                _test_sharing(x, y, state, size, step, one, check == Check.SHARE_OF_SMALLER, limit, members)
            if_passed, if_failed, earliest = steps[step, _IF_PASSED], steps[step, _IF_FAILED], len(steps)
            for i in range(size):
                onward = if_passed if state[_PASSED, i] else if_failed
                state[_STEP, i] = onward if state[_STEP, i] == step else state[_STEP, i]
                earliest = state[_STEP, i] if state[_STEP, i] < earliest else earliest
            step = earliest
        for i in range(size):
            band = max(x[LENGTH, i] & (1 << BAND_BITS) - 1, y[LENGTH, i] & (1 << BAND_BITS) - 1)
            result[block[i, 2]] = outcome = outcomes[state[_STEP, i] - len(steps), band]
            if block[i, 0] < len(memo):
                memo[block[i, 0], block[i, 1]] = outcome + 1


@subkernel
def _edited_length(fact: int) -> int:
    return min(fact >> BAND_BITS, LONGEST_EDITED)


@subkernel
def _start(x: Ints, y: Ints, state: Ints, size: int) -> None:
    """The letters that only one text has give a lower bound on the edits, and show if one could be inside the other."""
    for i in range(size):
        length_x, length_y = _edited_length(x[LENGTH, i]), _edited_length(y[LENGTH, i])
        letters_x = x[_MORE_LETTERS, i] << 32 | x[_LETTERS, i] & 0xFFFFFFFF
        letters_y = y[_MORE_LETTERS, i] << 32 | y[_LETTERS, i] & 0xFFFFFFFF
        only_x, only_y = _bits_set(letters_x & ~letters_y), _bits_set(letters_y & ~letters_x)
        state[_EDITS, i], state[_EXACT, i] = max(max(only_x, only_y), abs(length_x - length_y)), False
        state[_LONGER, i], state[_NESTED, i], state[_STEP, i] = max(length_x, length_y), min(only_x, only_y) == 0, 0


@subkernel
def _test_edits(
    x: Ints, y: Ints, state: Ints, size: int, step: int, check: int, limit: float, characters: Ints, places: Ints
) -> None:
    """By Hyyrö's (2003) bit-parallel distance. `places` has a word for each character, and is left as zeros."""
    fixed, share = (limit, 0.0) if check == Check.EDITS else (1e-9, limit)
    swaps, in_doubt = 0 if check == Check.LEVENSHTEIN_SHARE else -1, 0
    for i in range(size):
        state[_PASSED, i] = (state[_STEP, i] == step) & (state[_EDITS, i] <= fixed + share * state[_LONGER, i])
        in_doubt += state[_PASSED, i] & ~state[_EXACT, i]
    for i in range(size if in_doubt else 0):
        if state[_PASSED, i] & ~state[_EXACT, i]:
            start_x, length_x = x[START, i], _edited_length(x[LENGTH, i])
            start_y, length_y = y[START, i], _edited_length(y[LENGTH, i])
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
            state[_EDITS, i], state[_EXACT, i] = length_y + _bits_set(up & used) - _bits_set(down & used), True
            state[_PASSED, i] = state[_EDITS, i] <= fixed + share * state[_LONGER, i]


@subkernel
def _test_containing(x: Ints, y: Ints, state: Ints, size: int, step: int, limit: float, characters: Ints) -> None:
    for i in range(size):
        state[_PASSED, i] = False
        if state[_NESTED, i] and state[_STEP, i] == step:
            start_x, length_x = x[START, i], x[LENGTH, i] >> BAND_BITS
            start_y, length_y = y[START, i], y[LENGTH, i] >> BAND_BITS
            shorter, starts, ends, k = min(length_x, length_y), True, True, 0
            while k < shorter and (starts or ends):
                starts &= characters[start_x + k] == characters[start_y + k]
                k += 1
                ends &= characters[start_x + length_x - k] == characters[start_y + length_y - k]
            state[_PASSED, i] = (starts or ends) and shorter >= limit


@subkernel
def _test_holding(
    x: Ints, y: Ints, state: Ints, size: int, step: int, sets: np.uint32, tag: np.uint32, members: Ints
) -> None:
    for i in range(size):
        state[_PASSED, i] = False
        if (x[sets, i] >> (y[tag, i] & 31) | y[sets, i] >> (x[tag, i] & 31)) & (state[_STEP, i] == step):
            j, k = x[sets + 1, i], y[sets + 1, i]
            while j < x[sets + 1, i] + x[sets + 2, i] and not state[_PASSED, i]:
                state[_PASSED, i], j = members[j] == np.uint32(y[tag, i]), j + 1
            while k < y[sets + 1, i] + y[sets + 2, i] and not state[_PASSED, i]:
                state[_PASSED, i], k = members[k] == np.uint32(x[tag, i]), k + 1


@subkernel
def _test_sharing(
    x: Ints, y: Ints, state: Ints, size: int, step: int, sets: np.uint32, of_smaller: bool, limit: float, members: Ints
) -> None:
    firsts, sizes, in_doubt = np.uint32(sets + 1), np.uint32(sets + 2), 0
    for i in range(size):
        # Each bit that only one set has is a member that is not shared.
        marks_x, marks_y = x[sets, i] & 0xFFFFFFFF, y[sets, i] & 0xFFFFFFFF
        most = min(x[sizes, i] - _bits_set(marks_x & ~marks_y), y[sizes, i] - _bits_set(marks_y & ~marks_x))
        whole = x[sizes, i] if (x[sizes, i] < y[sizes, i]) == of_smaller else y[sizes, i]
        state[_PASSED, i] = (state[_STEP, i] == step) & (marks_x & marks_y != 0) & (most + 1e-9 >= limit * whole)
        in_doubt += state[_PASSED, i]
    for i in range(size if in_doubt else 0):
        if state[_PASSED, i]:
            j, k, shared = x[firsts, i], y[firsts, i], 0
            end_x, end_y = j + x[sizes, i], k + y[sizes, i]
            while j < end_x and k < end_y:
                word_x, word_y = members[np.uint64(j)], members[np.uint64(k)]
                shared += word_x == word_y
                j += word_x <= word_y
                k += word_y <= word_x
            whole = x[sizes, i] if (x[sizes, i] < y[sizes, i]) == of_smaller else y[sizes, i]
            state[_PASSED, i] = shared > 0 and shared + 1e-9 >= limit * whole
