"""The Python API: data frames in, data frames out, through the same `Linkage` as the window and the commands."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings, read_settings
from linkreview.core.settings.design import SIDES
from linkreview.engine.records.frames import source_from_frame
from linkreview.engine.records.table import Column
from linkreview.project.journal.decisions import Decision
from linkreview.project.journal.reviewers import login_name
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage, of_side
from linkreview.project.store.passphrases import asked_to_encrypt
from linkreview.results.exports.links import candidates_table, links_table
from linkreview.results.run_results import Results
from linkreview.results.summary import summary
from linkreview.results.unattended import estimate, overridden
from linkreview.review.outside_decisions import VERDICTS, decide
from linkreview.saved_project import open_linkage

FileName = str | PathLike[str]
ColumnNames = str | Sequence[str]


class Result:
    """A finished linkage. Ids are text, as they were typed. `linkage` gives everything that the window has."""

    def __init__(self, linkage: Linkage) -> None:
        self.linkage = linkage

    def links(self, include_unreviewed: bool = True) -> pd.DataFrame:
        """id_a, id_b, probability and status of every pair above 0.5, as `linkreview link` writes them."""
        finished = self.linkage.finished_run
        return _frame(links_table(finished, finished.links if include_unreviewed else finished.links.final()))

    def accepted(self) -> pd.DataFrame:
        """The links that need no more review, as `linkreview export` writes them."""
        return self.links(include_unreviewed=False)

    def candidates(self) -> pd.DataFrame:
        """id_a, id_b, weight, probability and block of every candidate pair, heaviest first."""
        return _frame(candidates_table(self.linkage.finished_run))

    def summary(self) -> dict[str, Any]:
        return summary(self.linkage)

    @property
    def settings(self) -> Settings:
        """The settings that were used, with every suggestion filled in."""
        return self.linkage.used_settings

    def decide(
        self,
        id_a: str,
        id_b: str,
        decision: Literal["accept", "reject", "unsure"],
        *,
        reason: str = "",
        reviewer: str | None = None,
        overrule: bool = False,
    ) -> None:
        """The probabilities of rival pairs follow at once. In a saved project, the decision is on disk on return."""
        if decision not in VERDICTS:
            raise InputError(f"'{decision}' is not a decision. Give accept, reject or unsure.")
        rows = []
        for side, wanted in zip(SIDES, (id_a, id_b), strict=True):
            records = Results(self.linkage).records(side)
            rows.append(int(records.rows_of([str(wanted)])[0]))
            if rows[-1] < 0:
                raise InputError(f"{records.table.name} has no record with the id '{wanted}'. Give it as it was typed.")
        made = Decision(rows[0], rows[1], decision, reason=reason)
        decide(self.linkage, [made], reviewer or login_name(), overrule, "This call")

    def save(self, path: FileName, *, encrypt: bool | None = None, passphrase: str | None = None) -> None:
        """Keep it as a project. Close this result before opening that in the window.

        To `encrypt`, the passphrase comes from LINKREVIEW_PASSPHRASE or a prompt, unless it is given. A lost one cannot
        be recovered. By default a copy of an encrypted project keeps its passphrase, and any other is plain.
        """
        if passphrase is not None and (encrypt is False or not passphrase.strip()):
            raise InputError("Give either a passphrase that is not empty, or encrypt=False.")
        if encrypt is not None and passphrase is None:
            passphrase = asked_to_encrypt() if encrypt else ""
        self.linkage.save_as(Path(path), passphrase)

    def close(self) -> None:
        self.linkage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if not self.linkage.is_current(Stage.SAMPLE):
            return "<linkreview.Result: not run>"
        links = self.linkage.links()
        return f"<linkreview.Result: {len(links):,} links; {len(links.awaiting):,} pairs await review>"


def link(
    a: pd.DataFrame | FileName,
    b: pd.DataFrame | FileName,
    *,
    id: ColumnNames | None = None,
    id_a: ColumnNames | None = None,
    id_b: ColumnNames | None = None,
    settings: Settings | FileName | None = None,
    prior_links: FileName | None = None,
    truth: FileName | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Link two data frames or files. The options are those of `linkreview link`; a fault raises `InputError`."""
    if workers is not None and workers < 1:
        raise InputError(f"workers is {workers}. Give 1 or more.")
    if not isinstance(settings, Settings):
        settings = read_settings(Path(settings)) if settings else Settings()
    linkage = Linkage()
    linkage.choose(overridden(settings, _names(id_a, id), _names(id_b, id), seed))
    for side, data in zip(SIDES, (a, b), strict=True):
        if isinstance(data, pd.DataFrame):
            linkage.set_table(side, source_from_frame(data, f"frame {side}", of_side(linkage.chosen, side)))
        else:
            linkage.set_file(side, Path(data))
    estimate(linkage, Progress(workers=workers), _path(truth), _path(prior_links), scheduler)
    return Result(linkage)


def open_project(path: FileName, *, read_only: bool = False, passphrase: str | None = None) -> Result:
    """Unless it is `read_only`, nothing else can change the project until the result is closed.

    The passphrase of an encrypted project comes from LINKREVIEW_PASSPHRASE or a prompt, unless it is given.
    """
    return Result(open_linkage(Path(path), read_only, passphrase))


def _names(own: ColumnNames | None, shared: ColumnNames | None) -> Sequence[str] | None:
    names = shared if own is None else own
    return (names,) if isinstance(names, str) else names


def _path(name: FileName | None) -> Path | None:
    return Path(name) if name else None


def _frame(table: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame({name: cells.cells() if isinstance(cells, Column) else cells for name, cells in table.items()})
