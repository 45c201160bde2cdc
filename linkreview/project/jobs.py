"""Running the stages on a frozen snapshot. A job changes nothing until its outcome is adopted."""

import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from linkreview.core.cluster import on_cluster
from linkreview.core.constraints import Constraints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.design import SIDES, Side
from linkreview.core.settings.files import FileSettings
from linkreview.engine.blocks import Blocks, choose_w0, make_blocks
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.encode import encode
from linkreview.engine.model.fit import fit
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior import Posterior, sample
from linkreview.engine.records.prepare import prepare_both
from linkreview.engine.records.readers import read_table
from linkreview.engine.records.source import Source
from linkreview.engine.suggest.columns import suggest_columns
from linkreview.engine.suggest.passes import suggest_passes
from linkreview.project import persistence
from linkreview.project.journal.decisions import Action
from linkreview.project.prelinks import Prelinks, find_prelinks, judged
from linkreview.project.rekey import rekeyed
from linkreview.project.replay_cache import ReplayCache
from linkreview.project.stage_results import Blocked, Compared, Encoded, Fitted, Prepared, Read, Sampled
from linkreview.project.state import Stage, State, new_token, of_side
from linkreview.project.store.chunks import Packed
from linkreview.project.store.on_disk import brought_in
from linkreview.project.store.project_file import Project
from linkreview.project.weigher import Weigher

Sampler = Callable[[Fit, Blocks, Constraints, Settings, Progress], Posterior]


@dataclass(frozen=True, eq=False)
class Outcome:
    """`made` are the fields of the state that the job replaced; `packed` the same, waiting unnamed in the project."""

    began: State
    log_length: int
    made: dict[str, object]
    replays: ReplayCache
    packed: dict[str, Packed]


@dataclass(frozen=True, eq=False)
class Job:
    state: State
    log: tuple[Action, ...]
    stage: Stage
    again: Stage | None = None
    scheduler: str | None = None
    sampler: Sampler | None = None
    project: Project | None = None
    sides: tuple[Side, ...] = SIDES

    def run(self, progress: Progress | None = None) -> Outcome:
        """For any thread."""
        progress = progress or Progress()
        replays = ReplayCache()
        return self.outcome(self.advance(progress, replays), self.log, replays, progress)

    def outcome(self, state: State, log: Sequence[Action], replays: ReplayCache, progress: Progress) -> Outcome:
        """Does the slow part of saving and of getting ready to review, so that adopting takes no time."""
        made = persistence.differences(self.state, state)
        if made.keys() & {"prepared", "sampled"} or ("blocked" in made and state.current_sampled):
            replays.warm(state, log)
        packed = persistence.pack(self.project, made, progress) if self.project and self.project.saves else {}
        return Outcome(self.state, len(self.log), made, replays, packed)

    def advance(self, progress: Progress, replays: ReplayCache) -> State:
        """The state after every stage up to `stage` that is not current."""
        # Threads inside the linear algebra would make its sums, and so the links, depend on the number of cores.
        with threadpool_limits(1, "blas"), on_cluster(self.scheduler, progress) if self.scheduler else nullcontext():
            return self._stages(progress, replays)

    def _stages(self, progress: Progress, replays: ReplayCache) -> State:
        state = _read(self.state, self.sides, progress)
        if self.stage >= Stage.PREPARE and not state.current_prepared:
            state = _prepare(state, self.log, progress)
        if self.stage is Stage.COMPARE or (self.stage > Stage.COMPARE and not state.current_compared):
            state = _compare(state, progress)
        if self.stage >= Stage.FIT and (self.again is Stage.FIT or not state.current_fitted):
            state = self._fit(state, progress, replays)
        if self.stage >= Stage.BLOCKS and not state.current_blocked:
            state = _block(state, progress)
        if self.stage >= Stage.SAMPLE and (self.again is Stage.SAMPLE or self.sampler or not state.current_sampled):
            state = self._sample(state, progress, replays)
        return state

    def _fit(self, state: State, progress: Progress, replays: ReplayCache) -> State:
        state, comparison = _encoded(state, progress)
        started = time.perf_counter()
        # Links made beforehand are kept from the fit, so that the model's opinion of them is its own.
        constraints = self._constraints(state, replays, Prelinks.none())
        result = progress.delegate(fit, comparison, state.settings, constraints)
        return state.replace(fitted=Fitted(state.data, state.settings, new_token(), result, _since(started)))

    def _sample(self, state: State, progress: Progress, replays: ReplayCache) -> State:
        prepared, fitted, blocked = state.current_prepared, state.current_fitted, state.current_blocked
        assert prepared and fitted and blocked
        started = time.perf_counter()
        prelinks = find_prelinks(prepared.a, prepared.b, state.prior_links, state.settings)
        if len(prelinks.pairs):
            state, comparison = _encoded(state, progress)
            prelinks = judged(prelinks, Weigher(fitted.fit, comparison))
        constraints = self._constraints(state, replays, prelinks)
        posterior = (self.sampler or sample)(
            brought_in(fitted.fit), blocked.blocks, constraints, state.settings, progress
        )
        made_from = fitted.token, blocked.blocks.candidates, state.settings, state.prior_token
        alone = fitted.fit.stands_alone(np.arange(blocked.blocks.candidates))
        return state.replace(sampled=Sampled(*made_from, prelinks, posterior, alone, len(self.log), _since(started)))

    def _constraints(self, state: State, replays: ReplayCache, prelinks: Prelinks) -> Constraints:
        journal = replays.journal(state, self.log, prelinks)
        assert journal
        return journal.constraints()


