"""An ordered list of pairs or records, and the reviewer's place in it."""

from collections.abc import Callable

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.key_index import KeyIndex
from linkreview.project.journal.decisions import Subject
from linkreview.project.journal.subject_arrays import subject_keys


class Worklist:
    """A live list: subjects join, leave and move as decisions change their scores. The highest score is first."""

    def __init__(self, subjects: Ints, scores: Floats) -> None:
        order = np.lexsort((subjects[:, 1], subjects[:, 0], -scores))
        self._keys, self._scores = subject_keys(subjects)[order], scores[order]
        self._passed = np.zeros(len(order), bool)

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, place: int) -> Subject:
        a, b = self.subjects[place].tolist()
        return a, b

    @property
    def subjects(self) -> Ints:
        return self._keys.view(np.int32).reshape(-1, 2)

    @property
    def left(self) -> int:
        return len(self)

    def place(self, subject: Subject | None) -> int:
        """-1 if it is not in the list."""
        if subject is None:
            return -1
        found = np.flatnonzero(self._keys == subject_keys(np.array([subject]))[0])
        return int(found[0]) if len(found) else -1

    def update(self, subjects: Ints, belong: Flags, scores: Floats) -> None:
        """Say again of these distinct subjects whether they belong; `scores` are of those that do."""
        keys = subject_keys(subjects)
        moved = np.isin(self._keys, keys)
        passed = np.isin(keys[belong], self._keys[moved & self._passed])
        scores = np.concatenate([self._scores[~moved], scores])
        order = np.argsort(-scores, kind="stable")
        self._keys, self._scores = np.concatenate([self._keys[~moved], keys[belong]])[order], scores[order]
        self._passed = np.concatenate([self._passed[~moved], passed])[order]

    def stand_at(self, place: int, including: bool = False) -> None:
        """What is above this place was passed over, and comes round again only when the rest is done."""
        self._passed[:] = False
        self._passed[: place + including] = True

    def next(self) -> Subject | None:
        return self[int(np.argmin(self._passed))] if len(self) else None


class Checklist(Worklist):
    """A list that keeps its members and order, and ticks them off: for work that is tracked to completion."""

    def __init__(self, subjects: Ints, done: Flags) -> None:
        self._keys, self.done = subject_keys(subjects), done
        self._index = KeyIndex(self._keys)
        self._left = len(done) - int(done.sum())
        self._at = 0

    @property
    def left(self) -> int:
        return self._left

    def place(self, subject: Subject | None) -> int:
        return -1 if subject is None else int(self._index.find(subject_keys(np.array([subject])))[0])

    def tick(self, subjects: Ints, is_done: Callable[[Ints], Flags]) -> None:
        """Ask again about those of these distinct subjects that are in the list."""
        places = self._index.find(subject_keys(subjects))
        places, done = places[places >= 0], is_done(subjects[places >= 0])
        self._left += int(self.done[places].sum()) - int(done.sum())
        self.done[places] = done

    def stand_at(self, place: int, including: bool = False) -> None:
        self._at = (place + including) % len(self)

    def next(self) -> Subject | None:
        if not self._left:
            return None
        place = self._at + int(np.argmin(self.done[self._at :]))
        return self[int(np.argmin(self.done)) if self.done[place] else place]
