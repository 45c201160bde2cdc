"""Comparison levels, the tests that define them, and the features of values that those tests read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

from linkreview.core.arrays import Floats, Ints
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.spans import Spans
from linkreview.engine.compare.words import Members
from linkreview.engine.records.strings import Strings


class Agreement(IntEnum):
    MISSING = 0
    SAME = 1
    CLOSE = 2
    DIFFERENT = 3


class Check(IntEnum):
    """What a test looks at. `one` and `other` name tags or a set of the values' Features."""

    IDENTICAL = 0
    TAGS_MEET = 1  # tag `one` of either value equals tag `other` of the other, and is not 0
    BOTH_HAVE = 2  # tag `one` is 0 for neither
    EDITS = 3  # at most `limit` characters added, dropped, changed or swapped with a neighbour
    EDIT_SHARE = 4  # those edits are at most `limit` of the longer text
    LEVENSHTEIN_SHARE = 5  # the same, but a swap counts as two
    CONTAINS = 6  # the shorter text, of at least `limit` characters, starts or ends the longer
    SHARE_OF_SMALLER = 7  # the two sets `one` share at least `limit` of the smaller
    SHARE_OF_LARGER = 8
    DIFFERENCE = 9  # the numbers differ by at most `limit`
    COSINE = 10  # the unit vectors' product is at least `limit`
    HOLDS = 11  # the set `one` of either value holds tag `other` of the other


@dataclass(frozen=True)
class Test:
    __test__ = False

    check: Check
    limit: float = 0.0
    one: str = ""
    other: str = ""
    wanted: bool = True

    def __invert__(self) -> "Test":
        return replace(self, wanted=not self.wanted)


IDENTICAL = Test(Check.IDENTICAL)


def meet(one: str, other: str | None = None) -> Test:
    return Test(Check.TAGS_MEET, one=one, other=other or one)


def both_have(tag: str) -> Test:
    return Test(Check.BOTH_HAVE, one=tag)


@dataclass(frozen=True)
class Level:
    """A pair gets the first level for which all the tests of one of its `ways` pass.

    Code chooses a level by its `id`, which never changes; the `label` is only shown.
    `share` is the prior guess of how often a true pair lands here, against the other levels that are not SAME.
    `banded` levels are split by how common the values are.
    """

    id: str
    label: str
    ways: tuple[tuple[Test, ...], ...]
    share: float = 1.0
    agreement: Agreement = Agreement.CLOSE
    banded: bool = False


def level(id: str, label: str, *tests: Test, share: float = 1.0, banded: bool = False) -> Level:
    return Level(id, label, (tests,), share, banded=banded)


def crossing(id: str, label: str, share: float) -> Level:
    """A level that no test of two values leads to, as it needs another field's."""
    return Level(id, label, (), share)


def same(*tests: Test) -> Level:
    return Level("same", "same", ((IDENTICAL, *tests),), agreement=Agreement.SAME, banded=True)


def different(share: float = 1.0) -> Level:
    return Level("different", "different", ((),), share, Agreement.DIFFERENT)


@dataclass(frozen=True, eq=False)
class Features:
    """What the tests read, with one entry for each distinct value. A number that is not known is NaN."""

    text: Spans
    tags: Mapping[str, Ints] = field(default_factory=dict)
    sets: Mapping[str, Members] = field(default_factory=dict)
    numbers: Floats | None = None
    vectors: Floats | None = None

    def adding(self, tags: Mapping[str, Ints], sets: Mapping[str, Members]) -> "Features":
        return replace(self, tags={**self.tags, **tags}, sets={**self.sets, **sets})


@dataclass(frozen=True)
class Comparator:
    """One kind of field.

    `tidied` gives the form in which values are compared ("" for none), and `describe` the Features of tidy values.
    `keys` hash the parts of a tidy value on which pairs can be blocked. Agreement on an `identifying` kind can
    be enough for a link with no other field's support. A `transliterated` kind is compared across scripts.
    A person has `only_one` value of some kinds, so there an alternative fills a blank and is never a second chance.
    Values are worked on in batches, unless the kind needs its `whole_column` at once. `column_tags` gives the
    tags that depend on the other tidy values, which `describe` does not see.
    """

    title: str
    levels: Callable[[Field], Sequence[Level]]
    tidied: Callable[[Spans], Spans]
    describe: Callable[[Spans, Field], Features]
    keys: Mapping[str, Callable[[Spans], Ints]] = field(default_factory=dict)
    identifying: bool = False
    transliterated: bool = False
    only_one: bool = False
    whole_column: bool = False
    column_tags: Callable[[Strings], Mapping[str, Ints]] = lambda _: {}

    def tidy(self, values: Sequence[str]) -> Strings:
        return self.tidied(Spans.of(values)).strings()
