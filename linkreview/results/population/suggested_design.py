"""What a survey's own columns say of its design, for the analyst to check before declaring it."""

import re
from collections.abc import Sequence

from linkreview.core.settings import Settings
from linkreview.core.settings.design import SIDES, Design, Scope, Side
from linkreview.core.settings.review import OutcomeCode
from linkreview.engine.records.table import Column, Table
from linkreview.project.journal.decisions import RESIDENCE
from linkreview.results.variables import one_of
from linkreview.review.columns import area_columns

_WEIGHT, _STRATUM, _CLUSTER = r"((survey|design|sampl\w+|person).?)?(weight|wgt|wt)", r"strat(um|a)", r"cluster|psu"
_MOST_STATUSES = 30


def suggested_design(settings: Settings, tables: Sequence[Table], side: Side) -> Design:
    """For a survey in file `side`. Movers and visitors are recognised by the office's own residence codes."""
    survey, areas = tables[SIDES.index(side)], area_columns(settings, tables)
    weight, stratum, cluster = (
        next((name for name in survey.columns if re.fullmatch(heading, name, re.IGNORECASE)), None)
        for heading in (_WEIGHT, _STRATUM, _CLUSTER)
    )
    design = Design("survey", side, weight, stratum, cluster or (areas[SIDES.index(side)] if areas else None))
    for name, column in survey.columns.items():
        meanings = _meanings(column, settings.review.outcomes) if len(column.values) <= _MOST_STATUSES else {}
        if meanings and one_of(column, meanings).mean() > 0.5:
            residents = tuple(value for value in column.values.tolist() if meanings.get(value) != "non_resident")
            return design.replace(
                residence=name,
                in_movers=tuple(value for value in meanings if meanings[value] == "in_mover"),
                out_movers=tuple(value for value in meanings if meanings[value] == "out_mover"),
                who_counts=(Scope(side, name, residents),) if 0 < len(residents) < len(column.values) else (),
            )
    return design


def _meanings(column: Column, codes: Sequence[OutcomeCode]) -> dict[str, str]:
    """The residence status that each of the column's values names, if any, whatever its case and punctuation."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    known = {letters(code.name): code.means for code in codes if code.means in RESIDENCE}
    return {value: known[letters(value)] for value in column.values.tolist() if letters(value) in known}
