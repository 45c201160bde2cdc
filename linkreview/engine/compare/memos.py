"""Tables that remember the level of two values, where a scan will meet the same two many times."""

from dataclasses import replace

import numpy as np

from linkreview.core.arrays import Levels
from linkreview.core.progress import Progress
from linkreview.engine.compare.comparators import levels_of
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encoded_field import EncodedField
from linkreview.engine.compare.match_kernels import LONGEST_EDITED

_MOST_BYTES = 450_000_000
_ROWS_AT_ONCE = 256


def with_memos(comparison: Comparison, pairs: int, progress: Progress) -> Comparison:
    """The comparison, made ready for so many pairs."""
    fields, left = list(comparison.fields), _MOST_BYTES
    for number, field in sorted(enumerate(fields), key=lambda entry: len(entry[1].values.texts)):
        rows, columns = field.values.memo_shape
        if not len(field.memo) and rows * columns <= min(2 * pairs, left):
            left -= rows * columns
            memo = np.zeros((rows, columns), np.uint8)
            if field.kind == "edit_distance":
                _rule_out_far_values(field, memo, progress)
            fields[number] = replace(field, memo=memo)
    return comparison if left == _MOST_BYTES else replace(comparison, fields=tuple(fields))


def _rule_out_far_values(field: EncodedField, memo: Levels, progress: Progress) -> None:
    """Against a whole list rapidfuzz compares many values at a stroke, several times faster than one by one."""
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    texts = [text[:LONGEST_EDITED] for text in field.values.texts]
    loosest = max(test.limit for level in levels_of(field.settings) for way in level.ways for test in way)
    allowed = np.minimum(loosest * np.array([len(text) for text in texts]) + 1e-9, 255).astype(np.uint8)
    remembered_different = np.uint8(len(field.level_names))

    def fill(start: int) -> None:
        rows = slice(start, min(start + _ROWS_AT_ONCE, len(memo)))
        distances = cdist(texts[rows], texts[1:], scorer=Levenshtein.distance, dtype=np.uint8)
        far = (distances > allowed[rows, None]) & (distances > allowed[1:])
        np.multiply(far.view(np.uint8), remembered_different, out=memo[rows, 1:])

    starts = range(1, len(memo), _ROWS_AT_ONCE)
    for done, _ in enumerate(progress.map(fill, starts)):
        progress.report(f"Comparing the values of {field.name}", done / len(starts))
