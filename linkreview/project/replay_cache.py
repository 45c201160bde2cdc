"""A project's journal and live posterior, built when first needed and kept for as long as they fit its state."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from linkreview.engine.posterior import Reviser, SampledPairs
from linkreview.project.aliases import renamed
from linkreview.project.journal.decisions import Action
from linkreview.project.journal.replay import Journal
from linkreview.project.journal.subject_arrays import as_pairs
from linkreview.project.links import FinishedRun
from linkreview.project.live_posterior import LivePosterior
from linkreview.project.prelinks import Prelinks
from linkreview.project.state import State


class ReplayCache:
    """Each thing is kept in a pair with what it was made from, and is made again when that has changed."""

    def __init__(self) -> None:
        self._journal: tuple[object, Journal] | None = None
        self._live: tuple[tuple[object, ...], LivePosterior] | None = None
        self._finished: tuple[object, FinishedRun] | None = None

    def journal(self, state: State, log: Sequence[Action], prelinks: Prelinks | None = None) -> Journal | None:
        if not (prepared := state.current_prepared):
            return None
        prelinks = prelinks or (state.current_sampled.prelinks if state.current_sampled else Prelinks.none())
        made_from = prepared, prelinks if len(prelinks.pairs) else None, state.aliases or ()
        if not self._journal or self._journal[0] != made_from:
            self._journal = made_from, Journal(prepared.a, prepared.b, renamed(log, made_from[2]), prelinks.trusted)
        journal = self._journal[1]
        if fresh := log[len(journal.actions) :]:
            journal.apply(*renamed(fresh, made_from[2]))
        return journal

    def live(self, state: State, log: Sequence[Action], reviser: Reviser | None = None) -> LivePosterior | None:
        sampled = state.current_sampled
        if not (sampled and (journal := self.journal(state, log))):
            return None
        made_from = sampled, state.current_blocked, journal
        if not self._live or self._live[0] != made_from:
            doubted = sampled.prelinks.pairs[sampled.prelinks.doubted]
            self._live = made_from, LivePosterior(journal, _sampled_pairs(state), sampled.alone, doubted, reviser)
        return self._live[1]

    def finished_run(self, state: State, log: Sequence[Action]) -> FinishedRun:
        """The same one until something changes, so that its links are worked out once."""
        if not self._finished or self._finished[0] != (state, len(log)):
            prepared, fitted, blocked = state.current_prepared, state.current_fitted, state.current_blocked
            sampled, live = state.current_sampled, self.live(state, log)
            assert prepared and fitted and blocked and sampled and live
            run = prepared.a, prepared.b, state.settings, fitted.fit, blocked.blocks, sampled.posterior
            accepted = as_pairs(live.journal.subjects("accept"))[:, 0]
            now = live.revised, live.journal.constraints(), sampled.prelinks, live.pending, accepted
            self._finished = (state, len(log)), FinishedRun(*run, *now, sampled.alone)
        return self._finished[1]

    def warm(self, state: State, log: Sequence[Action]) -> None:
        """Do now, on a worker, what the first decision would otherwise wait for."""
        if not (state.current_sampled and (prepared := state.current_prepared)):
            if log:
                self.journal(state, log)
            return
        # The reviser is mostly numpy and the journal mostly Python, so they can be built side by side.
        with ThreadPoolExecutor(1) as pool:
            reviser = pool.submit(Reviser, _sampled_pairs(state))
            for records in (prepared.a, prepared.b):
                first = np.arange(min(1, len(records)))
                records.keys(first), records.fingerprints[first]  # each may be worked out on first use
            self.journal(state, log)
        if live := self.live(state, log, reviser.result()):
            live.update()

    def frozen(self, state: State, log: Sequence[Action]) -> "ReplayCache":
        """For a snapshot. It starts from the finished run, if that is at hand, and so needs no reviser of its own."""
        other = ReplayCache()
        if self._live and self._live[0][:2] == (state.current_sampled, state.current_blocked):
            other._finished = (state, len(log)), self.finished_run(state, log)
        return other

    def take_over(self, other: "ReplayCache") -> None:
        """Use what a job built. Anything that does not fit is rebuilt, and decisions made since are applied."""
        self._journal, self._live = other._journal or self._journal, other._live or self._live


def _sampled_pairs(state: State) -> SampledPairs:
    fitted, blocked, sampled = state.current_fitted, state.current_blocked, state.current_sampled
    assert fitted and blocked and sampled
    return SampledPairs.of(fitted.fit, blocked.blocks, sampled.posterior)
