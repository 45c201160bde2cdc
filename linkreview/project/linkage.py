"""The one owner of a linkage's state, and the only writer of its project."""

import copy
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings, checked
from linkreview.core.settings.design import SIDES, Side
from linkreview.core.settings.files import FileSettings, Reading
from linkreview.engine.records.source import Source, Understood
from linkreview.engine.records.table import Table
from linkreview.project import persistence
from linkreview.project.delivery import Delivery, DeliveryJob
from linkreview.project.documents import rekeyed_documents
from linkreview.project.inputs import Contents, GivenPairs, Merged, NamedFile
from linkreview.project.jobs import Job, Outcome, Sampler, with_source
from linkreview.project.journal.decisions import Action
from linkreview.project.prelinks import check_one_to_one
from linkreview.project.rekey import record_maps, rekeyed
from linkreview.project.state import Stage, State, new_token
from linkreview.project.store.project_file import REPLACEABLE, Project
from linkreview.project.view import LinkageView

# The fields of the state that follow the records when these are prepared again.
_REKEYED = {"aliases", "truth", "prior_links"}


class Linkage(LinkageView):
    """Made with no project, it lives in memory until `save_as`.

    One thread owns it. Long work is a `job`, which any thread may run and the owner then adopts. Every change is on
    disk before it is made in memory, so one that cannot be saved has not happened.
    """

    def __init__(self, project: Project | None = None) -> None:
        self._project = project or Project.in_memory()
        super().__init__(*persistence.load(self._project))
        # The Dask cluster that jobs use. It is never saved.
        self.scheduler: str | None = None
        self._listeners: list[Callable[[], None]] = []
        self._unsaved_views: dict[str, object] = {}
        # Held by `save_as`, which may run on a worker, so that no change can fall between the two files.
        self._writing = threading.RLock()

    @classmethod
    def open(cls, path: Path, read_only: bool = False, passphrase: str = "", *, for_review: bool = True) -> Self:
        """`for_review` does at once what the first decision would otherwise wait for."""
        with ExitStack() as on_failure:
            project = on_failure.enter_context(Project.open(path, read_only, passphrase))
            if project.kind != "project":
                raise InputError(f"{path} is a batch, not a project. Open it in the window, as a .linkbatch file.")
            linkage = cls(project)
            if for_review:
                linkage._replays.warm(linkage._state, linkage._log)
            on_failure.pop_all()
        return linkage

    @property
    def path(self) -> Path | None:
        return self._project.path

    @property
    def read_only(self) -> str:
        """Why nothing can be saved, or "" if it can."""
        return self._project.read_only

    @property
    def encrypted(self) -> bool:
        return bool(self._project.passphrase)

    def check_writable(self) -> None:
        self._project.check_writable()

    @property
    def protected(self) -> list[Path | Contents | None]:
        """What no output may replace: the project, and the inputs of this delivery and of all earlier ones."""
        return [self.path, *map(self.file, SIDES), *(part for file in self._state.inputs for part in file)]

    def save_as(self, path: Path, passphrase: str | None = None, progress: Progress | None = None) -> None:
        """Go on in a copy under this name. Listeners hear of it on the calling thread.

        It is encrypted as this project is, unless a `passphrase` is given; "" leaves it plain.
        """
        with self._writing:
            project = self._project
            passphrase = project.passphrase if passphrase is None else passphrase
            if (
                project.path
                and not project.read_only
                and path.exists()
                and project.path.exists()
                and path.samefile(project.path)
            ):
                if passphrase != project.passphrase:
                    raise InputError("A project's encryption is changed by saving a copy. Choose another name.")
                return
            unsaved = {} if project.saves else persistence.differences(State(), self._state)

            def finish(new: Project) -> None:
                new.write(persistence.documents(new, unsaved, progress) | self._unsaved_views)

            project.move_to(path.absolute(), finish, passphrase)
            self._unsaved_views = {}
        self._tell()

    def close(self) -> None:
        with self._writing:
            with suppress(InputError):  # without them, opening only takes longer
                if self._project.saves and self._state.prepared:
                    persistence.save_known_keys(self._project, self._state.prepared)
            self._project.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def snapshot(self) -> Self:
        """The linkage as it is now, for one worker to ask questions of while decisions go on. Do not change it."""
        frozen = copy.copy(self)
        frozen._log, frozen._listeners = list(self._log), []
        frozen._replays = self._replays.frozen(self._state, self._log)
        return frozen

    def listen(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Hear of every change but those to documents. Returns the function that stops it."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener) if listener in self._listeners else None

    def set_file(self, side: Side, path: Path) -> None:
        self._edit(**{f"file_{side}": NamedFile(path.absolute(), new_token())})

    def set_table(self, side: Side, table: Table | Source) -> None:
        if isinstance(table, Table):
            table = Source(table, Understood(table.name, all_columns=tuple(table.columns)))
        self.check_writable()
        state = self._state.replace(**{f"file_{side}": NamedFile(None, new_token())})
        self._commit(with_source(state, side, table, FileSettings()))

    def set_merged(self, side: Side, table: Table | None) -> None:
        """Link this table, the file with its duplicates merged, for as long as the file stays as it is."""
        read = self._state.read(side)
        if table is not None and not read:
            raise InputError("The file has changed since its duplicates were found. Find them again.")
        merged = None
        if read and table is not None:
            whole, kept = read.source.table, table.file_rows(np.arange(len(table)))
            removed = whole.take(np.flatnonzero(~np.isin(whole.file_rows(np.arange(len(whole))), kept)))
            merged = Merged(read.contents, table, new_token(), removed)
        self._edit(**{f"merged_{side}": merged})

    def choose(self, settings: Settings) -> None:
        if settings != self.chosen:
            self._edit(chosen=checked(settings))

    def set_w0(self, w0: float | None) -> None:
        self.choose(self.chosen.replace(blocks=self.chosen.blocks.replace(w0=None if w0 is None else float(w0))))

    def set_truth(self, pairs: Path | GivenPairs | None) -> None:
        self._edit(truth=self._pairs_in(pairs) if isinstance(pairs, Path) else pairs)

    def set_prior_links(self, pairs: Path | GivenPairs | None) -> None:
        given = self._pairs_in(pairs) if isinstance(pairs, Path) else pairs
        if given:
            check_one_to_one(given)
        self._edit(prior_links=given)

    def job(self, stage: Stage, again: Stage | None = None, sampler: Sampler | None = None) -> Job:
        """Every stage up to `stage` that is not current, and `again` (FIT or SAMPLE) even if it is."""
        return Job(self._state, tuple(self._log), stage, again, self.scheduler, sampler, self._project)

    def read_job(self, side: Side) -> Job:
        """Reads this file alone, whatever is wrong with the other."""
        return replace(self.job(Stage.READ), sides=(side,))

    def adopt(self, outcome: Outcome) -> bool:
        """Take the results whose inputs have not changed since the job began. Returns whether that was all of them."""
        state, whole = self._state, True
        for name, result in outcome.made.items():
            if name in _REKEYED:
                continue
            tried = state.replace(**{name: result})
            if tried.current(name) is not result:
                whole = False
            elif name != "prepared":
                state = tried
            elif not state.current_prepared:
                # Not the job's own rekeying, since decisions may have been made, or other records prepared, meanwhile.
                state = rekeyed(state, tried, self._log)
        if state is not self._state:
            self._commit(state, outcome=outcome)
        return whole

    def run(self, stage: Stage = Stage.SAMPLE, progress: Progress | None = None, again: Stage | None = None) -> None:
        state = self.job(stage, again).advance(progress or Progress(), self._replays)
        if state is not self._state:
            self._commit(state, progress=progress)

    def delivery(
        self,
        a: Path | None = None,
        b: Path | None = None,
        readings: Mapping[Side, Reading] | None = None,
        ids: Mapping[Side, tuple[str, ...]] | None = None,
    ) -> DeliveryJob:
        """The job that tries new files in place of the old. `readings` and `ids` are for files that need others."""
        paths = {side: path for side, path in zip(SIDES, (a, b), strict=True) if path}
        job = self.job(Stage.SAMPLE if self._state.sampled else Stage.PREPARE)
        return DeliveryJob(job, paths, readings or {}, ids or {})

    def accept_delivery(self, delivery: Delivery) -> None:
        self.check_writable()
        outcome = delivery.outcome
        changed = persistence.differences(outcome.began, self._state).keys() - {"encoded"}
        if changed or outcome.log_length != len(self._log):
            raise InputError("The project has changed since this delivery was previewed. Preview it again.")
        self._commit(self._state.replace(**outcome.made), delivery.actions, outcome)

    def record(self, actions: Sequence[Action]) -> None:
        """Save these actions, all or none, and bring the probabilities of their blocks up to date."""
        known = self.journal or self._log
        fresh = list({action.uid: action for action in actions if action not in known}.values())
        with self._writing:
            self._project.append(fresh)
            self._log += fresh
        if self._replays.journal(self._state, self._log) and self.is_current(Stage.SAMPLE):
            self.live.update()
        self._tell()

    def document(self, name: str, expected: Any) -> Any:
        return self._unsaved_views[name] if name in self._unsaved_views else self._project.document(name, expected)

    def document_names(self, prefix: str = "") -> list[str]:
        return self._project.document_names(prefix)

    def put_document(self, name: str, value: object) -> None:
        """None deletes it."""
        with self._writing:
            if self.read_only and name.startswith(REPLACEABLE):
                self._unsaved_views[name] = value
            else:
                self._project.put_document(name, value)

    def _pairs_in(self, path: Path) -> GivenPairs:
        self.require(Stage.PREPARE)
        prepared = self._state.current_prepared
        assert prepared
        return GivenPairs.read(path, prepared.a, prepared.b, new_token())

    def _edit(self, **inputs: object) -> None:
        self.check_writable()
        self._commit(self._state.replace(**inputs))

    def _commit(
        self,
        state: State,
        actions: Sequence[Action] = (),
        outcome: Outcome | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Save the new state and these actions in one transaction, and then make them the linkage's own."""
        with self._writing:
            if replaced := [file for file in self._state.inputs if file not in state.inputs]:
                state = state.replace(earlier_inputs=(*state.earlier_inputs, *dict.fromkeys(replaced)))
            if state.prepared is not self._state.prepared and state.encoded and not state.current_encoded:
                state = state.replace(encoded=None)  # it may hold values that have been dropped
            values = persistence.differences(self._state, state)
            if outcome:
                values |= {name: one for name, one in outcome.packed.items() if values.get(name) is outcome.made[name]}
            documents = persistence.documents(self._project, values, progress) if self._project.saves else {}
            if self._state.prepared and state.prepared and "prepared" in values and not self.read_only:
                maps = record_maps(self._state.prepared, state)
                documents |= rekeyed_documents(self._project, maps)
            if documents or actions:
                self._project.write(documents, actions)
            self._state = state
            self._log += actions
            if outcome and outcome.made.keys() - _REKEYED <= values.keys():
                self._replays.take_over(outcome.replays)
        self._tell()

    def _tell(self) -> None:
        for listener in list(self._listeners):
            listener()
