"""The enumeration sample (E-sample) of a coverage survey: the census records of the areas that were sampled."""

from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.core.settings.design import Side
from linkreview.engine.records.table import Column
from linkreview.project.links import FinishedRun


class ESample(NamedTuple):
    """`rows` of the census, which is file `side`, and for each a row of the survey from the same area."""

    side: Side
    column: str
    rows: Ints
    survey_rows: Ints


def e_sample(finished: FinishedRun) -> ESample | None:
    """None unless a survey is declared, with clusters that the census names too."""
    design = finished.settings.design
    if not (design and design.kind == "survey" and design.cluster):
        return None
    step = 1 if design.survey == "b" else -1
    census, survey = (finished.records_a.compared, finished.records_b.compared)[::step]
    paired = ((field.a, field.b)[::step] for field in finished.settings.fields or ())
    name = next((own[0] for own, theirs in paired if len(own) == 1 and theirs == (design.cluster,)), design.cluster)
    if name not in census.columns or design.cluster not in survey.columns:
        return None
    # Where clusters are numbered afresh in each stratum, it takes both columns to name an area.
    stratum = design.stratum if design.stratum in census.columns else None
    areas = census.joined([name, stratum] if stratum else [name])
    clusters = survey.joined([design.cluster, stratum] if stratum else [design.cluster])
    codes = Column.of([value.casefold() for value in (*areas.values, *clusters.values)]).codes
    area, cluster = codes[: len(areas.values)], codes[len(areas.values) :][clusters.codes]
    survey_row = np.full(len(codes), -1)
    named = np.flatnonzero(survey[design.cluster].filled())
    survey_row[cluster[named]] = named
    if design.stratum and design.stratum in survey.columns:
        strata = survey[design.stratum].codes
        if (strata[survey_row[cluster[named]]] != strata[named]).any():
            return None
    # Columns of one name need not mean the same, as when each file numbers its own households.
    in_census, in_survey = (finished.links.a, finished.links.b)[::step]
    if 2 * np.count_nonzero(area[areas.codes[in_census]] == cluster[in_survey]) <= len(in_census):
        return None
    rows = np.flatnonzero((survey_row[area] >= 0)[areas.codes])
    return ESample("a" if step == 1 else "b", name, rows, survey_row[area[areas.codes[rows]]])
