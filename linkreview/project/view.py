"""What can be asked of a linkage. A result is given only while it is current, so a stale one cannot be shown."""

from collections.abc import Sequence
from pathlib import Path

from linkreview.core.arrays import Flags, Floats, Ints
from linkreview.core.constraints import Constraints
from linkreview.core.errors import InputError
from linkreview.core.settings import Settings
from linkreview.core.settings.design import SIDES, Side
from linkreview.core.version import version
from linkreview.engine.blocks import Blocks
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.evaluate.scores import is_true
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior import LinkCount, Posterior
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.source import Source
from linkreview.project.aliases import renamed
from linkreview.project.inputs import GivenPairs
from linkreview.project.journal.decisions import Action
from linkreview.project.journal.replay import Journal
from linkreview.project.links import FinishedRun, Links
from linkreview.project.live_posterior import LivePosterior
from linkreview.project.prelinks import Prelinks, find_prelinks
from linkreview.project.replay_cache import ReplayCache
from linkreview.project.stage_results import Encoded
from linkreview.project.state import Stage, State
from linkreview.project.weigher import Weigher

_WHAT_AND_WHERE = {
    Stage.READ: ("The files", "Files"),
    Stage.PREPARE: ("The records", "Files"),
    Stage.COMPARE: ("The comparisons", "Files"),
    Stage.FIT: ("The weights", "Blocks"),
    Stage.BLOCKS: ("The blocks", "Blocks"),
    Stage.SAMPLE: ("The probabilities", "Probabilities"),
}


