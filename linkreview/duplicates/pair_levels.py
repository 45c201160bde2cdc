"""The levels of given pairs of profiles, from the ordinary comparators."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

import numpy as np

from linkreview.core.arrays import Ints, Levels, Texts
from linkreview.core.settings.fields_and_passes import Field, Kind
from linkreview.duplicates.profiles import Pair
from linkreview.engine.compare.comparators import comparator_of, levels_of
from linkreview.engine.compare.comparators.quantities import date_numbers, date_texts
from linkreview.engine.compare.matcher import NO_MEMO, build_matcher
from linkreview.engine.compare.scale import build_scale
from linkreview.engine.compare.spans import Spans
from linkreview.engine.compare.values import distinct_values
from linkreview.engine.records.dates import read_dates
from linkreview.engine.suggest.placeholders import are_placeholders

_KINDS: dict[str, Kind] = {
    "fullname": "full_name",
    "email": "email",
    "phone": "phone",
    "addr": "address",
    "dob": "date",
}
FIELDS = tuple(Field(name, (name,), (name,), kind) for name, kind in _KINDS.items())
_SAME = 1
_FILLERS = {
    "dob": ("19000101", "18991230", "99991231"),
    "phone": (
        "123456789",
        "234567890",
        "1234567890",
        *(digit * size for digit in "123456789" for size in range(7, 12)),
    ),
}


def pair_levels(pairs: Sequence[Pair]) -> Levels:
    """(pairs, FIELDS). Of two lists, the best pair of items counts."""
    profiles = [*(pair.profile1 for pair in pairs), *(pair.profile2 for pair in pairs)]
    return np.stack([_field_levels(field, list(map(attrgetter(field.name), profiles))) for field in FIELDS], axis=1)


def _field_levels(field: Field, cells: list) -> Levels:
    """`cells` holds every first profile's value or list of values, then every second one's."""
    sizes = np.ones(len(cells), np.int64)
    if list in (types := set(map(type, cells))):
        lists = cells if types == {list} else [cell if type(cell) is list else (cell,) for cell in cells]
        sizes, cells = np.fromiter(map(len, lists), np.int64, len(lists)), list(chain.from_iterable(lists))
    if set(map(type, cells)) != {str}:
        cells = [str(item or "") for item in cells]
    items = np.fromiter(cells, object, len(cells))
    # One letter is too little of a name to agree or to disagree.
    known = np.fromiter(map(len, cells), np.int64, len(cells)) > 1
    known &= ~are_placeholders(cells)
    owner, x, y = _item_pairs(sizes)
    both = known[x] & known[y]
    owner, x, y = owner[both], x[both], y[both]

    # Taking 1 away wraps "missing" round to the worst, so the best level is the least.
    best = np.full(len(sizes) // 2, 255, np.uint8)
    if field.kind in ("full_name", "email", "address"):
        # Tidying is most of the work, and text that both profiles write alike needs none.
        best[owner[items[x] == items[y]]] = _SAME - 1
        owner, x, y = (part[best[owner] != _SAME - 1] for part in (owner, x, y))
    if len(owner):
        np.minimum.at(best, owner, _compared(field, items, x, y) - np.uint8(1))
    return best + np.uint8(1)


def _item_pairs(sizes: Ints) -> tuple[Ints, Ints, Ints]:
    """Every item of a pair's first list with every item of its second: the pair's number, and the two items' places."""
    (size_a, size_b), (start_a, start_b) = sizes.reshape(2, -1), (np.cumsum(sizes) - sizes).reshape(2, -1)
    products = size_a * size_b
    owner = np.repeat(np.arange(len(products)), products)
    i, j = np.divmod(np.arange(len(owner)) - (np.cumsum(products) - products)[owner], size_b[owner])
    return owner, start_a[owner] + i, start_b[owner] + j


def _compared(field: Field, items: Texts, x: Ints, y: Ints) -> Levels:
    places = np.concatenate([x, y])
    used = np.bincount(places, minlength=len(items)) > 0
    codes = (np.cumsum(used) - 1)[places]
    if field.kind == "date":
        tidy = date_texts(date_numbers(read_dates(items[used])))
    else:
        tidy = comparator_of(field).tidied(Spans.of(items[used].tolist()))
    texts, _, numbers = distinct_values([(tidy, tidy.hashes() * ~tidy.among(_FILLERS.get(field.name, ())))])
    codes_a, codes_b = numbers[codes].reshape(2, -1)

    own_levels, rows = levels_of(field), np.arange(len(x), dtype=np.int32)
    comparator = comparator_of(field)
    features = comparator.describe(Spans.of(texts), field).adding(comparator.column_tags(texts), {})
    matcher = build_matcher(
        own_levels, features, np.zeros(len(texts), np.int64), build_scale(own_levels, np.ones(1))[1]
    )
    levels = np.empty(len(x), np.uint8)
    matcher.write_levels(codes_a, codes_b, rows, rows, NO_MEMO, levels)
    if field.kind == "date":
        # Given pairs were chosen for being alike, so years that contradict are far likelier two people than a typo.
        levels[np.abs(matcher.numbers[codes_a] - matcher.numbers[codes_b]) > 0] = len(own_levels)
    return levels
