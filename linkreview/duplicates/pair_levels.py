"""The levels of given pairs of profiles, from the ordinary comparators."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

import numpy as np

from linkreview.compare.comparators import levels_of
from linkreview.compare.encode import encode
from linkreview.core.arrays import Ints, Levels
from linkreview.core.progress import Progress
from linkreview.duplicates.profiles import Pair
from linkreview.records.dates import read_dates
from linkreview.records.table import Column, Table
from linkreview.settings import Settings
from linkreview.settings.comparison import Field, Kind
from linkreview.settings.estimation import ModelSettings
from linkreview.suggest.placeholders import is_placeholder

_KINDS: dict[str, Kind] = {
    "fullname": "full_name",
    "email": "email",
    "phone": "phone",
    "addr": "address",
    "dob": "date",
}
FIELDS = tuple(Field(name, (name,), (name,), kind) for name, kind in _KINDS.items())
_SAME = 1


def pair_levels(pairs: Sequence[Pair]) -> Levels:
    """(pairs, FIELDS). Of two lists, the best pair of items counts."""
    profiles = [*(pair.profile1 for pair in pairs), *(pair.profile2 for pair in pairs)]
    return np.stack([_field_levels(field, list(map(attrgetter(field.name), profiles))) for field in FIELDS], axis=1)


def _field_levels(field: Field, cells: list) -> Levels:
    """`cells` holds every first profile's value or list of values, then every second one's."""
    count = len(cells) // 2
    lists = [cell if type(cell) is list else (cell,) for cell in cells]
    items = Column.of(str(item or "") for item in chain.from_iterable(lists))
    if field.kind == "date":
        items = items.mapped(read_dates(items.values).iso())
    # One letter is too little of a name to agree or to disagree.
    known = np.array([len(value) > 1 and not is_placeholder(value) for value in items.values.tolist()], bool)
    owner, x, y = _item_pairs(np.fromiter(map(len, lists), np.int64, len(lists)), items.codes)
    both = known[x] & known[y]
    owner, x, y = owner[both], x[both], y[both]

    # Taking 1 away wraps "missing" round to the worst, so the best level is the least.
    best = np.full(count, 255, np.uint8)
    if field.kind != "date":
        # Tidying is most of the work, and a value that both profiles write alike needs none.
        best[owner[x == y]] = _SAME - 1
        owner, x, y = (part[best[owner] != _SAME - 1] for part in (owner, x, y))
    if len(owner):
        np.minimum.at(best, owner, _compared(field, items.values, x, y) - np.uint8(1))
    return best + np.uint8(1)


def _item_pairs(sizes: Ints, codes: Ints) -> tuple[Ints, Ints, Ints]:
    """Every item of a pair's first list with every item of its second: the pair's number, and the two codes."""
    (size_a, size_b), (start_a, start_b) = sizes.reshape(2, -1), (np.cumsum(sizes) - sizes).reshape(2, -1)
    products = size_a * size_b
    owner = np.repeat(np.arange(len(products)), products)
    i, j = np.divmod(np.arange(len(owner)) - (np.cumsum(products) - products)[owner], size_b[owner])
    return owner, codes[start_a[owner] + i], codes[start_b[owner] + j]


def _compared(field: Field, values: np.ndarray, x: Ints, y: Ints) -> Levels:
    a, b = (Table("pairs", {field.name: Column(codes, values).take(np.arange(len(codes)))}) for codes in (x, y))
    settings = Settings(fields=(field,), model=ModelSettings(frequency=False))
    comparison, rows = encode(a, b, settings, Progress()), np.arange(len(x))
    levels = comparison.levels_by_field(rows, rows)[0]
    if field.kind == "date":
        # Given pairs were chosen for being alike, so years that contradict are far likelier two people than a typo.
        encoded = comparison.fields[0]
        years = encoded.matcher.numbers
        levels[np.abs(years[encoded.values.a[0]] - years[encoded.values.b[0]]) > 0] = len(levels_of(field))
    return levels
