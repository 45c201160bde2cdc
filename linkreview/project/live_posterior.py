"""What follows from the decisions: the journal, and the probabilities under it. Built when first needed."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.constraints import Constraints
from linkreview.engine.posterior import Reviser
from linkreview.project.aliases import renamed
from linkreview.project.journal.decisions import NO_ROW, PENDING, Action, is_pair
from linkreview.project.journal.replay import Journal, as_pairs
from linkreview.project.links import FinishedRun, Pending, awaits
from linkreview.project.prelinks import Prelinks
from linkreview.project.state import Blocked, Fitted, Prepared, Sampled, State

_NO_ROWS = np.empty(0, np.int32)


class Replay:
    """The log replayed on one preparation of the records, with one set of links made beforehand."""

    def __init__(self, state: State, prepared: Prepared, prelinks: Prelinks, log: Sequence[Action]) -> None:
        self.prepared, self.prelinks, self.aliases = prepared, prelinks, state.aliases or ()
        self.journal = Journal(prepared.a, prepared.b, renamed(log, self.aliases), prelinks.trusted)
        self.seen = len(log)
        self._holds: Pending | None = None

    def fits(self, state: State, prepared: Prepared, prelinks: Prelinks) -> bool:
        same_prelinks = prelinks is self.prelinks or len(prelinks.pairs) == len(self.prelinks.pairs) == 0
        return prepared is self.prepared and same_prelinks and (state.aliases or ()) == self.aliases

    def catch_up(self, log: Sequence[Action]) -> tuple[Ints, Ints]:
        """Returns the rows of each file that the new actions bore on."""
        if len(log) == self.seen:
            return _NO_ROWS, _NO_ROWS
        change = self.journal.apply(*renamed(log[self.seen :], self.aliases))
        self.seen, self._holds = len(log), None
        return change.rows_a, change.rows_b

    @property
    def pending(self) -> Pending:
        if self._holds is None:
            journal = self.journal
            doubted = self.prelinks.pairs[self.prelinks.doubted]
            doubted = doubted[journal.constraints_on(*doubted.T).open(*doubted.T)]
            records = as_pairs(subject for subject in journal.subjects(*PENDING, "too_little") if not is_pair(subject))
            pairs = np.concatenate([journal.pending_pairs(), doubted])
            a, b = np.concatenate([pairs, records]).T
            self._holds = Pending(pairs, a[a != NO_ROW], b[b != NO_ROW])
        return self._holds


class LivePosterior:
    """One run of the sampler, kept in step with the journal."""

    def __init__(
        self, fitted: Fitted, blocked: Blocked, sampled: Sampled, decided: Replay, reviser: Reviser | None = None
    ) -> None:
        self.fit, self.blocks, self.sampled, self.decided = fitted.fit, blocked.blocks, sampled, decided
        self._finished_run: tuple[State, int, FinishedRun] | None = None
        self._reviser = reviser
        self._version = -1

    @property
    def reviser(self) -> Reviser:
        self.revise()
        assert self._reviser is not None
        return self._reviser

    def revise(self) -> Ints:
        """Bring the probabilities up to the journal. Returns the candidates that moved."""
        if self._reviser is None:
            self._reviser = Reviser(self.fit, self.blocks, self.sampled.posterior)
        journal = self.decided.journal
        if self._version == journal.version:
            return _NO_ROWS
        self._version = journal.version
        return self._reviser.update(journal.constraints())

    @property
    def as_sampled(self) -> bool:
        return self.decided.seen == 0 or (self.decided.seen == self.sampled.actions and self._same_constraints())

    @property
    def probability(self) -> Floats:
        return (
            self.sampled.posterior.probability
            if self._reviser is None and self.as_sampled
            else self.reviser.probability
        )

    def touched(self, rows_a: Ints, rows_b: Ints) -> Ints:
        """The candidates whose probability or status may have changed with the decisions on these rows."""
        found = [self.revise()]
        reviser = self.reviser
        found += [reviser.pairs_of_a(row) for row in rows_a.tolist()]
        found += [reviser.pairs_of_b(row) for row in rows_b.tolist()]
        return np.unique(np.concatenate(found))

    def awaits(self, state: State, candidates: Ints) -> Flags:
        a, b = self.fit.a[candidates], self.fit.b[candidates]
        journal = self.decided.journal
        constraints = journal.constraints_on(a, b) if len(a) < len(journal.partner_a) // 20 else journal.constraints()
        alone = self.sampled.alone[candidates]
        return awaits(a, b, self.probability[candidates], alone, state.chosen.review, constraints, self.decided.pending)

    def finished_run(self, state: State) -> FinishedRun:
        """The same one until something changes, so that its links are worked out once."""
        if not self._finished_run or self._finished_run[:2] != (state, self.decided.seen):
            self._finished_run = state, self.decided.seen, self._frozen(state)
        return self._finished_run[2]

    def _frozen(self, state: State) -> FinishedRun:
        decided = self.decided
        return FinishedRun(
            decided.prepared.a,
            decided.prepared.b,
            state.settings,
            self.fit,
            self.blocks,
            self.sampled.posterior,
            self.probability.copy(),
            decided.journal.constraints(),
            self.sampled.prelinks,
            decided.pending,
            as_pairs(decided.journal.subjects("accept"))[:, 0],
            self.sampled.alone,
        )

    def _same_constraints(self) -> bool:
        then, now = vars(self.sampled.posterior.constraints), vars(self.decided.journal.constraints())
        return all(np.array_equal(then[name], now[name]) for name in Constraints.__dataclass_fields__)


class ReplayCache:
    """Keeps the journal and the live probabilities for as long as they fit the state."""

    def __init__(self) -> None:
        self._decided: Replay | None = None
        self._live: LivePosterior | None = None

    def decided(self, state: State, log: Sequence[Action], prelinks: Prelinks | None = None) -> Replay | None:
        prepared = state.current_prepared
        if not prepared:
            return None
        if prelinks is None:
            prelinks = state.current_sampled.prelinks if state.current_sampled else Prelinks.none()
        if not (self._decided and self._decided.fits(state, prepared, prelinks)):
            self._decided = Replay(state, prepared, prelinks, log)
        self._decided.catch_up(log)
        return self._decided

    def live(self, state: State, log: Sequence[Action]) -> LivePosterior | None:
        fitted, blocked, sampled = state.current_fitted, state.current_blocked, state.current_sampled
        if not (fitted and blocked and sampled and (decided := self.decided(state, log))):
            return None
        live = self._live
        if not (live and live.sampled is sampled and live.decided is decided and live.blocks is blocked.blocks):
            self._live = LivePosterior(fitted, blocked, sampled, decided)
        return self._live

    def warm(self, state: State, log: Sequence[Action]) -> None:
        """Do now, on a worker, what the first decision would otherwise wait for."""
        prepared, fitted, blocked = state.current_prepared, state.current_fitted, state.current_blocked
        if not (prepared and fitted and blocked and (sampled := state.current_sampled)):
            if log:
                self.decided(state, log)
            return
        # The reviser is mostly numpy and the journal mostly Python, so they can be built side by side.
        with ThreadPoolExecutor(1) as pool:
            reviser = pool.submit(Reviser, fitted.fit, blocked.blocks, sampled.posterior)
            for records in (prepared.a, prepared.b):
                records.rows_of_keys(records.keys(np.arange(min(1, len(records)))))
                records.fingerprints  # noqa: B018 - it is worked out on first use
            decided = self.decided(state, log)
        assert decided
        self._live = LivePosterior(fitted, blocked, sampled, decided, reviser.result())
        self._live.revise()

    def take_over(self, other: "ReplayCache") -> None:
        """Use what a job built. Anything that does not fit is rebuilt, and decisions made since are applied."""
        self._decided, self._live = other._decided or self._decided, other._live or self._live
