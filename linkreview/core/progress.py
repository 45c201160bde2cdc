"""The one way in which a stage reports progress, is cancelled and spreads over cores."""

import copy
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol, TypeVar, cast

from linkreview.core.errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")


class Cluster(Protocol):
    def distribute(self, work: Callable[[Any], Any], parts: Iterable[Any]) -> Iterator[Any]: ...

    def delegate(self, stage: Callable[..., Any], *arguments: object) -> Any: ...


class Progress:
    """Handed to every long-running function. `listener(what, fraction)` is called on the working thread."""

    def __init__(self, listener: Callable[[str, float | None], None] | None = None, workers: int | None = None) -> None:
        self.workers = workers or os.cpu_count() or 1
        self.cluster: Cluster | None = None
        self._listener = listener
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def report(self, what: str, fraction: float | None = None) -> None:
        """Say what is being done, in the analyst's words and with no record values; raises if cancelled."""
        self.check()
        if self._listener:
            self._listener(what, fraction)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in the order of `items`, from threads. Only a few items are in hand at once, so memory is flat."""
        with ThreadPoolExecutor(self.workers) as pool:
            running: deque[Future[Result]] = deque()
            try:
                for item in items:
                    self.check()
                    running.append(pool.submit(work, item))
                    if len(running) > 2 * self.workers:
                        yield running.popleft().result()
                while running:
                    self.check()
                    yield running.popleft().result()
            finally:
                pool.shutdown(cancel_futures=True)

    def without_cluster(self) -> "Progress":
        """For work that is too small to be worth sending. It is cancelled with the rest."""
        local = copy.copy(self)
        local.cluster = None
        return local

    def side_by_side(self, one: Callable[[], Item], other: Callable[[], Result]) -> tuple[Item, Result]:
        """The results of two jobs, neither of which may read what the other writes."""
        first, second = self.map(lambda job: job(), cast(list[Callable[[], Any]], [one, other]))
        return first, second

    def distribute(self, work: Callable[[Item], Result], parts: Iterable[Item]) -> Iterator[Result]:
        """Like `map`, but on the cluster if there is one.

        `work` is a function of a module that reads only its part and changes nothing, so it can be run twice.
        """
        return (self.cluster.distribute if self.cluster else self.map)(work, parts)

    def delegate(self, stage: Callable[..., Result], *arguments: object) -> Result:
        """`stage(*arguments, progress)`. On a cluster one worker leads it, so that its memory is not needed here."""
        return self.cluster.delegate(stage, *arguments) if self.cluster else stage(*arguments, self)
