"""The design and the method of a coverage estimate, in words that a report can publish."""

import numpy as np

from linkreview.results.population.collapse import FEWEST_CLUSTERS
from linkreview.results.population.coverage import Breakdown, Coverage
from linkreview.results.population.dual_system import FEWEST_OUT_MOVERS, IN_MOVER, OUT_MOVER
from linkreview.results.sheets import percent, whole

PROCEDURES = {
    "A": "the survey stands for those who lived in the sampled areas on census day, so in-movers are left out",
    "B": "the survey stands for those who live in the sampled areas now, and in-movers are sought in the whole census",
    "C": "the number of movers is that of the in-movers and their match rate is that of the out-movers, except that "
    f"a post-stratum with under {FEWEST_OUT_MOVERS} out-movers follows procedure A",
}


def method(coverage: Coverage) -> tuple[str, ...]:
    """One paragraph for each part of it. None holds a value from the records."""
    parts = _design, _post_strata, _overcount, _movers, _unresolved, _intervals
    return tuple(filter(None, (part(coverage) for part in parts)))


def _names(coverage: Coverage) -> tuple[str, str]:
    census, survey = coverage.design.sides
    return coverage.names[census], coverage.names[survey]


def _design(coverage: Coverage) -> str:
    design, system, (census, survey) = coverage.design, coverage.system, _names(coverage)
    enumerated, surveyed = int(system.census.counts.sum()), int(system.survey.counts.sum())
    if not system.is_sample:
        return (
            f"{census} ({enumerated:,} records that count) and {survey} ({surveyed:,}) are taken to be two full lists "
            f"of one population, made independently, with {census} as the census. The population is Chapman's "
            "dual-system estimate. If those whom one list misses tend to be missed by the other, it is too low."
        )
    clusters = f"clusters ({design.cluster})" if design.cluster else "households or people"
    strata = f" in {system.jackknife.stratum.max() + 1:,} strata ({design.stratum})" if design.stratum else ""
    weights = f"weighted by the column {design.weight}" if design.weight else "without weights"
    return (
        f"{census} is the census, with {enumerated:,} records that count. {survey} is a survey taken independently of "
        f"it, with {surveyed:,} people from {system.jackknife.clusters:,} {clusters}{strata}, {weights}. The "
        "population is the dual-system estimate: the census count, times its rate of correct enumeration, divided by "
        "the survey's match rate."
    )


def _post_strata(coverage: Coverage) -> str:
    strata, design = coverage.strata, coverage.design
    if not strata.columns:
        return (
            "There are no post-strata, which assumes that everybody had the same chance of being counted. If both "
            "files miss some group more often, the estimate is too low: make that group a post-stratum."
        )
    source = "" if design.post_strata else ", from the breakdown"
    text = f"The estimate is made within post-strata ({' × '.join(strata.columns)}{source}) and added up. "
    rule = (
        f"at least {design.smallest_cell:,} records of {_names(coverage)[1]}, with links in {FEWEST_CLUSTERS} clusters"
    )
    if len(strata.labels) >= strata.crossed:
        return f"{text}There are {len(strata.labels):,}, each with {rule}."
    return (
        f"{text}The {strata.crossed:,} cells are collapsed to {len(strata.labels):,}, so that each has {rule}: the "
        "columns are split in that order, and a thin group joins its neighbour or the next smallest."
    )


def _overcount(coverage: Coverage) -> str:
    census, (name, survey) = coverage.system.census, _names(coverage)
    sampled = census.counts[census.rows] & (census.weight > 0)
    erroneous = whole(float((1 - census.person[sampled]).sum()))
    if coverage.system.e_sample == "areas":
        found = f"The E-sample is the {sampled.sum():,} census records of the sampled areas, of which {erroneous} are"
    elif coverage.system.e_sample == "random":
        found = (
            f"The census names no sampled areas, so the E-sample is {sampled.sum():,} of its records, taken at random "
            f"along with any that a reviewer has coded. Of these, {erroneous} are"
        )
    else:
        reason = "The census names no sampled areas, so all of it is examined. " * coverage.system.is_sample
        found = f"{reason}Of the records of {name}, {erroneous} are"
    return (
        f"{found} erroneous, as duplicates or by a reviewer's code. Duplicates are sought in the whole file, and each "
        f"of a person's two returns counts as half correct; {survey} is treated likewise. Other erroneous "
        "enumerations are known only as far as reviewers have coded them."
    )


def _movers(coverage: Coverage) -> str:
    system, procedure = coverage.system, coverage.design.procedure
    if not system.is_sample:
        return ""
    came, left = (np.count_nonzero(system.mover[system.survey.counts] == kind) for kind in (IN_MOVER, OUT_MOVER))
    if not (came or left):
        return "No movers are marked, so everybody in the survey is sought in the whole census, as in procedure B."
    return f"Movers ({came:,} in and {left:,} out) follow procedure {procedure}: {PROCEDURES[procedure]}."


def _unresolved(coverage: Coverage) -> str:
    too_little = " A survey record with too little information takes its post-stratum's match rate."
    text = "An unresolved case counts by its probability of a match, which includes links that are probably hidden."
    return " ".join([text + too_little * coverage.system.is_sample, *coverage.links.method])


def _intervals(coverage: Coverage) -> str:
    system, design = coverage.system, coverage.design
    has_homes = np.bincount(system.home).max() > 1
    unit = "cluster" if system.is_sample and design.cluster else "household" if has_homes else "person"
    text = f"Intervals are 95%. They cover sampling, by a jackknife that leaves out one {unit} at a time, and linkage"
    share = coverage.total.linkage_share_of_variance
    text += f", which gives {percent(share, 0)} of the variance." if np.isfinite(share) else "."
    if system.is_sample and not design.cluster:
        text += " No cluster column is named. If areas were sampled, the intervals are too narrow."
    if merged := system.jackknife.strata_merged:
        text += f" Strata with only one cluster ({merged:,}) were merged to estimate the variance."
    return text


def breakdown_method(coverage: Coverage, breakdown: Breakdown) -> str:
    census, survey = coverage.design.sides
    if census not in breakdown.sides and coverage.system.is_sample:
        text = (
            f"Only {coverage.names[survey]} has this column, so the census has no counts to give a population from. "
            "Coverage is the group's weighted match rate."
        )
    elif breakdown.is_post_stratum:
        text = "This column is one of the post-strata."
    else:
        text = "These are synthetic estimates: each group's records take the factors of their post-strata. "
        text += (
            "The intervals allow for how far such groups are seen to differ from their post-strata."
            if survey in breakdown.sides and census in breakdown.sides
            else "Only one file has the column, so nothing shows whether the groups differ from their post-strata, "
            "and the intervals assume that they do not."
        )
    return text + f" Blanks ({breakdown.blanks:,}) are shared among the groups in proportion." * bool(breakdown.blanks)
