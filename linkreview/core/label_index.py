"""Where each label stands in an array of labels, such as the pairs of each record or the members of each household."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from linkreview.core.arrays import Ints, run_places, running_total
from linkreview.core.groups import gather, tally


@dataclass(frozen=True, eq=False)
class LabelIndex:
    """`order[starts[k]:starts[k + 1]]` are the positions of the label in place k, in order.

    A label is its own place, unless most labels do not occur. Then `labels` lists those that do, so that an index of a
    few of a census's records costs nothing for the rest.
    """

    starts: Ints
    order: Ints
    labels: Ints | None = None

    @classmethod
    def build(cls, labels: Ints, size: int) -> Self:
        """The labels run from 0 up to `size`."""
        if not size > 2 * len(labels) > 0:
            return cls(*gather(labels, size))
        used, places = np.unique(labels, return_inverse=True)
        return cls(*gather(places, len(used)), used)

    def __len__(self) -> int:
        """How many places there are."""
        return len(self.starts) - 1

    def places(self, labels: Ints) -> Ints:
        """-1 for a label that has none."""
        if self.labels is None:
            return labels
        places = np.searchsorted(self.labels, np.asarray(labels, self.labels.dtype)).clip(max=len(self) - 1)
        return np.where(self.labels[places] == labels, places, -1)

    def place_at_each_position(self) -> Ints:
        """What `places` gives for the array that was indexed, without the searching."""
        places = np.empty(len(self.order), np.int32)
        places[self.order] = running_total(tally(self.starts[1:], len(places) + 1), np.int32)[1:-1]
        return places

    def labels_at(self, places: Ints) -> Ints:
        return places if self.labels is None else self.labels[places]

    def of(self, label: int) -> Ints:
        return self.of_each(np.array([label]))[0]

    def first(self, labels: Ints) -> Ints:
        """The first position of each of these labels, all of which occur."""
        return self.order[self.starts[self.places(labels)]]

    def sizes(self, labels: Ints) -> Ints:
        return self._spans(self.places(labels))[1]

    def of_each(self, labels: Ints) -> tuple[Ints, Ints]:
        """The positions of all these labels, and for each position which of `labels` it belongs to."""
        return self.at_each(self.places(labels))

    def at_each(self, places: Ints) -> tuple[Ints, Ints]:
        """As `of_each`, for the labels in these places."""
        first, sizes = self._spans(places)
        return self.order[run_places(first, sizes)], np.repeat(np.arange(len(places)), sizes)

    def _spans(self, places: Ints) -> tuple[Ints, Ints]:
        first = self.starts[places]
        return first, np.where(places < 0, 0, self.starts[places + 1] - first)