def _since(started: float) -> float:
    return time.perf_counter() - started


def _read(state: State, sides: Sequence[Side], progress: Progress) -> State:
    started = time.perf_counter()
    unread = [side for side in sides if state.file(side) and not state.read(side)]
    sources = list(progress.map(lambda side: _source(state, side, progress), unread))
    if unread:
        from linkreview.engine.records.arrow import release_memory

        release_memory()
    for side, source in zip(unread, sources, strict=True):
        state = with_source(state, side, source, of_side(state.chosen, side), _since(started) / len(unread))
    return state


def with_source(state: State, side: Side, source: Source, wanted: FileSettings, seconds: float = 0.0) -> State:
    file = state.file(side)
    assert file
    origin = source.understood.checksum if file.path else file.token
    contents = f"{origin} {wanted.reading!r} {list(source.table.columns)!r}"
    # Another version may have skipped other rows of the same file, or taken it for another encoding.
    contents += "".join(map(str, (*source.understood.skipped, *source.understood.warnings)))
    read = Read(file.token, wanted.reading, wanted.columns, contents, source, seconds)
    return state.replace(**{f"read_{side}": read})


def _source(state: State, side: Side, progress: Progress) -> Source:
    file, earlier, wanted = state.file(side), state.last_read(side), of_side(state.chosen, side)
    assert file
    if earlier and earlier.file_token == file.token and (not file.path or _holds(earlier, wanted)):
        # The project's copy will do, so the file need not be there any longer.
        table = earlier.source.table
        chosen = table.only(wanted.columns or table.columns).columns
        return replace(earlier.source, table=table.only(name for name in table.columns if name in chosen))
    assert file.path
    return read_table(file.path, wanted, progress)


def _holds(earlier: Read, wanted: FileSettings) -> bool:
    fewer = wanted.columns is not None and set(wanted.columns) <= set(earlier.source.table.columns)
    return fewer and earlier.reading == wanted.reading


def _prepare(state: State, log: tuple[Action, ...], progress: Progress) -> State:
    a, b = state.table("a"), state.table("b")
    if a is None or b is None:
        raise InputError("A linkage needs two files. Choose both of them first.")
    started = time.perf_counter()
    settings, warnings = suggest_columns(a, b, state.chosen, progress)
    progress.report("Preparing the records")
    records = prepare_both(a, b, settings)
    after = state.replace(prepared=Prepared(state.data, state.chosen, settings, warnings, *records, _since(started)))
    return rekeyed(state, after, log)


def _encoded(state: State, progress: Progress) -> tuple[State, Comparison]:
    if state.current_encoded:
        return state, state.current_encoded.comparison
    prepared, asked = state.current_prepared, state.before_comparing
    assert prepared
    comparison = encode(prepared.a.compared, prepared.b.compared, asked, progress)
    return state.replace(encoded=Encoded(state.data, asked, comparison)), comparison


def _compare(state: State, progress: Progress) -> State:
    started = time.perf_counter()
    if state.current_compared and state.current_encoded:
        return state  # before `_encoded` reads the whole comparison from the project
    state, comparison = _encoded(state, progress)
    if state.current_compared:
        return state
    asked = state.before_comparing
    passes = progress.delegate(suggest_passes, comparison) if asked.passes is None else asked.passes
    settings = asked.replace(fields=comparison.settings.fields, passes=passes)
    return state.replace(compared=Compared(state.data, asked, settings, _since(started)))


def _block(state: State, progress: Progress) -> State:
    fitted, asked = state.current_fitted, state.chosen.blocks
    assert fitted
    progress.report("Forming blocks")
    started = time.perf_counter()
    blocks = make_blocks(fitted.fit, choose_w0(fitted.fit, asked))
    return state.replace(blocked=Blocked(fitted.token, asked, blocks, _since(started)))