class LinkageView:
    def __init__(self, state: State, log: Sequence[Action], replays: ReplayCache | None = None) -> None:
        self._state = state
        self._log = list(log)
        self._replays = replays or ReplayCache()

    def is_current(self, stage: Stage) -> bool:
        return self._state.is_current(stage)

    def is_stale(self, stage: Stage) -> bool:
        """Whether the stage has been run, but on inputs that have since changed."""
        return self._state.has_run(stage) and not self.is_current(stage)

    def require(self, stage: Stage) -> None:
        if not self.is_current(stage):
            what, page = _WHAT_AND_WHERE[stage]
            why = (
                "are out of date, because a file or a setting changed" if self.is_stale(stage) else "are not ready yet"
            )
            raise InputError(f"{what} {why}. Run the {page} page first, or `linkreview refresh PROJECT`.")

    @property
    def chosen(self) -> Settings:
        """What the analyst set. The rest is None, to be suggested."""
        return self._state.chosen

    @property
    def settings(self) -> Settings:
        """The chosen settings, completed by the suggestions of the stages that are current."""
        return self._state.settings

    @property
    def used_settings(self) -> Settings:
        """The settings with the w0 that was used."""
        settings = self.settings
        return settings.replace(blocks=settings.blocks.replace(w0=self.blocks.w0)) if self.blocks else settings

    def file(self, side: Side) -> Path | None:
        file = self._state.file(side)
        return file.path if file else None

    def source(self, side: Side) -> Source | None:
        read = self._state.read(side)
        return read.source if read else None

    def is_merged(self, side: Side) -> bool:
        return self._state.merged(side) is not None

    def records(self, side: Side) -> Records | None:
        prepared = self._state.current_prepared
        return (prepared.a if side == "a" else prepared.b) if prepared else None

    @property
    def encoded(self) -> Encoded | None:
        """A project that another version saved has it only once `Stage.COMPARE` has been run."""
        return self._state.current_encoded

    @property
    def comparison(self) -> Comparison | None:
        """It may have to be read from the project first, which on a census is work for a job."""
        encoded = self._state.current_encoded
        return encoded.comparison if encoded else None

    @property
    def fit(self) -> Fit | None:
        fitted = self._state.current_fitted
        return fitted.fit if fitted else None

    @property
    def fit_token(self) -> str:
        """Names the current fit, for whatever is worked out from it and kept."""
        fitted = self._state.current_fitted
        return fitted.token if fitted else ""

    @property
    def fit_version(self) -> str:
        """The version of linkreview that made the fit, and that it takes to repeat it."""
        return (self._state.fitted and self._state.fitted.version) or version()

    @property
    def weigher(self) -> Weigher | None:
        """It needs `encoded`."""
        return self._state.weigher

    @property
    def blocks(self) -> Blocks | None:
        blocked = self._state.current_blocked
        return blocked.blocks if blocked else None

    @property
    def posterior(self) -> Posterior | None:
        """As sampled: it knows nothing of later decisions."""
        sampled = self._state.current_sampled
        return sampled.posterior if sampled else None

    @property
    def truth_name(self) -> str:
        return self._state.truth.path.name if self._state.truth else ""

    @property
    def given_truth(self) -> GivenPairs | None:
        return self._state.truth

    @property
    def truth(self) -> Ints | None:
        """The true pairs, as (n, 2) rows."""
        truth, prepared = self._state.truth, self._state.current_prepared
        return truth.rows(prepared.a, prepared.b) if truth and prepared else None

    @property
    def truth_mask(self) -> Flags | None:
        """Which of the fit's kept pairs are true."""
        truth, fit = self.truth, self.fit
        return None if truth is None or fit is None else is_true(fit.a, fit.b, truth)

    @property
    def prior_links_name(self) -> str:
        return self._state.prior_links.path.name if self._state.prior_links else ""

    @property
    def prelinks(self) -> Prelinks:
        """Until the sampler has run they are worked out at each call, and none is doubted."""
        state = self._state
        if state.current_sampled:
            return state.current_sampled.prelinks
        if prepared := state.current_prepared:
            return find_prelinks(prepared.a, prepared.b, state.prior_links, state.settings)
        return Prelinks.none()

    @property
    def log(self) -> Sequence[Action]:
        return self._log

    def log_for(self, side: Side, records: Records, start: int = 0) -> Sequence[Action]:
        """The log from `start` on, as these records of one file know it. They need not be those that are linked."""
        if start == len(self._log):
            return ()
        own = (alias for alias in self._state.aliases or () if alias.side == side)
        return renamed(self._log[start:], [one for one in own if records.row_of_fingerprint(f"{one.logged[1]:x}") < 0])

    @property
    def journal(self) -> Journal | None:
        """Another object takes its place when the results change, so ask for it again then."""
        return self._replays.journal(self._state, self._log)

    @property
    def constraints(self) -> Constraints:
        journal = self.journal
        return journal.constraints() if journal else Constraints()

    @property
    def probability(self) -> Floats | None:
        """Of each candidate, given the decisions so far. Copy it to keep it."""
        return self.live.probability if self.is_current(Stage.SAMPLE) else None

    @property
    def live(self) -> LivePosterior:
        """Another object takes its place when the results change."""
        self.require(Stage.SAMPLE)
        live = self._replays.live(self._state, self._log)
        assert live
        return live

    @property
    def finished_run(self) -> FinishedRun:
        self.require(Stage.SAMPLE)
        return self._replays.finished_run(self._state, self._log)

    def links(self) -> Links:
        return self.finished_run.links

    def link_count(self) -> LinkCount:
        return self.finished_run.link_count

    @property
    def warnings(self) -> tuple[str, ...]:
        state = self._state
        found = [note for side in SIDES if (source := self.source(side)) for note in source.understood.notes()]
        for side, merged in zip(SIDES, (state.merged_a, state.merged_b), strict=True):
            if merged and state.read(side) and not self.is_merged(side):
                found.append(f"{merged.table.name} has changed, so its duplicates are no longer merged.")
        if state.results_unreadable and not state.current_sampled:
            found.append("This version cannot read the saved results. The decisions are safe; run the linkage again.")
        comparison = state.current_encoded.stored if state.current_encoded else None
        # A fit keeps the warnings of its comparison, which are worth seeing before it is made.
        for part in (state.current_prepared, state.truth, state.prior_links, self.fit or comparison):
            found += part.warnings if part else ()
        if sampled := state.current_sampled:
            found += sampled.prelinks.warnings
            if doubted := int(sampled.prelinks.doubted.sum()):
                found.append(f"The model doubts {doubted:,} of the links made beforehand. They go to review.")
            if not sampled.posterior.diagnostics.converged:
                found.append(sampled.posterior.diagnostics.verdict)
        return tuple(dict.fromkeys(found))

    @property
    def seconds(self) -> dict[str, float]:
        """How long each current result took to make."""
        state = self._state
        results = {
            "read": (state.read("a"), state.read("b")),
            "compare": (state.current_prepared, state.current_compared),
            "fit": (state.current_fitted,),
            "blocks": (state.current_blocked,),
            "sample": (state.current_sampled,),
        }
        return {name: sum((one.seconds for one in group if one), 0.0) for name, group in results.items()}
